// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <armpmu/export.h>
#include <armpmu/count.hpp>
#include <armpmu/events.hpp>
#include <armpmu/system.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace armpmu {
class Reading;
namespace detail {
struct MetricPlan;
}

/// A figure that is worked out from counts.
struct Metric {
  std::string name;
  std::string formula;      ///< For the first core type, where it differs between them.
  std::string unit;         ///< "%", "per cycle" and the like. Empty for a user's own.
  std::string description;  ///< One line.
};

/// Metrics and events that one name asks for together: one of VPP's bundles, or a top-down group.
struct Bundle {
  std::string name;
  std::string description;           ///< One line.
  std::vector<std::string> events;   ///< Counted for their own sake, beside those of the metrics.
  std::vector<std::string> metrics;  ///< By name.
};

/// The built-in metrics, with their formulas for `core`.
[[nodiscard]] ARMPMU_API std::vector<Metric> known_metrics(const CoreType& core);
/// The built-in bundles, with their members for `core`.
[[nodiscard]] ARMPMU_API std::vector<Bundle> known_bundles(const CoreType& core);

/// A metric's value, or the reason why there is none.
struct MetricValue {
  std::optional<double> value;  ///< Always finite.
  std::string reason;           ///< Without a value: "L3D_CACHE is not supported", "OP_SPEC is 0".
  bool scaled = false;          ///< It rests on counts that were multiplexed.
  bool stand_in = false;        ///< It rests on an event that stands in for another.
  Accuracy accuracy = Accuracy::measured;  ///< The worst of its counts'.
};

/// What a reading covers.
struct MetricScope {
  std::optional<std::size_t> core_type{};  ///< The one core type that its counts are from.
  std::optional<std::uint64_t> calls{};    ///< A region's calls: `calls` in a formula.
  std::optional<std::uint64_t> items{};    ///< A region's items: `items` in a formula.
};

/// Which metrics are wanted.
struct MetricRequest {
  /// Names of metrics and bundles, as `stat -M` takes them: each may be a list with commas.
  std::vector<std::string> names{};
  /// The user's own, as `--metric` takes them: "name=formula". A formula has numbers, events,
  /// earlier metrics, `slots`, `calls`, `items`, + - * / and brackets.
  std::vector<std::string> formulas{};
  /// Whether there will be calls and items. If not, bundles leave out the metrics that need them.
  bool regions = false;
};

/// Metrics for one machine, and the events that they need. Immutable, and cheap to copy.
///
///     armpmu::Metrics metrics{"ipc,cache-data"};
///     armpmu::Counters counters{metrics.events()};
///     ...
///     auto values = metrics.evaluate(counters.read() - before);
class ARMPMU_API Metrics {
 public:
  /// The metrics and bundles of a list with commas, for the machine behind the current back end.
  explicit Metrics(std::string_view names);
  /// For a machine with these core types. Throws `Error` for an unknown name or a bad formula; a
  /// metric that these cores cannot give is no error, and gets a reason in place of a value.
  Metrics(const MetricRequest& request, std::span<const CoreType> core_types);

  /// The metrics, in the order in which they were asked for, each once.
  [[nodiscard]] const std::vector<Metric>& list() const noexcept;
  /// The events to count. Those of one metric share a group, if the counters can hold them, so an
  /// event may appear more than once. Other events may stand before and after these in a set.
  [[nodiscard]] const std::vector<EventSpec>& events() const noexcept;
  /// The indexes in `events()` that the metric with this index in `list()` reads.
  [[nodiscard]] std::vector<std::size_t> inputs(std::size_t metric) const;

  /// A value for each of `list()`, from a count for each of `events()`.
  [[nodiscard]] std::vector<MetricValue> evaluate(std::span<const Count> counts,
                                                  const MetricScope& scope = {}) const;
  /// The same, from a reading in which `events()` begin at index `first`.
  [[nodiscard]] std::vector<MetricValue> evaluate(const Reading& reading, std::size_t first = 0,
                                                  const MetricScope& scope = {}) const;

  /// After top-down stage 1, one line on what to look at next. Empty without its `values`.
  [[nodiscard]] std::string hint(std::span<const MetricValue> values) const;

 private:
  std::shared_ptr<const detail::MetricPlan> plan_;
};

}  // namespace armpmu
