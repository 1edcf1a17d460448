// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "compare/comparison.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include <fmt/ranges.h>
#include <armpmu/text.hpp>

#include "common/failure.hpp"
#include "common/workload.hpp"

namespace armpmu::cli {
namespace {

struct FigurePair {
  const SavedFigure* before = nullptr;
  const SavedFigure* after = nullptr;

  [[nodiscard]] const SavedFigure& either() const { return before != nullptr ? *before : *after; }
};

void require_same(std::string_view what, std::string_view before, std::string_view after) {
  if (before != after) {
    throw Failure{
        fmt::format("the results differ in their {}: '{}' against '{}'; measure both the same way",
                    what, text::printable(before), text::printable(after))};
  }
}

// In the old result's order, then the new one's. A name that occurs twice is paired in order.
std::vector<FigurePair> pair_figures(const SavedResult& before, const SavedResult& after) {
  const auto key_of = [](const SavedFigure& figure) {
    std::string name = figure.name;
    std::transform(name.begin(), name.end(), name.begin(),
                   [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    return std::tuple{figure.region, figure.is_metric, name};
  };
  std::vector<FigurePair> pairs;
  std::multimap<std::tuple<std::string, bool, std::string>, std::size_t> unpaired;
  for (const SavedFigure& figure : before.figures) {
    unpaired.emplace(key_of(figure), pairs.size());
    pairs.push_back({.before = &figure});
  }
  for (const SavedFigure& figure : after.figures) {
    const auto key = key_of(figure);
    if (const auto found = unpaired.lower_bound(key);
        found != unpaired.end() && found->first == key) {
      pairs[found->second].after = &figure;
      unpaired.erase(found);
    } else {
      pairs.push_back({.after = &figure});
    }
  }
  return pairs;
}

// Student's t at 95%, one-sided.
double t_quantile(double degrees) {
  constexpr std::array<double, 9> few{6.314, 2.920, 2.353, 2.132, 2.015,
                                      1.943, 1.895, 1.860, 1.833};
  if (degrees >= few.size() + 1) {
    return 1.645 + 1.524 / degrees + 1.42 / (degrees * degrees);
  }
  // Equal spreads give a whole number, less a rounding error.
  return few.at(std::clamp<std::size_t>(static_cast<std::size_t>(degrees + 1e-9), 1, few.size()) -
                1);
}

// By Welch's test: how far the difference of the two means may be off.
double margin_of(const FigurePair& pair, double runs_before, double runs_after) {
  const auto variance_of = [](const SavedFigure& figure, double runs) {
    return runs > 1 ? figure.deviation * figure.deviation / runs : 0;
  };
  const double before = variance_of(*pair.before, runs_before);
  const double variance = before + variance_of(*pair.after, runs_after);
  if (variance == 0) {
    return 0;
  }
  const double share = before / variance;
  const double degrees = 1 / (share * share / std::max(runs_before - 1, 1.0) +
                              (1 - share) * (1 - share) / std::max(runs_after - 1, 1.0));
  return t_quantile(degrees) * std::sqrt(variance);
}

// Regions are compared by the item or by the call, so that doing more of them is no regression.
void set_values(const FigurePair& pair, ComparedFigure& row) {
  const auto both_have = [&](double SavedFigure::*amount) {
    return !pair.either().is_metric && (pair.before == nullptr || pair.before->*amount > 0) &&
           (pair.after == nullptr || pair.after->*amount > 0);
  };
  const bool by_item = both_have(&SavedFigure::items);
  row.basis = by_item ? "item" : both_have(&SavedFigure::calls) ? "call" : "";
  const auto value_of = [&](const SavedFigure* figure) -> ComparedValue {
    if (figure == nullptr || !figure->value) {
      return figure == nullptr ? ComparedValue{} : ComparedValue{{}, figure->status};
    }
    if (!figure->region.empty() && figure->calls == 0) {
      return {{}, "never entered"};
    }
    const double divisor = row.basis.empty() ? 1 : by_item ? figure->items : figure->calls;
    return {*figure->value / divisor, figure->status};
  };
  row.before = value_of(pair.before);
  row.after = value_of(pair.after);
}

Judgement judge_change(double change, double noise, double limit) {
  constexpr double rounding = 1e-9;  // exactly the limit passes
  const double worsening = std::signbit(limit) ? -change : change;
  const double allowed = std::abs(limit) + rounding;
  if (worsening > allowed) {
    return worsening - noise > allowed ? Judgement::regressed : Judgement::noise;
  }
  return -worsening - noise > allowed ? Judgement::improved : Judgement::passed;
}

// A figure must keep all of its limits. The first says whether it has improved.
Judgement judge_limits(const ComparedFigure& row, double change) {
  Judgement all = Judgement::unjudged;
  for (const double limit : row.limits) {
    const Judgement one = judge_change(change, row.noise, limit);
    if (all == Judgement::unjudged || one >= Judgement::noise) {
      all = std::max(all, one);
    }
  }
  return all;
}

ComparedFigure compare_figure(const FigurePair& pair, std::span<const Threshold> thresholds,
                              double runs_before, double runs_after) {
  const Limits limits = limits_for(pair.either().name, pair.either().is_metric, thresholds);
  ComparedFigure row{
      .region = pair.either().region, .name = pair.either().name, .limits = limits.percents};
  set_values(pair, row);
  if (!row.before.value || !row.after.value) {
    const bool is_new_region = pair.before == nullptr && !row.region.empty() && row.after.value;
    const bool is_lost = row.before.value && !pair.either().is_metric && !limits.is_waived;
    row.judgement =
        is_lost || (limits.is_named && !is_new_region) ? Judgement::missing : Judgement::unjudged;
    return row;
  }
  const double difference = *row.after.value - *row.before.value;
  const double margin = margin_of(pair, runs_before, runs_after);
  const double base = std::abs(*row.before.value);
  constexpr double endless = std::numeric_limits<double>::infinity();
  row.change = base > 0          ? difference * 100 / base
               : difference == 0 ? 0
                                 : std::copysign(endless, difference);
  row.noise = base > 0 ? margin * 100 / base : 0;
  if (!row.limits.empty()) {
    const bool is_drowned = base == 0 && difference != 0 && std::abs(difference) <= margin;
    row.judgement = is_drowned ? Judgement::noise : judge_limits(row, *row.change);
  }
  return row;
}

std::vector<std::string> failures_of(std::span<const ComparedFigure> rows,
                                     const SavedResult& before, const SavedResult& after) {
  std::vector<std::string> failures;
  const auto report = [&](Judgement judgement, std::string_view verb) {
    const auto count = std::count_if(rows.begin(), rows.end(), [&](const ComparedFigure& row) {
      return row.judgement == judgement;
    });
    if (count != 0) {
      failures.push_back(fmt::format("{} figure{} {}", count, count == 1 ? "" : "s", verb));
    }
  };
  report(Judgement::regressed, "regressed");
  report(Judgement::missing, "went missing");
  // A program that stops early does less work, which is no improvement.
  if (before.exit_status && after.exit_status && before.exit_status != after.exit_status) {
    failures.push_back(fmt::format("the command's exit status went from {} to {}",
                                   *before.exit_status, *after.exit_status));
  } else if (after.exit_status > Exit::killed_base) {
    failures.push_back(
        fmt::format("signal {} cut the command short", *after.exit_status - Exit::killed_base));
  } else if (const double status = after.exit_status.value_or(before.exit_status.value_or(0));
             status != 0) {
    failures.push_back(fmt::format("the command exited with {:.0f}", status));
  }
  if (before.is_incomplete || after.is_incomplete) {
    failures.emplace_back("some regions were not counted");
  }
  if (std::none_of(rows.begin(), rows.end(),
                   [](const ComparedFigure& row) { return row.change; })) {
    failures.emplace_back("no figure has a number in both results");
  }
  return failures;
}

// Two builds of one program lie in different directories.
bool is_same_command(std::vector<std::string> before, std::vector<std::string> after) {
  if (before.empty() || after.empty()) {
    return true;
  }
  for (std::string* program : {before.data(), after.data()}) {
    program->erase(0, program->rfind('/') + 1);
  }
  return before == after;
}

}  // namespace

Comparison compare_results(const SavedResult& before, const SavedResult& after,
                           std::span<const Threshold> thresholds) {
  const auto kind_of = [](const SavedResult& result) {
    return result.has_regions ? "regions" : "stat";
  };
  require_same("kind", kind_of(before), kind_of(after));
  require_same("source", before.source, after.source);
  require_same("cores", before.cores, after.cores);
  require_same("configuration", before.configuration, after.configuration);
  require_same("options", before.options, after.options);

  const std::vector<FigurePair> pairs = pair_figures(before, after);
  for (const Threshold& threshold : thresholds) {
    const auto is_named = [&](const FigurePair& pair) {
      return threshold.names(pair.either().name);
    };
    if (!threshold.name.empty() && std::none_of(pairs.begin(), pairs.end(), is_named)) {
      throw Failure{
          fmt::format("--fail-above names {}, which is in neither result; spell it as they do",
                      text::quoted(threshold.name))};
    }
  }
  Comparison comparison;
  for (const FigurePair& pair : pairs) {
    comparison.figures.push_back(compare_figure(pair, thresholds, before.runs, after.runs));
  }
  comparison.notes = after.notes;
  for (const std::string& note : before.notes) {
    if (std::find(after.notes.begin(), after.notes.end(), note) == after.notes.end()) {
      comparison.notes.push_back("in the old result, " + note);
    }
  }
  if (!is_same_command(before.command, after.command)) {
    comparison.notes.push_back(fmt::format(
        "the commands differ, so the results may not be of the same job: '{}' against '{}'",
        fmt::join(before.command, " "), fmt::join(after.command, " ")));
  }
  comparison.failures = failures_of(comparison.figures, before, after);
  return comparison;
}

}  // namespace armpmu::cli
