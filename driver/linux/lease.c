// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The lease of the PMU from perf, and the only file that knows struct arm_pmu.
 *
 * perf's driver is built in, owns the interrupt, and rewrites PMCR and PMUSERENR
 * whenever it reschedules. So four of its function pointers are diverted: one to
 * deny perf any counter, three to keep it off the registers. It calls all four
 * with interrupts off, so a call to every CPU proves that a change has been seen.
 */
#include <linux/perf/arm_pmu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "cores/events.h"
#include "glue.h"

#ifdef CONFIG_ARM_PMU

/* One of perf's drivers, with its own functions. There is one a core type, or one for all. */
struct lender {
	struct list_head link;
	struct arm_pmu *pmu;	/* never freed once it is registered */
	int (*get_event_idx)(struct pmu_hw_events *hw_events, struct perf_event *event);
	irqreturn_t (*handle_irq)(struct arm_pmu *pmu);
	void (*start)(struct arm_pmu *pmu);
	void (*stop)(struct arm_pmu *pmu);
};

static DEFINE_MUTEX(lease_mutex);
static LIST_HEAD(lenders);	/* only grows, so it is read without the mutex */
static bool leased;
static bool foreign_driver;	/* something drives the PMU that cannot be diverted */

#define for_each_lender(lender)	list_for_each_entry_lockless(lender, &lenders, link)

static struct lender *lender_of(unsigned int cpu)
{
	struct lender *lender;

	for_each_lender(lender)
		if (cpumask_test_cpu(cpu, &lender->pmu->supported_cpus))
			return lender;
	return NULL;
}

static int deny_counter(struct pmu_hw_events *hw_events, struct perf_event *event)
{
	struct arm_pmu *pmu = to_arm_pmu(event->pmu);
	struct lender *lender;

	if (hw_events == raw_cpu_ptr(pmu->hw_events))
		return -EAGAIN;
	/* A trial on scratch state, to see whether a new group could ever fit. */
	for_each_lender(lender)
		if (lender->pmu == pmu)
			return lender->get_event_idx(hw_events, event);
	return -EAGAIN;
}

static irqreturn_t take_interrupt(struct arm_pmu *pmu)
{
	return IRQ_RETVAL(apmu_overflow());
}

static void leave_registers(struct arm_pmu *pmu)
{
}

static void divert_counters(struct lender *lender, bool divert)
{
	WRITE_ONCE(lender->pmu->get_event_idx, divert ? deny_counter : lender->get_event_idx);
}

static void divert_registers(struct lender *lender, bool divert)
{
	WRITE_ONCE(lender->pmu->handle_irq, divert ? take_interrupt : lender->handle_irq);
	WRITE_ONCE(lender->pmu->start, divert ? leave_registers : lender->start);
	WRITE_ONCE(lender->pmu->stop, divert ? leave_registers : lender->stop);
}

static void for_all(void (*step)(struct lender *, bool), bool divert)
{
	struct lender *lender;

	for_each_lender(lender)
		step(lender, divert);
}

static void note_busy(void *busy)
{
	struct lender *lender = lender_of(smp_processor_id());

	if (lender &&
	    !bitmap_empty(this_cpu_ptr(lender->pmu->hw_events)->used_mask, ARMPMU_MAX_HWEVENTS))
		WRITE_ONCE(*(bool *)busy, true);
}

/* Asked on each CPU: from afar the mask is empty for a moment whenever perf rotates. */
static bool perf_is_busy(void)
{
	bool busy = foreign_driver;

	on_each_cpu(note_busy, &busy, true);
	return busy;
}

/* Gives PMCR the mode that perf relies on, even where a CPU came online during the lease. */
static void reset_for_perf(void *unused)
{
	struct lender *lender = lender_of(smp_processor_id());

	if (lender && lender->pmu->reset)
		lender->pmu->reset(lender->pmu);
}

static bool perf_has_interrupt(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct lender *lender = lender_of(cpu);

		if (lender && per_cpu_ptr(lender->pmu->hw_events, cpu)->irq > 0)
			return true;
	}
	return false;
}

static int take_locked(void)
{
	/* Look first, so that a refusal costs a running perf nothing. */
	if (perf_is_busy())
		return -EBUSY;
	for_all(divert_counters, true);
	if (perf_is_busy()) {
		for_all(divert_counters, false);
		return -EBUSY;
	}
	for_all(divert_registers, true);
	kick_all_cpus_sync();
	WRITE_ONCE(apmu_driver.no_interrupt, !perf_has_interrupt());
	leased = true;
	return 0;
}

int apmu_lease_take(void)
{
	int error;

	mutex_lock(&lease_mutex);
	error = take_locked();
	mutex_unlock(&lease_mutex);
	return error;
}

/* The core has cleaned the registers. No CPU may get a counter before it can start one. */
void apmu_lease_return(void)
{
	mutex_lock(&lease_mutex);
	for_all(divert_registers, false);
	on_each_cpu(reset_for_perf, NULL, true);
	for_all(divert_counters, false);
	leased = false;
	mutex_unlock(&lease_mutex);
}

u32 apmu_host_perf_state(struct apmu_driver *driver)
{
	u32 state = 0;

	mutex_lock(&lease_mutex);
	if (foreign_driver || !list_empty(&lenders))
		state |= ARMPMU_INFO_PERF_DRIVER;
	if (!leased && perf_is_busy())
		state |= ARMPMU_INFO_PERF_BUSY;
	mutex_unlock(&lease_mutex);
	return state;
}

static int add_lender(struct perf_event *event)
{
	struct arm_pmu *pmu = to_arm_pmu(event->pmu);
	struct lender *lender;

	/* An arm_pmu points into itself here; only addresses are compared. */
	if (event->pmu->attr_groups != pmu->attr_groups) {
		pr_warn("perf's driver %s is not an arm_pmu: cannot borrow the PMU from it\n",
			event->pmu->name);
		foreign_driver = true;
		return 0;
	}
	lender = kzalloc(sizeof(*lender), GFP_KERNEL);
	if (!lender)
		return -ENOMEM;
	lender->pmu = pmu;
	lender->get_event_idx = pmu->get_event_idx;
	lender->handle_irq = pmu->handle_irq;
	lender->start = pmu->start;
	lender->stop = pmu->stop;
	list_add_tail_rcu(&lender->link, &lenders);

	if (leased) {
		/* A pinned event makes perf take all others off and ask for counters anew. */
		divert_counters(lender, true);
		perf_event_enable(event);
		divert_registers(lender, true);
		kick_all_cpus_sync();
	}
	WRITE_ONCE(apmu_driver.no_interrupt, !perf_has_interrupt());
	return 0;
}

/*
 * Finds perf's driver for @cpu by making an event on it. This runs in the CPU's
 * hotplug thread, whose credentials allow that; taking the lease needs none.
 */
int apmu_lease_add_cpu(unsigned int cpu)
{
	struct perf_event_attr attr = {
		/* Raw, since perf refuses a generic event that PMCEID lacks as if it had no driver. */
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = APMU_EVENT_CPU_CYCLES,
		.disabled = 1,
		.pinned = 1,
	};
	struct perf_event *event;
	int error = 0;

	mutex_lock(&lease_mutex);
	if (lender_of(cpu))
		goto unlock;
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (!IS_ERR(event)) {
		error = add_lender(event);
		perf_event_release_kernel(event);
	} else if (PTR_ERR(event) != -ENOENT) {
		/* Only ENOENT means that there is no driver to fight with. */
		pr_warn("cannot reach perf's driver on CPU %u: error %ld\n", cpu, PTR_ERR(event));
		foreign_driver = true;
	}
unlock:
	mutex_unlock(&lease_mutex);
	return error;
}

void apmu_lease_exit(void)
{
	struct lender *lender, *next;

	list_for_each_entry_safe(lender, next, &lenders, link)
		kfree(lender);
}

#else /* perf has no driver, so there is nobody to borrow from and no interrupt */

int apmu_lease_take(void)
{
	WRITE_ONCE(apmu_driver.no_interrupt, true);
	return 0;
}

void apmu_lease_return(void)
{
}

u32 apmu_host_perf_state(struct apmu_driver *driver)
{
	return 0;
}

int apmu_lease_add_cpu(unsigned int cpu)
{
	return 0;
}

void apmu_lease_exit(void)
{
}

#endif
