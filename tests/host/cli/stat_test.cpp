// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <cstdlib>

#include <nlohmann/json.hpp>

#include "fixture.hpp"

namespace armpmu::cli::testing {
namespace {

class Stat : public CommandTest {
 protected:
  nlohmann::json json(const std::string& options) {
    return nlohmann::json::parse(armpmu("stat --json " + options));
  }

  // 1,000 instructions on the little core and 3,000 on the big one, with the A76's own event.
  void migrate_between_core_types() {
    boot({.cpus = {{"cortex-a53"}, {"cortex-a76"}}});
    scene().program = [](sim::Machine& machine, sim::Thread thread) {
      machine.run(thread, {{"instructions", 1000}, {"cycles", 2000}});
      machine.migrate(thread, 1);
      machine.run(thread, {{"instructions", 3000}, {"cycles", 1000}, {"L2D_TLB", 70}});
    };
  }

  // An instruction every nanosecond, in the background.
  static void run_steadily_for(sim::Duration time) {
    scene().lasts = time;
    scene().program = [time](sim::Machine& machine, sim::Thread thread) {
      machine.start(thread, sim::Work{{"instructions", static_cast<std::uint64_t>(time.count())}});
    };
  }
};

TEST_F(Stat, PrintsATable) {
  program_does({{"cycles", 2'000'000},
                {"instructions", 3'000'000},
                {"branches", 1000},
                {"branch-misses", 25}});
  EXPECT_EQ(armpmu("stat -e task-clock,cycles,instructions,branches,branch-misses program -x"), R"(
 Counts for 'program -x' on simulated cortex-a53:

               2.00  msec  task-clock     #    1.00 CPUs utilized
          2,000,000        cycles         #    1.00 GHz
          3,000,000        instructions   #    1.50 insn per cycle
              1,000        branches       #  500.00 K/sec
                 25        branch-misses  #    2.50% of all branches

        0.002000000  seconds time elapsed

)");
}

TEST_F(Stat, PrintsPerfsColumns) {
  program_does({{"cycles", 2000}, {"instructions", 500}});
  EXPECT_EQ(
      lines("stat -x, -e cycles -e instructions program"),
      (Lines{"2000,,cycles,2000,100.00,,,", "500,,instructions,2000,100.00,0.25,insn per cycle,"}));
}

TEST_F(Stat, MakesNoRatioAcrossModes) {
  program_does({{"cycles", 2000}, {"instructions", 500}});
  EXPECT_EQ(column(6, "stat -x, -e cycles,instructions:u program"), (Lines{"", ""}));
}

TEST_F(Stat, DetailAddsCachesToTheDefaults) {
  EXPECT_EQ(lines("stat -x, program").size(), 10);
  EXPECT_EQ(column(2, "stat -x, -d program").at(10), "L1-dcache-loads");
  EXPECT_EQ(column(2, "stat -x, -ddd program").size(), 22);
}

TEST_F(Stat, GivesOneTotalOverCoreTypes) {
  migrate_between_core_types();
  EXPECT_EQ(column(0, "stat -x, -e instructions program"), Lines{"4000"});
}

TEST_F(Stat, GivesThePartsOnRequest) {
  migrate_between_core_types();
  const nlohmann::json result = json("--per-core-type -M ipc program");
  EXPECT_EQ(result["parts"][0]["core"], "cortex-a53");
  EXPECT_EQ(result["parts"][0]["metrics"][0]["value"], 0.5);
  EXPECT_EQ(result["parts"][1]["core"], "cortex-a76");
  EXPECT_EQ(result["parts"][1]["metrics"][0]["value"], 3.0);
  EXPECT_DOUBLE_EQ(result["metrics"][0]["value"], 4.0 / 3);
}

TEST_F(Stat, SaysPartialInEveryFormat) {
  migrate_between_core_types();
  EXPECT_TRUE(contains(armpmu("stat -e task-clock,L2D_TLB program"), "(partial: "));
  const Lines row = split(lines("stat -x, -e task-clock,L2D_TLB program").at(1), ',');
  EXPECT_EQ(row.at(0), "70");
  EXPECT_EQ(row.at(5), "") << "no rate from a partial count";
  EXPECT_TRUE(contains(row.at(7), "partial"));
  EXPECT_EQ(json("-e L2D_TLB program")["counts"][0]["status"], "partial");
}

TEST_F(Stat, LabelsAStandIn) {
  boot({.cpus = {{"cortex-a72"}}});
  program_does({{"branches", 10}});
  EXPECT_TRUE(contains(armpmu("stat -e branches program"), "(stand-in)"));
  EXPECT_EQ(json("-e branches program")["counts"][0]["stand_in"], true);
}

TEST_F(Stat, NeverGivesZeroForWhatItCouldNotCount) {
  scene().accuracy = [](std::uint32_t code) {
    return code == 0x03 ? std::nullopt : std::optional{Accuracy::estimated};
  };
  program_does({{"cycles", 100}});
  const std::string options = "-e r3,node-prefetches,cycles --metric m=r3/cycles program";
  EXPECT_EQ(column(0, "stat -x, " + options),
            (Lines{"<not counted>", "<not supported>", "100", "<not available>"}));
  const nlohmann::json result = json(options);
  for (const nlohmann::json& missing :
       {result["counts"][0], result["counts"][1], result["metrics"][0]}) {
    EXPECT_TRUE(missing["value"].is_null());
    EXPECT_TRUE(missing["reason"].is_string());
  }
  EXPECT_EQ(result["counts"][2]["accuracy"], "estimated");
}

TEST_F(Stat, ShowsASmallMetricAsMoreThanZero) {
  program_does({{"cycles", 1'000'000}, {"instructions", 12}});
  EXPECT_EQ(column(0, "stat -x, -M ipc program").back(), "0.000012");
}

TEST_F(Stat, ScalesWhatWasMultiplexed) {
  boot({.cpus = {{.counters = 1}}});
  run_steadily_for(800ms);
  const nlohmann::json count = json("-e instructions,r3 program")["counts"][0];
  EXPECT_EQ(count["status"], "scaled");
  EXPECT_NEAR(count["value"], 8e8, 8e6);
  EXPECT_NEAR(count["raw"], 4e8, 2e7);
}

TEST_F(Stat, RepeatsAndGivesTheSpread) {
  std::uint64_t amount = 0;
  scene().program = [&](sim::Machine& machine, sim::Thread thread) {
    machine.run(thread, {{"instructions", amount += 100}});
  };
  const nlohmann::json result = json("-r 3 -e instructions program");
  EXPECT_EQ(result["runs"], 3);
  EXPECT_EQ(result["counts"][0]["value"], 200);
  EXPECT_EQ(result["counts"][0]["stddev"], 100.0);
  // 400, 500 and 600: 100 / sqrt(3) / 500.
  EXPECT_EQ(column(3, "stat -x, -r 3 -e instructions program"), Lines{"11.55%"});
}

TEST_F(Stat, ARunWithoutANumberLeavesNoMean) {
  boot({.cpus = {{"cortex-a53"}, {"cortex-a76"}}});
  unsigned cpu = 2;
  scene().program = [&](sim::Machine& machine, sim::Thread thread) {
    machine.migrate(thread, --cpu);
    machine.run(thread, {{"instructions", 100}});
  };
  EXPECT_TRUE(json("-r 2 -e L2D_TLB program")["counts"][0]["value"].is_null());
}

TEST_F(Stat, ExitsAsTheFirstRunThatFailed) {
  std::vector codes{0, 4, 3, 0};
  scene().program = [&](sim::Machine&, sim::Thread) {
    scene().exit_code = codes.back();
    codes.pop_back();
  };
  armpmu("stat -r 4 program");
  EXPECT_EQ(status(), 3);
}

TEST_F(Stat, PrintsIntervals) {
  run_steadily_for(250ms);
  EXPECT_EQ(column(1, "stat -x, -I 100 -e instructions program"),
            (Lines{"100000000", "100000000", "50000000"}));
  EXPECT_EQ(column(0, "stat -x, -I 100 --interval-count 2 -e instructions program"),
            (Lines{"0.100000000", "0.200000000"}));
  const nlohmann::json result = json("-I 100 -e instructions program");
  EXPECT_EQ(result["intervals"].size(), 3);
  EXPECT_EQ(result["counts"][0]["value"], 250'000'000);
}

TEST_F(Stat, CountsBetweenTheDelayAndTheTimeout) {
  run_steadily_for(1s);
  EXPECT_EQ(column(0, "stat -x, -D 800 -e instructions program"), Lines{"200000000"});
  EXPECT_EQ(column(0, "stat -x, -D 100 --timeout 300 -e instructions program"), Lines{"300000000"});
  EXPECT_EQ(status(), 143);
}

TEST_F(Stat, CountsEachCpuExactly) {
  boot({.cpus = {{}, {}, {}}});
  scene().program = [](sim::Machine& machine, sim::Thread thread) {
    machine.run(thread, {{"instructions", 5}});
    machine.run(machine.fork(machine.current(), {.cpu = 2}), {{"instructions", 7}});
  };
  EXPECT_EQ(column(1, "stat -x, -a -A -e instructions program"), (Lines{"5", "0", "7"}));
  EXPECT_EQ(column(0, "stat -x, -C 1-2 -e instructions program"), Lines{"7"});
}

TEST_F(Stat, KeepsAThreadsNameText) {
  const std::string name = "=A1,\"\x1b[2J";
  scene().program = [&](sim::Machine& machine, sim::Thread thread) {
    machine.rename(thread, name);
    machine.run(thread, {{"instructions", 5}});
  };
  EXPECT_TRUE(
      armpmu("stat -x, --per-thread -e instructions program").starts_with(R"("'=A1,""\x1b[2J-)"));
  EXPECT_FALSE(contains(armpmu("stat --per-thread -e instructions program \x1b[2J"), "\x1b"));
  EXPECT_EQ(json("--per-thread -e instructions program")["parts"][0]["name"], name);
}

// A later release may add keys, but must keep each of these, with its value.
TEST_F(Stat, StillWritesVersion1) {
  migrate_between_core_types();
  const nlohmann::json now =
      json("--per-core-type -e instructions,node-loads -M ipc program").flatten();
  const char* const source = std::getenv("ARMPMU_SOURCE");
  ASSERT_NE(source, nullptr);
  const nlohmann::json stored =
      nlohmann::json::parse(contents(std::string{source} + "/tests/host/cli/data/stat-v1.json"))
          .flatten();
  for (const auto& [path, value] : stored.items()) {
    const nlohmann::json found = now.value(path, nlohmann::json{"missing"});
    const bool reworded = path.ends_with("/reason") && value.is_string() && found.is_string();
    EXPECT_TRUE(found == value || reworded) << path << " is now " << found;
  }
}

TEST_F(Stat, RefusesOptionsThatDoNotGoTogether) {
  for (const char* const options :
       {"-x, --json p", "-A p", "-a --per-thread p", "-a -p 1", "-r 2 -I 10 p", "-r 2",
        "--summary p", "--append p", "--regions -a p", "-C 3-1 p", "-r -1 p", "-I 1.5 p"}) {
    const Lines message = lines(std::string{"stat "} + options);
    EXPECT_EQ(status(), 125) << options;
    EXPECT_EQ(message.size(), 1) << options;
  }
}

}  // namespace
}  // namespace armpmu::cli::testing
