// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns the entries of table/ into data, and looks things up in them. */
#include "cores.h"

/* The entries name common events without a prefix. */
enum {
#define EVENT(code, name, text)	name = (code),
#include "events/all.def"
#undef EVENT
};

#define ROW(...)		{ __VA_ARGS__ },
#define CODES(...)		.codes = (const __u16[]){ __VA_ARGS__ }, \
				.code_count = sizeof((const __u16[]){ __VA_ARGS__ }) / sizeof(__u16)
#define CACHE			APMU_CACHE
#define HAS(...)		ROW(.kind = APMU_ROW_HAS, CODES(__VA_ARGS__))
#define HAS_ALL			ROW(.kind = APMU_ROW_HAS)
#define MISCOUNTS(...)		ROW(.kind = APMU_ROW_MISCOUNTS, CODES(__VA_ARGS__))
#define LIKE(id)		ROW(.kind = APMU_ROW_LIKE, .like = &entry_##id)
#define OFFER(how, id, n)	ROW(.kind = APMU_ROW_##how, .generic = (id), .code = (n))
#define PREFER(id, event)	OFFER(NEAR, id, event)
#define HOLE(id)		OFFER(OWN, id, APMU_HOLE)
#define STAND_IN(id, n, ...)	EVENT(n, __VA_ARGS__) OFFER(OWN, id, n)
#define MISCOUNTED(n, ...)	EVENT(n, __VA_ARGS__) MISCOUNTS(n)
#ifdef __KERNEL__
#define EVENT(...)
#else
#define EVENT(n, id, words)	ROW(.kind = APMU_ROW_EVENT, .code = (n), .name = #id, .text = words)
#endif

#define ROWS(...)		((const struct apmu_row[]){ __VA_ARGS__ { .kind = APMU_ROW_END } })
#define FORMULAS(...)		((const struct apmu_formula[]){ __VA_ARGS__, { NULL, NULL } })
#define MODEL(...)		(&(const struct apmu_model){ __VA_ARGS__ })

#define FAMILY(id, ...)	static const struct apmu_core entry_##id = { .rows = ROWS(__VA_ARGS__) };
#define CORE(id, gcc_name, implementer, part, version, counter_count, slot_count, ...)	\
	static const struct apmu_core entry_##id = {					\
		.name = gcc_name, .midr = APMU_MIDR(implementer, part),			\
		.pmu_version = ARMPMU_PMU_##version, .counters = counter_count,		\
		.slots = slot_count, .rows = __VA_ARGS__ };
#include "table/all.def"

#define FAMILY(...)
#define CORE(id, ...)	&entry_##id,
const struct apmu_core *const apmu_cores[] = {
#include "table/all.def"
	NULL
};

/* Of two entries for one part, that of the later revisions comes later. */
const struct apmu_core *apmu_find_core(__u32 midr)
{
	const struct apmu_core *const *core, *found = NULL;
	__u32 part = midr & APMU_MIDR_PART;

	for (core = apmu_cores; *core; core++)
		if (((*core)->midr == part || (part && (*core)->other_midr == part)) &&
		    (midr & APMU_MIDR_REVISION) >= APMU_REVISION((*core)->variant, 0))
			found = *core;
	return found;
}

__u32 apmu_core_id(__u32 midr)
{
	const struct apmu_core *core = apmu_find_core(midr);

	return core ? core->midr | APMU_REVISION(core->variant, 0) : midr & APMU_MIDR_PART;
}

/* A row can only be like an earlier one, so the recursion ends, a few levels down. */
const struct apmu_row *apmu_find_row(const struct apmu_row *rows,
				     bool (*accept)(const struct apmu_row *row, void *context),
				     void *context)
{
	const struct apmu_row *found = NULL;

	for (; !found && rows->kind != APMU_ROW_END; rows++) {
		if (rows->kind == APMU_ROW_LIKE)
			found = apmu_find_row(rows->like->rows, accept, context);
		else if (accept(rows, context))
			found = rows;
	}
	return found;
}

struct listing {
	enum apmu_row_kind kind;
	__u32 code;
};

static bool row_lists(const struct apmu_row *row, void *context)
{
	const struct listing *wanted = context;
	__u32 i;

	if (row->kind != wanted->kind)
		return false;
	for (i = 0; i < row->code_count; i++)
		if (row->codes[i] == wanted->code)
			return true;
	return !row->codes;
}

static bool core_lists(const struct apmu_core *core, enum apmu_row_kind kind, __u32 code)
{
	struct listing wanted = { kind, code };

	return core && apmu_find_row(core->rows, row_lists, &wanted);
}

bool apmu_core_has(const struct apmu_core *core, __u32 code)
{
	return core_lists(core, APMU_ROW_HAS, code);
}

bool apmu_core_miscounts(const struct apmu_core *core, __u32 code)
{
	return core_lists(core, APMU_ROW_MISCOUNTS, code);
}

bool apmu_has_quirk(__u32 midr, __u32 quirk)
{
	const struct apmu_core *core = apmu_find_core(midr);

	return core && (core->quirks & quirk);
}

bool apmu_overcounts_slots(__u32 midr)
{
	const struct apmu_core *core = apmu_find_core(midr);

	return core && (midr & APMU_MIDR_REVISION) < core->slots_overcount_before;
}
