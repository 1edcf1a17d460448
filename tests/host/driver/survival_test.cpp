// SPDX-License-Identifier: GPL-2.0-only OR MIT
//
// Wraps, idle, hotplug, late timers, and the lives of threads.
#include "fixtures.hpp"

namespace armpmu::sim {
namespace {

TEST(Survival, TimeGoesOnOverASuspendThatRestartsTheClock) {
  for (const char* events : {"cpu-clock", "cpu-clock,instructions"}) {
    Machine machine{"cortex-a53"};
    Kernel& kernel = kernel_of(machine);
    const CounterSet cpu = count_cpu(0, events);
    machine.run(instructions(1).lasting(30ms));
    kernel.power_down(kernel.processor(0));
    kernel.probes.clock_restarted_at = kernel.now;
    kernel.power_up(kernel.processor(0));
    machine.run(instructions(1).lasting(4ms));
    EXPECT_EQ(cpu.read()[0], 34'000'000U) << events;
  }
}

TEST(Survival, CountsOutgrowTheirCountersWithoutAnInterrupt) {
  for (const char* core : {"cortex-a9", "cortex-a7", "cortex-a53", "cortex-a510"}) {
    Machine machine{Config{.cpus = {{.core = core, .interrupt = Interrupt::missing}}}};
    const Counters counters{"instructions,cycles"};
    const CounterSet cpu = count_cpu(0, "instructions");
    // As fast as any core can be: a wrap in 0.13 s.
    machine.run({{"instructions", 32 * one_wrap + 5}, {cpu_cycles, 6 * one_wrap}});
    machine.run(Work{{"instructions", 30 * one_wrap}, {cpu_cycles, 0}}.lasting(1ns));
    EXPECT_EQ(counters.read()[0], 62 * one_wrap + 5) << core;
    EXPECT_EQ(counters.read()[1], 6 * one_wrap) << core;
    EXPECT_EQ(cpu.read()[0], 62 * one_wrap + 5) << core;
  }
}

TEST(Survival, WorkWhileStoppedIsLeftOutWithOrWithoutASwitch) {
  Machine machine{"cortex-a53"};
  Counters counters{"instructions,cycles"};
  std::uint64_t expected = 0;
  for (const std::uint64_t amount : {std::uint64_t{50}, 3 * one_wrap}) {
    for (const bool switched : {false, true}) {
      machine.run(instructions(amount));
      expected += amount;
      counters.stop();
      machine.run(instructions(amount));
      if (switched) {
        machine.preempt(0);
      }
      EXPECT_EQ(counters.read()[0], expected);
      counters.start();
      EXPECT_EQ(counters.read()[1], expected);
    }
  }
}

TEST(Survival, LongCountersNeedNoTimer) {
  Machine machine{Config{.cpus = {{.version = PmuVersion::v3p5}}}};
  const Counters counters{"instructions,cycles"};
  machine.run(instructions(10));
  EXPECT_FALSE(machine.headroom(machine.current()).time);
}

TEST(Survival, ASlightlyLateTimerChangesNothing) {
  Machine machine{Config{.timer_delay = 60ms}};
  const Counters counters{"instructions"};
  machine.run(Work{{inst_retired, 40 * one_wrap}}.lasting(1ns));
  EXPECT_EQ(counters.read()[0], 40 * one_wrap);
}

TEST(Survival, ATimerLateEnoughToHideAWrapIsOwnedUpTo) {
  Machine machine{Config{.timer_delay = 400ms}};
  const Counters counters{"instructions"};
  machine.run(Work{{inst_retired, 10 * one_wrap}}.lasting(1ns));
  machine.preempt(0);
  const Reading doubtful = counters.read();
  EXPECT_FALSE(doubtful.count(0).whole());
  EXPECT_EQ(doubtful.count(0).reason, Reason::missed_wrap);

  machine.delay_timers(0ns);
  machine.run(instructions(1000));
  EXPECT_EQ((counters.read() - doubtful)[0], 1000U);
}

TEST(Survival, ALateTimerCastsNoDoubtOnASlowEvent) {
  Machine machine{Config{.timer_delay = 400ms}};
  const Counters counters{"instructions"};
  machine.run(instructions(1000).lasting(2s));
  EXPECT_EQ(counters.read()[0], 1000U);
}

TEST(Survival, IdleWipesThePmuAThousandTimes) {
  for (const char* core : {"cortex-a53", "cortex-a15"}) {
    Machine machine{Config{.cpus = {{core}}, .idle_loses_power = true}};
    const Counters counters{"instructions:u,cycles"};
    const CounterSet cpu = count_cpu(0, "instructions");
    for (std::uint64_t round = 1; round <= 1000; ++round) {
      machine.run(instructions(7));
      machine.run(instructions(2).in_kernel());
      machine.sleep(round % 10 == 0 ? 70ms : 1ms);
      ASSERT_EQ(cpu.read()[0], 9 * round) << core;
      ASSERT_EQ(counters.read()[0], 7 * round) << core;
      ASSERT_EQ(counters.read()[1], 9 * round) << core;
    }
  }
}

TEST(Survival, CpusGoOfflineAHundredTimesUnderRunningSets) {
  Machine machine{"cortex-a53", "cortex-a72"};
  const Counters counters{"instructions"};
  const CounterSet cpu = count_cpu(1, "instructions");
  for (std::uint64_t round = 1; round <= 100; ++round) {
    machine.migrate(machine.current(), 1);
    machine.run(instructions(10));
    machine.set_online(1, false);
    machine.run(instructions(1));
    ASSERT_EQ(cpu.read()[0], 10 * round);
    machine.set_online(1, true);
    ASSERT_EQ(counters.read()[0], 11 * round);
  }
}

TEST(Survival, TwoBusyThreadsOnOneCpuEachSeeTheirOwnWork) {
  Machine machine{"cortex-a53"};
  const Thread other = machine.spawn(machine.current());
  const Counters mine{"instructions,context-switches"};
  const CounterSet theirs = count_thread(other, "instructions");
  machine.start(other, instructions(5'000'001).lasting(30ms));
  machine.start(machine.current(), instructions(999).lasting(30ms));
  machine.finish();
  EXPECT_EQ(mine.read()[0], 999U);
  EXPECT_GE(mine.read()[1], 10U);
  EXPECT_EQ(theirs.read()[0], 5'000'001U);
}

TEST(Survival, AThreadIsReadWhileItRunsOnAnotherCpuAndAfterItHasEnded) {
  Machine machine{"cortex-a53", "cortex-a53"};
  const Thread main = machine.current();
  const Thread worker = machine.spawn(main, {.cpu = 1});
  machine.become(worker);
  const Counters counters{"instructions"};
  machine.become(main);
  machine.start(worker, instructions(1000).lasting(10ms));
  machine.sleep(4ms);
  EXPECT_EQ(counters.read()[0], 400U);
  machine.finish();
  machine.exit(worker);
  EXPECT_EQ(counters.read()[0], 1000U);
}

TEST(Survival, ACommandIsCountedFromItsExecWithItsDescendants) {
  Machine machine{"cortex-a53", "cortex-a53"};
  const Thread child = machine.fork(machine.current());
  CounterSet set{parse_events("instructions,page-faults"),
                 {.inherit = true, .start = Start::on_exec}};
  set.add_thread(id_of(child));
  machine.run(child, instructions(100'000));
  machine.exec(child, "program");
  machine.run(child, {{inst_retired, 1}, {"major-faults", 2}});
  const Thread thread = machine.spawn(child, {.cpu = 1});
  const Thread grandchild = machine.fork(thread);
  machine.run(thread, {{inst_retired, 20}, {"minor-faults", 5}});
  machine.run(grandchild, instructions(300));
  machine.exit(grandchild);
  const Thread leader = machine.exec(thread, "another");
  machine.run(leader, instructions(4000));
  EXPECT_FALSE(set.state().ended);
  machine.exit(leader);
  EXPECT_TRUE(set.state().ended);
  EXPECT_EQ(set.read()[0], 4321U);
  EXPECT_EQ(set.read()[1], 7U);
}

TEST(Survival, WithoutSchedulerHooksCpusStillCount) {
  Machine machine{Config{.scheduler_hooks = false}};
  EXPECT_EQ(error_of([] { Counters{"instructions"}; }), EOPNOTSUPP);
  const CounterSet cpu = count_cpu(0, "instructions");
  machine.run(instructions(2 * one_wrap));
  EXPECT_EQ(cpu.read()[0], 2 * one_wrap);
}

TEST(Survival, AModelsCountIsExactOnlyWhileItIsNotScaled) {
  Machine machine{Config{.accuracy = [](std::uint32_t, std::uint16_t) { return Accuracy::exact; }}};
  const Counters few{"r8"};
  machine.run(instructions(100'000'000));
  EXPECT_EQ(few.read().count(0).accuracy, Accuracy::exact);

  const Counters many{"r8,r8,r8,r8,r8,r8,r8,r8,r8"};
  machine.run(instructions(100'000'000));
  EXPECT_EQ(many.read().count(0).status, Status::scaled);
  EXPECT_EQ(many.read().count(0).accuracy, Accuracy::estimated);
}

TEST(Survival, AnEventThatTheModelDoesNotProduceIsNotCounted) {
  Machine machine{Config{.produces = [](std::uint16_t code) { return code != l1d_refill; }}};
  const Counters counters{"instructions,L1D_CACHE_REFILL"};
  machine.run(instructions(10));
  EXPECT_EQ(counters.read()[0], 10U);
  EXPECT_EQ(counters.read().count(1).status, Status::not_counted);
}

}  // namespace
}  // namespace armpmu::sim
