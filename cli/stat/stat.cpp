// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <armpmu/result_file.hpp>
#include <armpmu/text.hpp>

#include "common/command.hpp"
#include "common/failure.hpp"
#include "stat/average.hpp"
#include "stat/measurement.hpp"
#include "stat/regions.hpp"

namespace armpmu::cli {
namespace {

class Stat final : public Command {
 public:
  void declare(Options& options) override { options_.declare(options); }

  int run() override {
    options_.check();
    Output output = options_.output.empty() ? Output::standard_error()
                                            : Output::file(options_.output, options_.append);
    try {
      return count_into(output);
    } catch (const std::exception&) {
      // `compare` would take the earlier result for this run's.
      if (options_.json && !output.was_used()) {
        if (const std::optional<std::string> older = result_file::set_aside(options_.output)) {
          warn("this run gave no result, so the earlier one is now " + text::quoted(*older));
        }
      }
      throw;
    }
  }

 private:
  int count_into(Output& output) {
    const std::unique_ptr<Platform> platform = options_.platform.open();
    options_.targets.settle(*platform, !options_.command.empty());
    if (options_.regions) {
      return stat_regions(options_, *platform, output);
    }
    const Selection selection{options_, *platform};
    const std::unique_ptr<Printer> printer =
        make_printer({options_, selection.system(), *platform, output});

    catch_interrupts();
    Outcome outcome = measure_runs(selection, *platform, *printer);
    selection.annotate(outcome.tally);
    printer->finish(outcome);
    return outcome.exit ? outcome.exit->status() : 0;
  }

  [[nodiscard]] std::unique_ptr<Printer> make_printer(const PrintContext& context) const {
    if (options_.json) {
      return make_json_printer(context);
    }
    return options_.separator.empty() ? make_table_printer(context) : make_csv_printer(context);
  }

  Outcome measure_runs(const Selection& selection, Platform& platform, Printer& printer) const {
    Average average;
    do {
      const Outcome run = measure(options_, selection, platform, printer);
      if (interrupted() && average.runs() > 0) {
        Outcome complete = average.mean();
        complete.notes.emplace_back("the run that was interrupted is left out of the mean");
        complete.exit = run.exit;
        return complete;
      }
      average.add(run);
    } while (average.runs() != options_.repeat && !interrupted());
    return average.mean();
  }

  StatOptions options_;
};

const Register<Stat> stat_command{{
    "stat",
    "count events in a command, in running tasks or on CPUs",
    "Counts events while COMMAND and its descendants run. With -a, -C, -p or -t it counts those "
    "instead, for as long as COMMAND runs or until Ctrl-C. Without -e or -M it counts perf's "
    "default "
    "events.\n"
    "Results go to standard error, and the exit status is the command's. A count that is not exact "
    "says so and why: it may be scaled, partial, not counted or not supported.",
    "armpmu stat -- gzip -k big.txt\n"
    "armpmu stat -r 10 -e '{cycles,instructions}:u,L1D_CACHE_REFILL' ./bench\n"
    "armpmu stat -M topdown --per-core-type -p 1234\n"
    "sudo armpmu stat -a -A -I 1000 -x, -e cycles",
}};

}  // namespace
}  // namespace armpmu::cli
