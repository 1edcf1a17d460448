// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "stat/average.hpp"

#include <algorithm>
#include <cmath>

#include "common/failure.hpp"

namespace armpmu::cli {
namespace {

Status worse_status(const Count& one, const Count& other) {
  if (!one.has_value() || !other.has_value()) {
    return std::max(one.status, other.status);
  }
  const bool scaled = one.scaled() || other.scaled();
  if (one.partial() || other.partial()) {
    return scaled ? Status::scaled_partial : Status::partial;
  }
  return scaled ? Status::scaled : Status::counted;
}

}  // namespace

void Series::add(double value) {
  const double step = value - mean_;
  mean_ += step / ++count_;
  squares_ += step * (value - mean_);
}

std::optional<Spread> Series::spread() const {
  if (count_ < 2) {
    return {};
  }
  const double deviation = std::sqrt(squares_ / (count_ - 1));
  return Spread{deviation, mean_ == 0 ? 0 : 100 * deviation / std::sqrt(count_) / std::abs(mean_)};
}

template <class Number>
std::optional<Spread> Average::fold(Number& mean, Number value) {
  series_.resize(std::max(series_.size(), cursor_ + 1));
  Series& series = series_[cursor_++];
  series.add(static_cast<double>(value));
  if (mean != value) {  // Equal counts keep all their 64 bits.
    mean =
        static_cast<Number>(std::is_integral_v<Number> ? std::round(series.mean()) : series.mean());
  }
  return series.spread();
}

void Average::fold_time(std::chrono::nanoseconds& mean, std::chrono::nanoseconds run) {
  auto ticks = mean.count();
  fold(ticks, run.count());
  mean = std::chrono::nanoseconds{ticks};
}

void Average::fold_event(EventFigure& mean, const EventFigure& run) {
  if (run.count.status > mean.count.status) {
    mean.reason = run.reason;
  }
  mean.count.status = worse_status(mean.count, run.count);
  mean.count.accuracy = std::max(mean.count.accuracy, run.count.accuracy);
  fold(mean.count.value, run.count.value);
  fold_time(mean.count.enabled, run.count.enabled);
  fold_time(mean.count.running, run.count.running);
  fold_time(mean.count.absent, run.count.absent);

  std::uint64_t value = mean.value.value_or(0);
  const std::optional<Spread> spread = fold(value, run.value.value_or(0));
  mean.value = mean.value && run.value ? std::optional{value} : std::nullopt;
  mean.spread = mean.value ? spread : std::nullopt;
}

void Average::fold_metric(MetricFigure& mean, const MetricFigure& run) {
  double value = mean.result.value.value_or(0);
  const std::optional<Spread> spread = fold(value, run.result.value.value_or(0));
  if (!run.result.value) {
    mean.result = run.result;
  } else if (mean.result.value) {
    mean.result.value = value;
    mean.result.scaled = mean.result.scaled || run.result.scaled;
    mean.result.accuracy = std::max(mean.result.accuracy, run.result.accuracy);
  }
  mean.spread = mean.result.value ? spread : std::nullopt;
}

void Average::fold_section(Section& mean, const Section& run) {
  for (std::size_t i = 0; i < mean.events.size(); ++i) {
    fold_event(mean.events[i], run.events.at(i));
  }
  for (std::size_t i = 0; i < mean.metrics.size(); ++i) {
    fold_metric(mean.metrics[i], run.metrics.at(i));
  }
}

void Average::fold_exit(Exit& mean, const Exit& run) {
  if (mean.status() == 0) {
    mean.code = run.code;
    mean.signal = run.signal;
  }
  if (mean.user_time && mean.system_time && run.user_time && run.system_time) {
    fold_time(*mean.user_time, *run.user_time);
    fold_time(*mean.system_time, *run.system_time);
  }
}

void Average::add(const Outcome& run) {
  if (!mean_) {
    mean_ = run;
    mean_->runs = 0;
  }
  Outcome& mean = *mean_;
  const auto same_scope = [](const Section& one, const Section& other) {
    return one.scope.labels() == other.scope.labels();
  };
  if (!std::equal(mean.tally.parts.begin(), mean.tally.parts.end(), run.tally.parts.begin(),
                  run.tally.parts.end(), same_scope)) {
    throw Failure{"a CPU came or went between runs, so they cannot be averaged; run it again"};
  }
  ++mean.runs;
  cursor_ = 0;
  auto elapsed = mean.tally.elapsed.count();
  mean.elapsed_spread = fold(elapsed, run.tally.elapsed.count());
  mean.tally.elapsed = std::chrono::nanoseconds{elapsed};
  fold_section(mean.tally.total, run.tally.total);
  for (std::size_t i = 0; i < run.tally.parts.size(); ++i) {
    fold_section(mean.tally.parts[i], run.tally.parts[i]);
  }
  if (mean.exit && run.exit) {
    fold_exit(*mean.exit, *run.exit);
  }
  for (const std::string& note : run.notes) {
    if (std::find(mean.notes.begin(), mean.notes.end(), note) == mean.notes.end()) {
      mean.notes.push_back(note);
    }
  }
}

}  // namespace armpmu::cli
