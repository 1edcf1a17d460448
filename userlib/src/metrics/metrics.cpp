// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <armpmu/metrics.hpp>

#include <armpmu/error.hpp>
#include <armpmu/reading.hpp>

#include <algorithm>
#include <set>

#include "metrics/definitions.hpp"
#include "metrics/plan.hpp"

namespace armpmu {
namespace {

using detail::PlannedFormula;

/// A count from a core type without the metric's events is partial, and says so itself. Those of
/// the other types can be added up only under one formula.
MetricValue evaluate_on_types(std::span<const PlannedFormula> formulas,
                              std::span<const Count> counts, const MetricScope& scope) {
  const auto countable = std::ranges::find(formulas, true, &PlannedFormula::countable);
  const PlannedFormula& chosen = countable == formulas.end() ? formulas.front() : *countable;
  MetricValue result = detail::evaluate_formula(chosen.steps, counts, scope);
  for (const PlannedFormula& formula : formulas) {
    if (formula.countable && formula.steps != chosen.steps) {
      return {.reason = "its formula differs between core types; use --per-core-type"};
    }
    result.stand_in = result.stand_in || (result.value && formula.countable && formula.stand_in);
  }
  return result;
}

}  // namespace

Metrics::Metrics(std::string_view names)
    : Metrics{MetricRequest{.names = {std::string{names}}}, query_system().core_types} {}

Metrics::Metrics(const MetricRequest& request, std::span<const CoreType> core_types)
    : plan_{std::make_shared<const detail::MetricPlan>(detail::plan_metrics(request, core_types))} {
}

const std::vector<Metric>& Metrics::list() const noexcept {
  return plan_->metrics;
}

const std::vector<EventSpec>& Metrics::events() const noexcept {
  return plan_->events;
}

std::vector<std::size_t> Metrics::inputs(std::size_t metric) const {
  if (metric >= list().size()) {
    throw Error{std::errc::invalid_argument, "there is no metric " + std::to_string(metric),
                "pass an index into Metrics::list()"};
  }
  std::set<std::size_t> inputs;
  for (const PlannedFormula& formula : plan_->formulas[metric]) {
    for (const detail::FormulaStep& step : formula.steps) {
      if (step.operation == detail::Operation::event) {
        inputs.insert(step.input);
      }
    }
  }
  return {inputs.begin(), inputs.end()};
}

std::vector<MetricValue> Metrics::evaluate(std::span<const Count> counts,
                                           const MetricScope& scope) const {
  if (counts.size() != events().size()) {
    throw Error{std::errc::invalid_argument,
                std::to_string(counts.size()) + " counts were given for " +
                    std::to_string(events().size()) + " events",
                "pass one for each of Metrics::events()"};
  }
  if (scope.core_type >= plan_->core_types.size()) {
    throw Error{std::errc::invalid_argument, "the metrics were not made for that core type",
                "make them again from the machine's core types"};
  }
  std::vector<MetricValue> values;
  for (std::span<const PlannedFormula> formulas : plan_->formulas) {
    values.push_back(evaluate_on_types(
        scope.core_type ? formulas.subspan(*scope.core_type, 1) : formulas, counts, scope));
    for (const std::size_t input : inputs(values.size() - 1)) {
      values.back().accuracy = std::max(values.back().accuracy, counts[input].accuracy);
    }
  }
  return values;
}

std::vector<MetricValue> Metrics::evaluate(const Reading& reading, std::size_t first,
                                           const MetricScope& scope) const {
  std::vector<Count> counts;
  for (std::size_t index = 0; index < events().size(); ++index) {
    counts.push_back(reading.count(first + index));
  }
  return evaluate(counts, scope);
}

std::string Metrics::hint(std::span<const MetricValue> values) const {
  return detail::topdown_hint(list(), values, plan_->core_types);
}

}  // namespace armpmu
