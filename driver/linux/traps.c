// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Alignment and emulation faults. The kernel's handlers change name and get inlined,
 * but all report to __perf_sw_event(), so that is probed. They do so only while some
 * perf event of that kind exists: a disabled one is kept for the purpose.
 */
#include <linux/kprobes.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "glue.h"

#if defined(CONFIG_KPROBES) && defined(CONFIG_PERF_EVENTS)

static int on_software_event(struct kprobe *probe, struct pt_regs *regs)
{
	u32 id = regs_get_register(regs, 0);

	if (id == PERF_COUNT_SW_EMULATION_FAULTS)
		apmu_count_fault(ARMPMU_EMULATION_FAULTS);
	else if (id == PERF_COUNT_SW_ALIGNMENT_FAULTS && IS_ENABLED(CONFIG_ARM64))
		apmu_count_fault(ARMPMU_ALIGNMENT_FAULTS);
	return 0;
}

static int __maybe_unused on_alignment(struct kprobe *probe, struct pt_regs *regs)
{
	apmu_count_fault(ARMPMU_ALIGNMENT_FAULTS);
	return 0;
}

static struct kprobe probes[] = {
	{ .symbol_name = "__perf_sw_event", .pre_handler = on_software_event },
#ifdef CONFIG_ALIGNMENT_TRAP
	/* The 32-bit kernel does not tell perf of these. */
	{ .symbol_name = "do_alignment", .pre_handler = on_alignment },
#endif
};

static const u64 kinds[] = { PERF_COUNT_SW_ALIGNMENT_FAULTS, PERF_COUNT_SW_EMULATION_FAULTS };
static struct perf_event *keepers[ARRAY_SIZE(kinds)];
static unsigned int registered;

/* Returns the software events that can be had. A disabled probe changes no code. */
u32 __init apmu_traps_init(void)
{
	for (; registered < ARRAY_SIZE(probes); registered++) {
		probes[registered].flags = KPROBE_FLAG_DISABLED;
		if (register_kprobe(&probes[registered])) {
			apmu_traps_exit();
			return 0;
		}
	}
	return BIT(ARMPMU_ALIGNMENT_FAULTS) | BIT(ARMPMU_EMULATION_FAULTS);
}

void apmu_traps_exit(void)
{
	while (registered)
		unregister_kprobe(&probes[--registered]);
}

static int make_keepers(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = kinds[i],
			.disabled = 1,
		};
		struct perf_event *event;

		/* ENODEV: that CPU is going offline. An event outlives its CPU once made. */
		do {
			event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(),
								 NULL, NULL, NULL);
			cond_resched();
		} while (event == ERR_PTR(-ENODEV));
		if (IS_ERR(event))
			return PTR_ERR(event);
		keepers[i] = event;
	}
	return 0;
}

static int keepers_error;

static void keepers_work_fn(struct work_struct *work)
{
	keepers_error = make_keepers();
}

static DECLARE_WORK(keepers_work, keepers_work_fn);

int apmu_traps_watch(void)
{
	int error;

	if (!registered)
		return 0;
	/* In a worker, since perf would check the credentials of an unprivileged caller. */
	queue_work(system_dfl_wq, &keepers_work);
	flush_work(&keepers_work);
	error = keepers_error;
	for (unsigned int i = 0; i < registered && !error; i++)
		error = enable_kprobe(&probes[i]);
	if (error)
		apmu_traps_unwatch();
	return error;
}

void apmu_traps_unwatch(void)
{
	for (unsigned int i = 0; i < registered; i++)
		disable_kprobe(&probes[i]);
	for (unsigned int i = 0; i < ARRAY_SIZE(keepers); i++) {
		if (keepers[i])
			perf_event_release_kernel(keepers[i]);
		keepers[i] = NULL;
	}
}

#else

u32 __init apmu_traps_init(void)
{
	return 0;
}

void apmu_traps_exit(void)
{
}

int apmu_traps_watch(void)
{
	return 0;
}

void apmu_traps_unwatch(void)
{
}

#endif
