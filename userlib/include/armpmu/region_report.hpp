// SPDX-License-Identifier: GPL-2.0-only OR MIT
//
// What regions count, and what they have counted. All of it may be used while other threads are
// inside regions.
#pragma once

#include <armpmu/export.h>
#include <armpmu/count.hpp>
#include <armpmu/metrics.hpp>
#include <armpmu/system.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace armpmu {

/// What regions count. With nothing in it they are off, and hold no counters.
struct RegionSelection {
  std::string events{};                 ///< A list, as `stat -e` takes it.
  std::string metrics{};                ///< Metrics and bundles, as `stat -M` takes them.
  std::vector<std::string> formulas{};  ///< The user's own metrics, each "name=formula".
};

/// One event in one region.
struct RegionCount {
  Count total;  ///< Over all calls, less the cost of measuring.
  /// Per call, over the calls that were counted whole. The last two are within 1/32.
  std::optional<std::uint64_t> minimum, median, p99;
};

/// One region, in one thread or in all.
struct RegionRow {
  std::string name;
  int process = 0;  ///< 0 in a merged row.
  int thread = 0;   ///< 0 in a merged row, and for ended threads that were folded together.
  std::string thread_name;
  std::uint64_t calls = 0;
  std::uint64_t items = 0;
  std::vector<RegionCount> counts;   ///< For each of `RegionReport::events`.
  std::vector<MetricValue> metrics;  ///< For each of `RegionReport::metrics`.
};

/// Which rows a table or CSV shows.
enum class RegionRows : bool { merged, by_thread };

/// All that regions have counted since the last reset.
struct ARMPMU_API RegionReport {
  /// One of the events that were counted.
  struct Event {
    std::string label;
    std::string unit;       ///< "ns" for a clock, else empty.
    std::string accuracy;   ///< The name of its counts' `Accuracy`, unless they are scaled.
    bool stand_in = false;  ///< A speculative or core-specific event serves.
  };

  Source source = Source::hardware;
  std::vector<CoreType> cores;
  std::string configuration;  ///< Of a core model, for `armpmu compare`. The caller may set it.
  std::string failure;        ///< Why some or all threads were not counted; else empty.
  std::optional<int> exit_status;  ///< Of the program, for `armpmu compare`. The caller may set it.
  std::vector<std::string> notes;  ///< Likewise; only JSON has these two.
  std::vector<Event> events;
  std::vector<Metric> metrics;
  std::vector<RegionRow> regions;  ///< Merged over threads, in order of name.
  std::vector<RegionRow> threads;  ///< For each thread and region.

  /// For people.
  [[nodiscard]] std::string table(RegionRows rows = RegionRows::merged) const;
  /// A header, then a line for each region and event or metric.
  [[nodiscard]] std::string csv(RegionRows rows = RegionRows::merged,
                                std::string_view separator = ",") const;
  /// One document with a format version. It always has the merged rows.
  [[nodiscard]] std::string json(RegionRows rows = RegionRows::merged) const;
};

/// Chooses what regions count, and resets them. Throws `Error` for a bad name, and then changes
/// nothing. A choice made from outside, by `armpmu stat --regions` or the environment, overrules
/// it.
ARMPMU_API void select_regions(const RegionSelection& selection);
/// Forgets all that regions have counted. Calls in progress are left out.
ARMPMU_API void reset_regions();
/// The calls that have ended so far, in every thread of this process.
[[nodiscard]] ARMPMU_API RegionReport report_regions();

/// Gathers the regions of other programs: this is `armpmu stat --regions`.
class ARMPMU_API RegionCollector {
 public:
  /// Makes a temporary directory for their results. An empty `selection` means the default one.
  /// Throws `Error` if it cannot be counted on the current back end.
  explicit RegionCollector(const RegionSelection& selection);
  RegionCollector(const RegionCollector&) = delete;
  RegionCollector& operator=(const RegionCollector&) = delete;
  /// Removes the directory.
  ~RegionCollector();

  /// The names and values of the environment variables that the programs need.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> environment() const;
  /// The regions of all that have called exit() or returned from main. If there are none,
  /// `failure` says so.
  [[nodiscard]] RegionReport collect() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace armpmu
