// SPDX-License-Identifier: GPL-2.0-only OR MIT
// What stat has to say, apart from how it is printed.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <armpmu/count.hpp>
#include <armpmu/metrics.hpp>

#include "common/platform.hpp"

namespace armpmu::cli {

/// How a value varied over several runs.
struct Spread {
  double deviation = 0;      ///< The sample standard deviation of the runs.
  double error_percent = 0;  ///< The standard error of their mean, relative to it: perf's "+-".
};

/// perf's comment beside a count, such as 1.5 "insn per cycle".
struct Derived {
  double value = 0;
  std::string unit;
};

struct EventFigure {
  std::string event;
  bool is_time = false;  ///< It counts nanoseconds.
  bool stand_in = false;
  Count count;
  std::optional<std::uint64_t> value;  ///< Scaled, and the mean of the runs.
  std::string reason;                  ///< Why it is not whole.
  std::optional<Spread> spread;
  std::optional<Derived> derived;
};

struct MetricFigure {
  std::string name;
  std::string unit;
  MetricValue result;
  std::optional<Spread> spread;
};

/// The part of the counts that a section covers; all of them if nothing is set.
struct Scope {
  struct Thread {
    int id = 0;
    int process = 0;
    std::string name;
  };

  std::optional<unsigned> cpu;
  std::optional<Thread> thread;
  std::optional<std::size_t> core_type;
  std::string core;  ///< Set where the counts are split by core type.

  /// "CPU0", "gzip-123", "cortex-a55": the leading columns of a row.
  [[nodiscard]] std::vector<std::string> labels() const;
};

struct Section {
  Scope scope;
  std::vector<EventFigure> events;
  std::vector<MetricFigure> metrics;
  std::string hint;  ///< What to look at next.
};

/// The counts of one stretch of time.
struct Tally {
  std::chrono::nanoseconds elapsed{};
  Section total;
  std::vector<Section> parts;  ///< For -A, --per-thread and --per-core-type.
};

/// The whole of one run, or the mean of several.
struct Outcome {
  Tally tally;
  unsigned runs = 1;
  std::optional<Spread> elapsed_spread;
  std::optional<Exit> exit;  ///< None without a command.
  std::vector<std::string> notes;
};

/// All that a reader should know beside the number, such as "scaled from 50.00%; stand-in".
std::string remark(const EventFigure& figure);
std::string remark(const MetricFigure& figure);

/// With two decimals, or as many more as a small value needs so as not to read as 0.
std::string decimal_text(double value);

/// "1.000000250".
std::string seconds_text(std::chrono::nanoseconds time);

/// The value in its unit ("msec" for times), or "<not counted>" or "<not supported>".
std::string value_text(const EventFigure& figure, bool with_commas);
std::string value_text(const MetricFigure& figure);

}  // namespace armpmu::cli
