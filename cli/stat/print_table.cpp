// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fmt/ranges.h>
#include <armpmu/text.hpp>

#include "common/table.hpp"
#include "stat/printer.hpp"

namespace armpmu::cli {
namespace {

std::string spread_text(const std::optional<Spread>& spread) {
  return spread ? fmt::format("( +- {:.2f}% )", spread->error_percent) : "";
}

std::string derived_text(const std::optional<Derived>& derived) {
  if (!derived) {
    return {};
  }
  const char* const gap = derived->unit.starts_with('%') ? "" : " ";
  return fmt::format("# {:>7}{}{}", decimal_text(derived->value), gap, derived->unit);
}

Cell remark_cell(const std::string& remark, bool is_doubtful) {
  return {remark.empty() ? "" : "(" + remark + ")", is_doubtful ? Style::yellow : Style::dim};
}

class TablePrinter final : public Printer {
 public:
  using Printer::Printer;

  void interval(std::chrono::nanoseconds time, const Tally& tally) override {
    context().output.write(heading() + rows(tally, fmt::format("{:>15}", seconds_text(time))));
  }

  void finish(const Outcome& outcome) override {
    std::string text = heading(outcome.runs);
    if (shows_totals()) {
      text += (context().options.interval ? "\n" : "") + rows(outcome.tally, "") +
              hints(outcome.tally) + times(outcome);
    }
    for (const std::string& note : outcome.notes) {
      text +=
          fmt::format("\n {}\n", paint("Note: " + text::printable(note), Style::yellow, colour_));
    }
    context().output.write(text + "\n");
  }

 private:
  static constexpr std::size_t value_width = 18;

  std::string heading(unsigned runs = 1) {
    if (std::exchange(has_heading_, true)) {
      return {};
    }
    const auto& [options, system, platform, output] = context();
    const std::string subject = options.targets.is_command()
                                    ? fmt::format("'{}'", fmt::join(options.command, " "))
                                    : options.targets.describe();
    std::vector<std::string_view> cores;
    for (const CoreType& core : system.core_types) {
      cores.push_back(core.name);
    }
    std::string machine = fmt::format("{}", fmt::join(cores, " + "));
    if (system.source != Source::hardware) {
      machine = (system.source == Source::model ? "simulated " : "emulated ") + machine;
    }
    const std::string configuration = platform.configuration();
    return fmt::format(
        "\n Counts for {} on {}{}:\n{}\n", text::printable(subject), text::printable(machine),
        runs > 1 ? fmt::format(", mean of {} runs", runs) : "",
        configuration.empty()
            ? ""
            : " " + paint(text::printable(configuration), Style::dim, colour_) + "\n");
  }

  [[nodiscard]] std::string rows(const Tally& tally, const std::string& time) const {
    const std::vector<Column> columns{{}, {}, {"", Align::right, value_width}, {}, {}, {}, {}, {}};
    Table events{columns};
    Table metrics{columns};
    const auto add = [&](const Section& section, const std::string& scope) {
      for (const EventFigure& figure : section.events) {
        events.add({time,
                    scope,
                    {value_text(figure, true), figure.value ? Style::plain : Style::dim},
                    figure.is_time && figure.value ? "msec" : "",
                    figure.event,
                    derived_text(figure.derived),
                    spread_text(figure.spread),
                    remark_cell(remark(figure), figure.value && !figure.count.whole())});
      }
      for (const MetricFigure& figure : section.metrics) {
        metrics.add({time,
                     scope,
                     {value_text(figure), figure.result.value ? Style::bold : Style::dim},
                     figure.unit,
                     figure.name,
                     "",
                     spread_text(figure.spread),
                     remark_cell(remark(figure), figure.result.scaled)});
      }
    };
    for (const Section& part : tally.parts) {
      add(part, fmt::format("{}", fmt::join(part.scope.labels(), " ")));
    }
    if (tally.parts.empty() || !context().options.per_member()) {
      add(tally.total, tally.parts.empty() ? "" : "total");
    }
    const bool parts_tables = time.empty() && !tally.total.metrics.empty();
    return events.render(colour_, 1) + (parts_tables ? "\n" : "") + metrics.render(colour_, 1);
  }

  static std::string hints(const Tally& tally) {
    std::string lines = tally.total.hint.empty() ? "" : fmt::format("\n {}\n", tally.total.hint);
    for (const Section& part : tally.parts) {
      if (!part.hint.empty() && !part.scope.core.empty() && !part.scope.thread) {
        lines += fmt::format("\n {}: {}\n", text::printable(part.scope.core), part.hint);
      }
    }
    return lines;
  }

  static std::string times(const Outcome& outcome) {
    const auto line = [](std::chrono::nanoseconds time, const std::string& what) {
      return fmt::format(" {:>{}}  seconds {}\n", seconds_text(time), value_width, what);
    };
    const std::string spread = spread_text(outcome.elapsed_spread);
    std::string lines =
        "\n" + line(outcome.tally.elapsed, "time elapsed" + (spread.empty() ? "" : "  " + spread));
    if (const std::optional<Exit>& exit = outcome.exit;
        exit && exit->user_time && exit->system_time) {
      lines += line(*exit->user_time, "user") + line(*exit->system_time, "sys");
    }
    return lines;
  }

  bool colour_ = context().output.colour();
  bool has_heading_ = false;
};

}  // namespace

std::unique_ptr<Printer> make_table_printer(const PrintContext& context) {
  return std::make_unique<TablePrinter>(context);
}

}  // namespace armpmu::cli
