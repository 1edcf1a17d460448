// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The task of a counted thread, which all the sets that count it share. */

#include "internal.h"

/* Atomic. Gives @member a reference to the task of @thread, which its spare becomes if need be. */
struct apmu_task *apmu_task_get(struct apmu_member *member, void *thread)
{
	struct apmu_driver *driver = member->set->driver;
	unsigned long flags = apmu_irq_save(driver);
	struct apmu_task *task;

	apmu_lock(&driver->task_lock);
	task = apmu_host_task_find(driver, thread);
	if (!task) {
		task = member->spare_task;
		member->spare_task = NULL;
		task->thread = thread;
		apmu_lock_init(&task->lock);
		apmu_context_init(&task->context);
		task->context.task = task;
		apmu_host_task_bind(driver, task);
	}
	task->references++;
	apmu_unlock(&driver->task_lock);
	apmu_irq_restore(driver, flags);
	return task;
}

/* A switch that found the task before it was unbound may still be about to use it. */
static void bury(struct apmu_cpu *cpu, struct apmu_context *context, void *unused)
{
	context->task->dead = true;
	if (cpu)
		apmu_cpu_switch(cpu, NULL);
}

/* With the mutex. */
void apmu_task_put(struct apmu_driver *driver, struct apmu_task *task)
{
	unsigned long flags = apmu_irq_save(driver);
	bool last;

	apmu_lock(&driver->task_lock);
	last = !--task->references;
	if (last)
		apmu_host_task_unbind(driver, task);
	apmu_unlock(&driver->task_lock);
	apmu_irq_restore(driver, flags);
	if (!last)
		return;
	apmu_visit(driver, &task->context, bury, NULL);
	apmu_host_task_free(driver, task);
}

/* For the member of a thread that has not ended. */
void apmu_member_identify(struct apmu_member *member)
{
	void *thread = member->context->task->thread;

	apmu_host_thread_ids(member->set, thread, &member->pid, &member->id);
	apmu_host_thread_name(member->set, thread, member->name);
}
