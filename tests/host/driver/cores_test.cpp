// SPDX-License-Identifier: GPL-2.0-only OR MIT
//
// Every core, odd PMUs, and machines with several core types.
#include <armpmu/catalogue.hpp>

#include "fixtures.hpp"

namespace armpmu::sim {
namespace {

// An event that the core does not implement counts junk, so a wrong map entry shows.
TEST(Cores, EachCountsEveryGenericEventThatItSupports) {
  std::vector<EventSpec> events;
  for (const EventInfo& event : generic_events()) {
    events.push_back(parse_events(event.name).at(0));
  }
  for (const CoreType& core : Catalogue::current().cores()) {
    Machine machine{core.name};
    const std::vector<Resolution> resolutions = resolve(events);
    EXPECT_EQ(resolutions.at(ARMPMU_INSTRUCTIONS).reason, Reason::none) << core.name;
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (const std::optional<std::uint32_t> code = resolutions[i].mappings.at(0).code) {
        const Counters counters{std::span{&events[i], 1}};
        machine.run({{*code, 123'456}});
        EXPECT_EQ(counters.read()[0], 123'456U) << core.name << " " << events[i].name;
      }
    }
  }
}

TEST(Cores, ModesAreToldApartWithAndWithoutVhe) {
  for (const Config& config : {Config{}, Config{.cpus = {{"neoverse-n1"}}, .vhe = true},
                               Config{.aarch32 = true}, Config{.cpus = {{"cortex-a15"}}}}) {
    Machine machine{config};
    const Counters counters{"instructions:u,instructions:k,instructions,cycles:k,cycles:u"};
    machine.run(instructions(100));
    machine.run(instructions(20).in_kernel());
    const Reading reading = counters.read();
    EXPECT_EQ(reading[0], 100U);
    EXPECT_EQ(reading[1], 20U);
    EXPECT_EQ(reading[2], 120U);
    EXPECT_EQ(reading[3], 20U);
    EXPECT_EQ(reading[4], 100U);
  }
}

TEST(Cores, WithoutAFilterOneModeIsRefusedAndNotMiscounted) {
  for (const char* core : {"cortex-a5", "cortex-a8", "cortex-a9"}) {
    const Machine machine{core};
    EXPECT_EQ(Counters{"cycles:u"}.read().count(0).reason, Reason::no_filter) << core;
  }
}

// The simulated cycle counter of these cores counts a second thread's cycles too.
TEST(Cores, CyclesAreTheThreadsOwnWhereTheCycleCounterIsShared) {
  for (const char* core :
       {"cortex-a65", "cortex-a65ae", "neoverse-e1", "thunderx2t99", "olympus"}) {
    Machine machine{core};
    const Counters counters{"cycles", "CPU_CYCLES", "r11"};
    machine.run({{"cycles", 1000}});
    const Reading reading = counters.read();
    EXPECT_EQ((std::array{reading[0], reading[1], reading[2]}),
              (std::array<std::uint64_t, 3>{1000, 1000, 1000}))
        << core;
  }
}

TEST(Cores, InstructionsOnCortexA9AreEvent0x68) {
  Machine machine{"cortex-a9"};
  const Counters counters{"instructions"};
  machine.run({{0x68, 77}, {inst_retired, 5}});
  EXPECT_EQ(counters.read()[0], 77U);
}

TEST(Cores, ANumberTooWideForTheCoreIsRefused) {
  for (const auto& [core, event] : {std::pair{"cortex-a7", "r108"}, {"cortex-a53", "r408"}}) {
    const Machine machine{core};
    EXPECT_EQ(Counters{event}.read().count(0).reason, Reason::too_wide) << core;
  }
}

TEST(Cores, TwoCountersCountTwoEventsAndCyclesWhole) {
  Machine machine{Config{.cpus = {{.counters = 2}}}};
  const Counters counters{"instructions,r03,cycles"};
  machine.run({{inst_retired, 10}, {l1d_refill, 3}, {cpu_cycles, 40}});
  const Reading reading = counters.read();
  EXPECT_EQ(reading[0], 10U);
  EXPECT_EQ(reading[1], 3U);
  EXPECT_EQ(reading[2], 40U);
  EXPECT_EQ(Counters{"{r03,r04,r08}"}.read().count(0).reason, Reason::group_too_large);
}

TEST(Cores, WithNoEventCountersOnlyCyclesCount) {
  Machine machine{Config{.cpus = {{.counters = 0}}}};
  const Counters counters{"instructions,cycles"};
  machine.run({{inst_retired, 10}, {cpu_cycles, 40}});
  EXPECT_EQ(counters.read().count(0).reason, Reason::no_counters);
  EXPECT_EQ(counters.read()[1], 40U);
}

TEST(Cores, ThirtyOneCountersAreAllUsed) {
  Machine machine{Config{.cpus = {{.counters = 31}}}};
  const Counters counters{repeated("instructions", 31)};
  machine.run(instructions(3 * one_wrap));
  const Reading reading = counters.read();
  for (std::size_t i = 0; i < 31; ++i) {
    EXPECT_EQ(reading[i], 3 * one_wrap);
  }
}

// Any access to a PMU register would be a Fault.
TEST(Cores, WithoutAPmuNoRegisterIsTouched) {
  for (const PmuVersion version : {PmuVersion::none, PmuVersion::vendor}) {
    Machine machine{Config{.cpus = {{.version = version}}}};
    EXPECT_EQ(error_of([] { Counters{"cycles"}; }), ENODEV);
    const Counters clock{"task-clock"};
    machine.run(Work{}.lasting(5us));
    machine.lose_power(0);
    EXPECT_EQ(clock.read()[0], 5000U);
  }
}

TEST(Cores, AnUnknownCoreCountsWhatItAdvertisesAndRawEvents) {
  Machine machine{Config{.cpus = {{.core = "cortex-a76",
                                   .midr = 0x7f0f1230,
                                   .unadvertised = 1ULL << 0x10 | 1ULL << 0x22}}}};
  const Counters counters{"instructions,stalled-cycles-backend,r40,branch-misses"};
  machine.run({{inst_retired, 10}, {0x24, 7}, {0x40, 5}, {0x10, 1}});
  const Reading reading = counters.read();
  EXPECT_EQ(reading[0], 10U);
  EXPECT_EQ(reading[1], 7U);
  EXPECT_EQ(reading[2], 5U);
  EXPECT_EQ(reading.count(3).status, Status::not_supported);
}

TEST(Cores, NeoverseN2OvercountsStalledSlotsBeforeR0p3) {
  for (const auto& [core, excess] :
       {std::pair{"neoverse-n2-r0p2", 100U}, {"neoverse-n2-r0p3", 0U}}) {
    Machine machine{core};
    const Counters counters{"STALL_SLOT,STALL_SLOT_FRONTEND,STALL_SLOT_BACKEND"};
    machine.run({{cpu_cycles, 100}, {0x3f, 30}, {0x3e, 20}, {0x3d, 10}});
    EXPECT_EQ(counters.read()[0], 30 + excess) << core;
    EXPECT_EQ(counters.read()[1], 20 + excess) << core;
    EXPECT_EQ(counters.read()[2], 10U) << core;
  }
}

TEST(Cores, PmceidOverrulesTheTable) {
  const Machine machine{Config{.cpus = {{.unadvertised = 1U << inst_retired}}}};
  EXPECT_EQ(Counters{"instructions"}.read().count(0).reason, Reason::not_advertised);
}

TEST(Cores, CyclesThatAHypervisorFiltersOutHaveNoCount) {
  Machine machine{Config{.cpus = {{.unadvertised = 1U << cpu_cycles}}}};
  const Counters counters{"cycles,instructions"};
  machine.run(instructions(7));
  EXPECT_EQ(counters.read().count(0).status, Status::not_supported);
  EXPECT_EQ(counters.read()[1], 7U);
}

// Branches are PC_WRITE_RETIRED (0x0c) on Cortex-A53, which lacks Cortex-A76's BR_RETIRED (0x21).
TEST(MixedCores, AThreadGetsOneTotalAndThePartsOnRequest) {
  Machine machine{"cortex-a53", "cortex-a76"};
  const Counters counters{"branches"};
  machine.run({{0x0c, 100}});
  machine.migrate(machine.current(), 1);
  machine.run({{0x21, 20}});
  machine.migrate(machine.current(), 0);
  machine.run({{0x0c, 3}});
  EXPECT_EQ(counters.read()[0], 123U);
  EXPECT_EQ(counters.read(0)[0], 103U);
  EXPECT_EQ(counters.read(1)[0], 20U);
}

TEST(MixedCores, DirectReadsNeedNoPinning) {
  Machine machine{Config{.cpus = {{.counters = 4}, {"cortex-a510"}, {"cortex-a76"}}}};
  const Counters counters{"instructions,cycles"};
  int requests = 0;
  kernel_of(machine).probes.while_sleeping = [&] { ++requests; };
  for (unsigned move = 1; move <= 9; ++move) {
    machine.migrate(machine.current(), move % 3);
    machine.run(instructions(one_wrap - 1));
    EXPECT_EQ(counters.read()[0], move * (one_wrap - 1));
  }
  EXPECT_EQ(requests, 0);
}

TEST(MixedCores, AnEventThatOneTypeLacksIsPartialAndNeverScaledUp) {
  Machine machine{"cortex-a76", "cortex-a53"};
  const Counters counters{"STALL_BACKEND"};
  machine.run(Work{{0x24, 500}}.lasting(1ms));
  const Reading on_big = counters.read();
  machine.migrate(machine.current(), 1);
  machine.run(Work{}.lasting(3ms));
  const Count count = counters.read().count(0);
  EXPECT_EQ(on_big[0], 500U);
  EXPECT_EQ(count.status, Status::partial);
  EXPECT_EQ(count.estimate(), 500U);
  EXPECT_EQ(count.absent, 3ms);
}

TEST(MixedCores, ACoreWithoutAPmuMakesCountsPartial) {
  Machine machine{Config{.cpus = {{}, {.version = PmuVersion::none}}}};
  const Counters counters{"instructions"};
  machine.run(instructions(10));
  machine.migrate(machine.current(), 1);
  machine.run(instructions(5));
  const Count count = counters.read().count(0);
  EXPECT_EQ(count.status, Status::partial);
  EXPECT_EQ(count.value, 10U);
}

TEST(MixedCores, ATypeThatFirstComesOnlineLaterIsCounted) {
  Machine machine{Config{.cpus = {{}, {.core = "cortex-a76", .counters = 3, .online = false}}}};
  const Counters counters{"branches,instructions"};
  machine.run({{0x0c, 100}});
  machine.set_online(1, true);
  machine.migrate(machine.current(), 1);
  machine.run({{0x21, 20}});
  EXPECT_EQ(counters.read()[0], 120U);
}

}  // namespace
}  // namespace armpmu::sim
