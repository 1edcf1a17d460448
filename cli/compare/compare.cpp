// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <algorithm>

#include "common/command.hpp"
#include "common/output.hpp"
#include "compare/comparison_text.hpp"

namespace armpmu::cli {
namespace {

class Compare final : public Command {
 public:
  void declare(Options& options) override {
    options.custom(
        "--fail-above", "[NAME=]PERCENT",
        [this](const std::string& list) {
          const std::vector<Threshold> more = parse_thresholds(list);
          thresholds_.insert(thresholds_.end(), more.begin(), more.end());
        },
        "the largest rise that passes, for every event (default: 1%) or for one event or metric; "
        "may be repeated; a negative one bounds a fall, and 'off' sets none");
    options.flag("--markdown", markdown_, "print Markdown, for a pull request or a job's summary");
    options.value("-o,--output", "FILE", path_, "write there instead of to standard output");
    options.operands("OLD.json NEW.json", files_, 2, 2);
  }

  int run() override {
    // To waive one event must not waive them all.
    if (std::all_of(thresholds_.begin(), thresholds_.end(), [](const Threshold& threshold) {
          return !threshold.name.empty() && !threshold.percent;
        })) {
      thresholds_.push_back({.percent = 1});
    }
    for (const std::string& file : files_) {
      refuse_to_overwrite(file, path_);
    }
    const SavedResult before = read_result(files_.at(0));
    const SavedResult after = read_result(files_.at(1));
    const Comparison comparison = compare_results(before, after, thresholds_);
    Output output = Output::file(path_);
    output.write(markdown_ ? comparison_in_markdown(comparison, after)
                           : comparison_for_terminal(comparison, after, output.colour()));
    return comparison.failures.empty() ? 0 : 1;
  }

 private:
  std::vector<Threshold> thresholds_;
  std::vector<std::string> files_;
  std::string path_ = "-";
  bool markdown_ = false;
};

const Register<Compare> compare_command{{
    "compare",
    "compare two results, and fail on a regression",
    "Compares two results of 'armpmu stat --json', or two region reports, from the same kind of "
    "core and the same source. Regions are compared by the item, or else by the call. With results "
    "of "
    "'stat -r', a rise counts only as far as it exceeds the spread of the runs.\n"
    "It exits with 1 if a count passed a limit or went missing, or if the command failed in either "
    "run; with 125 if the results cannot be compared; and otherwise with 0.",
    "armpmu compare old.json new.json --fail-above 1%\n"
    "armpmu compare old.json new.json --fail-above 1%,branch-misses=10% --markdown",
}};

}  // namespace
}  // namespace armpmu::cli
