// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* When a CPU's one timer must next fire. A switch leaves it running; it lapses unless needed. */

#include "sample.h"

#define MIN_DELAYS_PER_MS	50
/* In 256ths of a millisecond. A round interval would keep step with periodic programs. */
#define POLL_INTERVAL		61

/* The sooner of two delays, where 0 is never. */
static u64 sooner(u64 a, u64 b)
{
	return a && (!b || a < b) ? a : b;
}

/* The ticks until the timer should look at @slot, when it alone takes samples. */
static u64 poll_delay(struct apmu_cpu *cpu, const struct apmu_slot *slot, u64 now)
{
	const struct armpmu_event *event = &slot->member->set->events[slot->event];
	u64 interval, elapsed;

	if (!apmu_by_frequency(event))
		return cpu->driver->millisecond * POLL_INTERVAL / 256;
	interval = apmu_sample_interval(cpu, event);
	elapsed = apmu_member_time(slot->member, now) -
		  slot->member->samplers[slot->event].last_time;
	return elapsed < interval ? interval - elapsed : interval;
}

/* The ticks until a sampling context needs the timer. */
static u64 sample_delay(struct apmu_cpu *cpu, struct apmu_context *context, u64 now)
{
	const struct apmu_driver *driver = cpu->driver;
	u64 clock_ns = apmu_clocks_delay(cpu, context, now);
	u32 pending = cpu->timer_sampling ? context->sampled : 0;
	u64 delay = driver->fold_ticks;

	/* Until interrupts have proved themselves, the timer watches closely. */
	if (context->sampled && !cpu->timer_sampling &&
	    (cpu->throttled || cpu->missed_interrupts || !cpu->interrupt_seen))
		delay = driver->millisecond;
	while (pending) {
		u64 wait = poll_delay(cpu, &context->slots[apmu_take_counter(&pending)], now);

		if (wait < delay)
			delay = wait;
	}
	if (clock_ns && clock_ns < APMU_NS_PER_SECOND) {
		u64 wait = apmu_rescale(clock_ns, driver->tick_hz, APMU_NS_PER_SECOND) + 1;

		if (wait < delay)
			delay = wait;
	}
	return delay;
}

static u64 delay_for(struct apmu_cpu *cpu, struct apmu_context *context, u64 now)
{
	return sooner(context->timer_ticks,
		      context->sampling ? sample_delay(cpu, context, now) : 0);
}

void apmu_timer_update(struct apmu_cpu *cpu, u64 now, u64 rest)
{
	u64 shortest = (u32)cpu->driver->millisecond / MIN_DELAYS_PER_MS;
	u64 delay;

	if (!cpu->online)
		return;
	delay = delay_for(cpu, &cpu->own, now);
	if (cpu->task)
		delay = sooner(delay, delay_for(cpu, &cpu->task->context, now));
	if (!delay)
		return;

	if (rest > cpu->driver->fold_ticks)
		rest = cpu->driver->fold_ticks;
	if (delay < rest)
		delay = rest;
	if (delay < shortest)
		delay = shortest;
	if (cpu->timer_due && cpu->timer_due <= now + delay)
		return;
	cpu->timer_due = now + delay;
	apmu_host_timer_start(cpu, apmu_ticks_to_ns(cpu->driver, delay));
}
