// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "stat/result.hpp"

#include <cmath>

#include <fmt/core.h>
#include <armpmu/text.hpp>

namespace armpmu::cli {
namespace {

std::string joined_remarks(std::string first, bool stand_in, Accuracy accuracy) {
  const auto add = [&first](std::string_view more) {
    first.append(first.empty() ? "" : "; ").append(more);
  };
  if (stand_in) {
    add("stand-in");
  }
  if (accuracy != Accuracy::measured) {
    add(to_string(accuracy));
  }
  return first;
}

}  // namespace

std::vector<std::string> Scope::labels() const {
  std::vector<std::string> texts;
  if (cpu) {
    texts.push_back(fmt::format("CPU{}", *cpu));
  }
  if (thread) {
    texts.push_back(fmt::format("{}-{}", thread->name, thread->id));
  }
  if (!core.empty()) {
    texts.push_back(core);
  }
  return texts;
}

std::string remark(const EventFigure& figure) {
  if (!figure.value) {
    return figure.reason;
  }
  std::string status;
  if (figure.count.scaled()) {
    status = fmt::format("scaled from {:.2f}% of the time", 100 * figure.count.share());
  }
  if (figure.count.partial()) {
    status += fmt::format("{}partial: {}", status.empty() ? "" : "; ", figure.reason);
  }
  return joined_remarks(status, figure.stand_in, figure.count.accuracy);
}

std::string remark(const MetricFigure& figure) {
  const MetricValue& result = figure.result;
  return result.value ? joined_remarks(result.scaled ? "from scaled counts" : "", result.stand_in,
                                       result.accuracy)
                      : result.reason;
}

std::string decimal_text(double value) {
  constexpr double smallest_plain = 0.1;
  if (value == 0 || std::abs(value) >= smallest_plain) {
    return fmt::format("{:.2f}", value);
  }
  return fmt::format("{:.{}f}", value,
                     1 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
}

std::string seconds_text(std::chrono::nanoseconds time) {
  return fmt::format("{}.{:09}", time.count() / std::nano::den, time.count() % std::nano::den);
}

std::string value_text(const EventFigure& figure, bool with_commas) {
  if (!figure.value) {
    return fmt::format("<{}>", to_string(figure.count.status));
  }
  if (figure.is_time) {
    constexpr double nanoseconds_in_millisecond = 1e6;
    return decimal_text(static_cast<double>(*figure.value) / nanoseconds_in_millisecond);
  }
  return with_commas ? text::grouped(*figure.value) : std::to_string(*figure.value);
}

std::string value_text(const MetricFigure& figure) {
  return figure.result.value ? decimal_text(*figure.result.value) : "<not available>";
}

}  // namespace armpmu::cli
