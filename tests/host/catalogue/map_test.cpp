// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <algorithm>
#include <set>
#include <tuple>

#include "catalogue/request.hpp"
#include "helpers.hpp"

namespace armpmu::test {
namespace {

CoreType unknown_core(std::initializer_list<unsigned> advertised) {
  CoreType core = core_named("neoverse-n1");
  core.midr = 0x610f0220;
  core.advertised = {0, 0};
  for (const unsigned code : advertised) {
    core.advertised->at(0) |= std::uint64_t{1} << code;
  }
  return core;
}

TEST(Map, ChoosesTheBestEventAndLabelsStandIns) {
  using Case = std::tuple<const char*, const char*, Code, bool>;
  for (const auto& [core, event, code, stand_in] :
       std::initializer_list<Case>{{"cortex-a8", "stalled-cycles-frontend", 0x56, true},
                                   {"cortex-a8", "stalled-cycles-backend", unsupported, false},
                                   {"cortex-a8", "L1-dcache-loads", 0x04, true},
                                   {"cortex-a9", "instructions", 0x68, true},
                                   {"cortex-a9", "INST_RETIRED", unsupported, false},
                                   {"cortex-a9", "r8", unsupported, false},
                                   {"cortex-a9", "rff", 0x11, false},
                                   {"cortex-a53", "branches", 0x0c, false},
                                   {"cortex-a53", "stalled-cycles-frontend", 0xe1, true},
                                   {"cortex-a53", "stalled-cycles-backend", 0xe7, true},
                                   {"cortex-a53", "LLC-load-misses", 0x17, true},
                                   {"cortex-a53", "L1-dcache-stores", unsupported, false},
                                   {"cortex-a57", "branches", 0x76, true},
                                   {"cortex-a72", "branches", 0x76, true},
                                   {"cortex-a72", "stalled-cycles-backend", unsupported, false},
                                   {"cortex-a72", "L1-dcache-store-misses", 0x43, false},
                                   {"cortex-a73", "stalled-cycles-frontend", unsupported, false},
                                   {"cortex-a55", "STALL_FRONTEND_TLB", 0xe2, false},
                                   {"neoverse-v3", "STALL_FRONTEND_TLB", 0x815c, false},
                                   {"neoverse-n1", "branches", 0x21, false},
                                   {"neoverse-n1", "branch-misses", 0x22, false},
                                   {"neoverse-n1", "LLC-load-misses", 0x37, false},
                                   {"neoverse-n1", "LLC-stores", unsupported, false},
                                   {"neoverse-n1", "NOP_SPEC", unsupported, false},
                                   {"xgene1", "stalled-cycles-frontend", 0x108, true},
                                   {"xgene1", "stalled-cycles-backend", 0x109, true},
                                   {"xgene1", "bus-cycles", unsupported, false},
                                   {"emag", "stalled-cycles-backend", 0x109, true},
                                   {"a64fx", "LLC-load-misses", 0x17, true},
                                   {"a64fx", "L1D_CACHE_REFILL_PRF", 0x49, false},
                                   {"ampere1", "STALL_BACKEND_TLB", 0xd20e, false},
                                   {"generic", "SW_INCR", 0, false}}) {
    const Mapping mapping = map_on(core_named(core), event);
    EXPECT_EQ(mapping.code, code) << core << ' ' << event;
    EXPECT_EQ(mapping.stand_in, stand_in) << core << ' ' << event;
  }
}

TEST(Map, ServesGenericEventsOnlyWithEventsThatTheCoreHas) {
  const Catalogue catalogue;
  for (const CoreType& core : catalogue.cores()) {
    const auto events = catalogue.events(core);
    for (const EventInfo& generic : generic_events()) {
      const Code code = map_on(core, generic.name).code;
      EXPECT_TRUE(!code || std::ranges::count(events, code, &EventInfo::code) == 1)
          << core.name << ' ' << generic.name;
    }
    EXPECT_TRUE(map_on(core, "cycles").code && map_on(core, "instructions").code) << core.name;
  }
}

TEST(Map, GivesEachCoreAndEachOfItsEventsOneNameAndNumber) {
  const Catalogue catalogue;
  for (const CoreType& core : catalogue.cores()) {
    EXPECT_EQ(catalogue.core_name(core.midr | 0x00100002), core.name);
    std::set<Code> codes;
    for (const EventInfo& event : catalogue.events(core)) {
      EXPECT_TRUE(codes.insert(event.code).second) << core.name << ' ' << event.name;
      EXPECT_FALSE(event.description.empty()) << event.name;
      const EventSpec spec{event.name, event.name, EventKind::named};
      const Mapping mapping = catalogue.map(spec, core);
      const bool is_refused = event.name == "CHAIN" || mapping.reason == Reason::erratum;
      EXPECT_EQ(mapping.code, is_refused ? unsupported : event.code)
          << core.name << ' ' << event.name;
    }
  }
}

TEST(Map, LetsPmceidOverruleTheTable) {
  CoreType core = core_named("neoverse-n1");
  core.advertised->at(0) &= ~(1ULL << 0x21 | 1ULL << 0x23);
  core.advertised->at(0) |= 1ULL << 0x06;
  EXPECT_EQ(map_on(core, "branches").code, 0x76);
  EXPECT_EQ(map_on(core, "stalled-cycles-frontend").reason, Reason::not_advertised);
  EXPECT_EQ(map_on(core, "BR_RETIRED").reason, Reason::not_advertised);
  EXPECT_EQ(map_on(core, "LD_RETIRED").code, 0x06);
}

TEST(Map, KeepsAHoleWhateverPmceidSays) {
  CoreType core = core_named("cortex-a5");
  core.advertised->at(0) = ~0ULL;
  EXPECT_EQ(map_on(core, "bus-cycles").reason, Reason::no_event);
}

TEST(Map, GivesAnUnknownCoreWhatItAdvertisesAndRawEvents) {
  const CoreType core = unknown_core({0x04, 0x08});
  EXPECT_EQ(map_on(core, "instructions").code, 0x08);
  EXPECT_EQ(map_on(core, "cycles").code, 0x11);
  EXPECT_EQ(map_on(core, "L1-dcache-loads").code, 0x04);
  EXPECT_EQ(map_on(core, "branches").code, unsupported);
  EXPECT_EQ(map_on(core, "L1D_CACHE_RD").code, unsupported);
  EXPECT_EQ(map_on(core, "r40").code, 0x40);
  EXPECT_EQ(map_on(core, "r3").reason, Reason::not_advertised);
  EXPECT_EQ(Catalogue{}.core_name(core.midr), "midr-0x610f0220");
}

TEST(Map, SaysWhyNot) {
  using Case = std::tuple<const char*, const char*, Reason>;
  for (const auto& [core, event, reason] :
       std::initializer_list<Case>{{"cortex-a15", "rfe", Reason::none},
                                   {"cortex-a15", "r100", Reason::too_wide},
                                   {"cortex-a53", "r3ff", Reason::none},
                                   {"cortex-a53", "r400", Reason::too_wide},
                                   {"neoverse-n1", "rffff", Reason::none},
                                   {"neoverse-n1", "r10000", Reason::too_wide},
                                   {"cortex-a53", "CHAIN", Reason::chain},
                                   {"cortex-a53", "r1e", Reason::chain},
                                   {"cortex-a5", "cycles:u", Reason::no_filter},
                                   {"cortex-a8", "cycles:k", Reason::no_filter},
                                   {"cortex-a9", "cycles:uk", Reason::none},
                                   {"ampere1", "stalled-cycles-frontend", Reason::erratum},
                                   {"ampere1a", "STALL_SLOT_FRONTEND", Reason::erratum},
                                   {"ampere1", "r6", Reason::erratum},
                                   {"ampere1", "stalled-cycles-backend", Reason::none},
                                   {"fujitsu-monaka", "LLC-load-misses", Reason::erratum},
                                   {"fujitsu-monaka", "r396", Reason::erratum},
                                   {"cortex-a7", "cycles:u", Reason::none}}) {
    EXPECT_EQ(map_on(core_named(core), event).reason, reason) << core << ' ' << event;
  }
  CoreType core = core_named("cortex-a53");
  core.thin = true;
  EXPECT_EQ(map_on(core, "stalled-cycles-backend").reason, Reason::thin_pmu);
  core.counters = 0;
  EXPECT_EQ(map_on(core, "instructions").reason, Reason::no_counters);
  EXPECT_EQ(map_on(core, "cycles").code, 0x11);
  core.pmu = PmuVersion::none;
  EXPECT_EQ(map_on(core, "cycles").reason, Reason::no_pmu);
}

TEST(Map, RefusesAGroupLargerThanTheCounters) {
  const auto mappings =
      Catalogue{}.map(parse_events("{cycles,r1,r2,r23},{r1,r2,r3},r4"), core_named("cortex-a5"));
  std::vector<Reason> reasons;
  std::ranges::transform(mappings, std::back_inserter(reasons), &Mapping::reason);
  constexpr Reason large = Reason::group_too_large;
  EXPECT_EQ(reasons, (std::vector{Reason::none, Reason::none, Reason::none, Reason::no_event, large,
                                  large, large, Reason::none}));
}

TEST(Map, FitsOneEventFewerBesideCyclesWhereTheCycleCounterIsShared) {
  const auto group = parse_events("{cycles,r1,r2,r3,r4,r5,r8}");
  EXPECT_EQ(Catalogue{}.map(group, core_named("neoverse-n1")).at(0).reason, Reason::none);
  EXPECT_EQ(Catalogue{}.map(group, core_named("neoverse-e1")).at(0).reason,
            Reason::group_too_large);
}

TEST(Map, CarriesANamedEventsNumberForEachCoreType) {
  const std::vector cores{core_named("cortex-a55"), core_named("cortex-x4"),
                          core_named("cortex-a72")};
  const auto request = detail::to_request(parse_events("STALL_FRONTEND_TLB:k").at(0), cores);
  EXPECT_EQ(request.flags, ARMPMU_EVENT_KERNEL);
  EXPECT_EQ(request.codes[0], 0xe2);
  EXPECT_EQ(request.codes[1], 0x815c);
  EXPECT_EQ(request.codes[2], ARMPMU_NO_CODE);
  // A core type that comes online later gets only what its PMCEID can confirm.
  EXPECT_EQ(request.codes[3], ARMPMU_NO_CODE);
  EXPECT_EQ(detail::to_request(parse_events("INST_SPEC").at(0), cores).codes[3], 0x1b);
}

TEST(Cores, AreFoundByNameAndRevision) {
  EXPECT_EQ(core_named("Cortex-A53").midr, 0x410fd030);
  EXPECT_EQ(core_named("neoverse-n2-r1p3").midr, 0x411fd493);
  EXPECT_EQ(Catalogue{}.core_name(0x500f0001), "xgene1");
  EXPECT_EQ(Catalogue{}.core_name(0x503f0002), "emag");
  EXPECT_EQ(Catalogue{}.core_name(0x431f0af1), "thunderx2t99");
  EXPECT_EQ(Catalogue{}.core_name(0x420f5160), "thunderx2t99");
  EXPECT_TRUE(has_text(error_of([] { return core_named("a53"); }), "did you mean 'cortex-a53'?"));
  EXPECT_TRUE(has_text(error_of([] { return core_named("neoverse-n2-r0p16"); }), "unknown core"));
}

}  // namespace
}  // namespace armpmu::test
