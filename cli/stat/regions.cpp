// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "stat/regions.hpp"

#include <unistd.h>

#include <climits>
#include <cstdlib>

#include <fmt/ranges.h>
#include <armpmu/region_report.hpp>

#include "common/failure.hpp"
#include "stat/selection.hpp"

namespace armpmu::cli {
namespace {

// The command may change its directory before its first region. `file` is PATH or CORE=PATH.
std::string anchored(const std::string& file) {
  const std::size_t start = ::access(file.c_str(), F_OK) == 0 ? 0 : file.find('=') + 1;
  std::string path(PATH_MAX, '\0');
  return ::realpath(file.substr(start).c_str(), path.data()) == nullptr
             ? file
             : file.substr(0, start).append(path, 0, path.find('\0'));
}

std::vector<std::string> region_environment(const RegionCollector& collector,
                                            const std::vector<std::string>& event_files) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : collector.environment()) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  if (!event_files.empty()) {
    const char* const inherited = std::getenv("ARMPMU_EVENT_FILES");
    std::string files = inherited == nullptr ? "" : inherited;
    for (const std::string& file : event_files) {
      files += (files.empty() ? "" : ":") + anchored(file);
    }
    entries.push_back("ARMPMU_EVENT_FILES=" + files);
  }
  return entries;
}

}  // namespace

int stat_regions(const StatOptions& options, Platform& platform, Output& output) {
  const RegionCollector collector{{fmt::format("{}", fmt::join(event_lists(options), ",")),
                                   fmt::format("{}", fmt::join(options.metrics.names, ",")),
                                   options.metrics.formulas}};
  const std::unique_ptr<Workload> workload = platform.start(
      {options.command, region_environment(collector, options.platform.event_files())});
  workload->release();
  const Exit exit = workload->finish();

  RegionReport report = collector.collect();
  report.exit_status = exit.status();
  report.notes = exit.notes;
  report.configuration = platform.configuration();
  const RegionRows rows = options.per_thread ? RegionRows::by_thread : RegionRows::merged;
  if (options.json) {
    output.write(report.json(rows));
  } else if (options.separator.empty()) {
    output.write(report.table(rows));
  } else {
    output.write(report.csv(rows, options.separator));
    if (!report.failure.empty()) {
      warn(report.failure);
    }
  }
  for (const std::string& note : exit.notes) {
    warn(note);
  }
  return exit.status();
}

}  // namespace armpmu::cli
