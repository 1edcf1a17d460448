// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Adds up the books of members. */

#include "internal.h"

/* Adds what a settled @member has of @event, on one core type or all, to @count. */
void apmu_member_totals(const struct apmu_member *member, u32 event, u32 type,
			struct armpmu_count *count)
{
	const struct apmu_set *set = member->set;
	bool software = set->events[event].kind == ARMPMU_KIND_SOFTWARE;
	u32 end = type == ARMPMU_ALL ? set->type_count : type + 1;

	count->enabled += type == ARMPMU_ALL ? member->enabled : member->enabled_on[type];
	count->doubts += member->counts[event].doubts;
	if (member->samplers)
		count->lost_samples += member->samplers[event].lost;
	for (type = type == ARMPMU_ALL ? 0 : type; type < end; type++) {
		u32 index = type * set->event_count + event;

		if (set->programs[index].supported) {
			count->value += member->parts[index].value;
			count->running += software ? member->enabled_on[type] :
						     member->parts[index].running;
		} else {
			count->absent += member->enabled_on[type];
		}
	}
}

void apmu_member_merge(struct apmu_member *sum, const struct apmu_member *member)
{
	const struct apmu_set *set = member->set;
	u32 i;

	sum->enabled += member->enabled;
	for (i = 0; i < set->type_count; i++)
		sum->enabled_on[i] += member->enabled_on[i];
	for (i = 0; i < set->type_count * set->event_count; i++) {
		sum->parts[i].value += member->parts[i].value;
		sum->parts[i].running += member->parts[i].running;
	}
	for (i = 0; i < set->event_count; i++) {
		sum->counts[i].doubts += member->counts[i].doubts;
		if (member->samplers)
			sum->samplers[i].lost += member->samplers[i].lost;
	}
}
