// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace armpmu::cli {

/// One number of a saved result, or the reason why there is none.
struct SavedFigure {
  std::string region;  ///< Empty in a result of `stat`.
  std::string name;
  bool is_metric = false;
  std::optional<double> value;  ///< None unless all of the work is in it.
  std::string status;           ///< "counted", "scaled", "not counted" and so on.
  double deviation = 0;         ///< Among the runs.
  double calls = 0;             ///< Of the region.
  double items = 0;
};

/// What `compare` needs of `stat --json`, or of a region report.
struct SavedResult {
  bool has_regions = false;
  std::string source;
  std::string cores;
  std::string configuration;
  std::string options;  ///< Those of `stat` that leave work out of the counts.
  std::vector<std::string> command;
  bool is_incomplete = false;  ///< Some threads or programs are missing from it.
  double runs = 1;
  std::optional<double> exit_status;
  std::vector<std::string> notes;
  std::vector<SavedFigure> figures;
};

/// Throws a Failure that names `path`, whatever the bytes are.
SavedResult parse_result(std::string_view bytes, std::string_view path);

/// "-" is standard input.
SavedResult read_result(const std::string& path);

}  // namespace armpmu::cli
