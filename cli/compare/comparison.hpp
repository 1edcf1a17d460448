// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/saved_result.hpp"
#include "compare/thresholds.hpp"

namespace armpmu::cli {

enum class Judgement : std::uint8_t {
  unjudged,  ///< It has no limit, or nothing to compare and no limit of its own.
  passed,
  improved,  ///< By more than its limit and the noise.
  noise,     ///< Past its limit, but not by more than the spread of the runs allows.
  regressed,
  missing,  ///< A number that the gate needs is not there.
};

/// One side of a row.
struct ComparedValue {
  std::optional<double> value;
  std::string status = "absent";
};

/// One figure, before and after.
struct ComparedFigure {
  std::string region;
  std::string name;
  std::string basis;  ///< "item" or "call" for a region's count.
  ComparedValue before, after;
  std::optional<double> change;  ///< In per cent; infinite for a change from zero.
  double noise = 0;              ///< How much of that may be chance, in points.
  std::vector<double> limits;
  Judgement judgement = Judgement::unjudged;
};

struct Comparison {
  std::vector<ComparedFigure> figures;
  std::vector<std::string> failures;  ///< Empty for a pass.
  std::vector<std::string> notes;     ///< Of both results.
};

/// Throws Failure for results that cannot be compared, or a threshold that names nothing in them.
Comparison compare_results(const SavedResult& before, const SavedResult& after,
                           std::span<const Threshold> thresholds);

}  // namespace armpmu::cli
