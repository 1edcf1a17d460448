/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writes a sample, or books its loss, for counters and clocks alike. */
#ifndef APMU_SAMPLE_H
#define APMU_SAMPLE_H

#include "ring.h"

static inline bool apmu_by_frequency(const struct armpmu_event *event)
{
	return event->flags & ARMPMU_EVENT_FREQUENCY;
}

static inline u64 apmu_sample_interval(const struct apmu_cpu *cpu, const struct armpmu_event *event)
{
	return apmu_div64(cpu->driver->tick_hz, event->period);
}

static inline void apmu_sample_lose(struct apmu_cpu *cpu, struct apmu_member *member, u32 event,
				    enum armpmu_loss kind, u64 count)
{
	member->samplers[event].lost += count;
	apmu_ring_lose(cpu, member->set, kind, count);
}

/* Returns false if the thread has no address that the set may see. */
static __always_inline bool apmu_sample_emit(struct apmu_cpu *cpu, struct apmu_member *member,
					     u32 event, u64 weight, u16 flags, u64 now)
{
	struct armpmu_record_sample *sample = &cpu->scratch.sample;
	struct apmu_set *set = member->set;
	u32 modes = set->events[event].flags & ARMPMU_EVENT_MODES;
	struct apmu_ring_room room;

	/* All else is written below; a call to memset() would be a twentieth of a sample's cost. */
	sample->header.flags = flags;
	sample->link = 0;
	sample->frame_count = 0;
	sample->kernel_frames = 0;
	if (!apmu_host_capture(cpu, modes ? modes & ARMPMU_EVENT_KERNEL : set->privileged, sample,
			       set->flags & ARMPMU_OPEN_CALL_CHAINS ? cpu->scratch.frames : NULL))
		return false;
	sample->header.type = ARMPMU_RECORD_SAMPLE;
	sample->header.time = now;
	sample->period = weight;
	sample->event = event;
	if (member->context->task) {
		sample->header.pid = member->pid;
		sample->header.tid = member->id;
	} else {
		apmu_host_thread_ids(set, apmu_host_current(cpu), &sample->header.pid,
				     &sample->header.tid);
	}
	sample->header.size = sizeof(*sample) + sample->frame_count * sizeof(u64);
	if (!apmu_ring_reserve(cpu, set, sample->header.size, &room)) {
		apmu_sample_lose(cpu, member, event, ARMPMU_LOST_FULL, 1);
		return true;
	}
	*(struct armpmu_record_sample *)room.record = *sample;
	if (sample->frame_count)
		memcpy((char *)room.record + sizeof(*sample), cpu->scratch.frames,
		       sample->frame_count * sizeof(u64));
	apmu_ring_commit(cpu, set, &room);
	return true;
}

/* Moves a fixed period's next sample past @value, and returns how many were skipped. */
static inline u64 apmu_skip_periods(struct apmu_sampler *sampler, u64 value)
{
	u64 late = value - sampler->due;
	u64 skipped = late < sampler->period ? 0 : apmu_div64(late, sampler->period);

	sampler->due += (skipped + 1) * sampler->period;
	return skipped;
}

#endif /* APMU_SAMPLE_H */
