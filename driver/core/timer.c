// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * One timer for each CPU folds short counters, rotates crowded plans and backs
 * up sampling. A switch leaves it running; it lapses when nothing needs it.
 */

#include "internal.h"

#define MIN_DELAYS_PER_MS	50
/* However it is driven, the timer rests this many times as long as it has worked. */
#define REST_FACTOR		8

/* The sooner of two delays, where 0 is never. */
static u64 sooner(u64 a, u64 b)
{
	return a && (!b || a < b) ? a : b;
}

static u64 delay_for(struct apmu_cpu *cpu, struct apmu_context *context, u64 now)
{
	return sooner(context->timer_ticks,
		      context->sampling ? apmu_sample_delay(cpu, context, now) : 0);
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

static bool needs_rotation(const struct apmu_cpu *cpu, const struct apmu_context *context)
{
	return context->crowded && apmu_rotation_due(cpu, context);
}

void apmu_cpu_timer(struct apmu_cpu *cpu)
{
	struct apmu_context *task = cpu->task ? &cpu->task->context : NULL;
	struct apmu_context *own = &cpu->own;
	u64 start, end;

	cpu->timer_due = 0;
	if (!cpu->online || cpu->asleep)
		return;
	start = apmu_now(cpu);
	apmu_sample_tick(cpu, start);
	apmu_context_refresh(cpu, own);
	if (task)
		apmu_context_refresh(cpu, task);

	if (needs_rotation(cpu, own) || (task && needs_rotation(cpu, task))) {
		apmu_cpu_pause(cpu);
		apmu_cpu_resume(cpu);
	}
	end = apmu_now(cpu);
	apmu_timer_update(cpu, end, (end - start) * REST_FACTOR);
}
