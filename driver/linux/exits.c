// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A thread's counts end before its address space is torn down, as perf's do.
 * That is where sched_process_exit fires on newer kernels. On older ones it
 * fires afterwards, so there the first step of the teardown is probed.
 */
#include <linux/kprobes.h>
#include <trace/events/sched.h>

#include "glue.h"

static bool probed;

static void end_counts(void)
{
	unsigned long flags;

	local_irq_save(flags);
	apmu_thread_exit(apmu_here(), apmu_task_of(current));
	local_irq_restore(flags);
}

static bool is_still_counted(void)
{
	struct apmu_task *task;
	unsigned long flags;
	bool counted;

	local_irq_save(flags);
	task = apmu_task_of(current);
	counted = task && READ_ONCE(task->context.member_count);
	local_irq_restore(flags);
	return counted;
}

/* The tracepoint also serves where the probe did not fire: root can disarm all kprobes. */
void apmu_exit_traced(void)
{
	if (!probed || is_still_counted())
		end_counts();
}

#if defined(CONFIG_KPROBES) && defined(CONFIG_TRACEPOINTS)

static int on_teardown(struct kprobe *unused, struct pt_regs *regs)
{
	if (current->flags & PF_EXITING)
		end_counts();
	return 0;
}

static struct kprobe teardown;

void __init apmu_exits_init(void)
{
	/* Under its second name the function serves exec too. */
	static const char * const names[] = { "exit_mm_release", "mm_exit_exec_release" };

	if (APMU_EXIT_TRACED_EARLY)
		return;
	for (unsigned int i = 0; i < ARRAY_SIZE(names) && !probed; i++) {
		teardown = (struct kprobe) {
			.symbol_name = names[i],
			.pre_handler = on_teardown,
			.flags = KPROBE_FLAG_DISABLED,
		};
		probed = !register_kprobe(&teardown);
	}
}

void apmu_exits_exit(void)
{
	if (probed)
		unregister_kprobe(&teardown);
}

int apmu_exits_watch(void)
{
	return probed ? enable_kprobe(&teardown) : 0;
}

void apmu_exits_unwatch(void)
{
	if (probed)
		disable_kprobe(&teardown);
}

#else

void __init apmu_exits_init(void)
{
}

void apmu_exits_exit(void)
{
}

int apmu_exits_watch(void)
{
	return 0;
}

void apmu_exits_unwatch(void)
{
}

#endif
