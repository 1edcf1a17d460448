// SPDX-License-Identifier: GPL-2.0-only OR MIT
// A report on regions as a table, CSV and JSON. docs/regions.md describes the last two.
#include <fmt/core.h>
#include <armpmu/region_report.hpp>
#include <armpmu/text.hpp>

#include <initializer_list>

namespace armpmu {
namespace {

using Cells = std::vector<std::string>;

constexpr int region_format_version = 1;

std::optional<double> count_per(const RegionCount& count, std::uint64_t divisor) {
  const auto total = count.total.estimate();
  if (!total || divisor == 0) {
    return std::nullopt;
  }
  return static_cast<double>(*total) / static_cast<double>(divisor);
}

Status status_of_metric(const MetricValue& metric) {
  if (!metric.value) {
    return Status::not_counted;
  }
  return metric.scaled ? Status::scaled : Status::counted;
}

template <typename Number>
std::string number_or(const std::optional<Number>& number, std::string_view missing) {
  return number ? fmt::format("{}", *number) : std::string{missing};
}

std::string join_cells(const Cells& cells, std::string_view separator) {
  std::string line;
  for (const std::string& cell : cells) {
    line.append(&cell == cells.data() ? "" : separator).append(cell);
  }
  return line;
}

const std::vector<RegionRow>& chosen_rows(const RegionReport& report, RegionRows rows) {
  return rows == RegionRows::merged ? report.regions : report.threads;
}

// The table

std::string table_number(const std::optional<std::uint64_t>& number) {
  return number ? text::grouped(*number) : "-";
}

std::string table_ratio(const std::optional<double>& number) {
  if (!number) {
    return "-";
  }
  constexpr double smallest_with_two_decimals = 0.1;
  const bool tiny = *number > 0 && *number < smallest_with_two_decimals;
  std::string digits = tiny ? fmt::format("{:.2g}", *number) : fmt::format("{:.2f}", *number);
  const std::size_t first = digits.starts_with('-') ? 1 : 0;
  for (std::size_t end = digits.find('.'); !tiny && end > first + 3; end -= 3) {
    digits.insert(end - 3, 1, ',');
  }
  return digits;
}

std::string table_notes(const RegionReport::Event& event, const Count& total) {
  Cells notes;
  if (total.scaled()) {
    notes.push_back(fmt::format("scaled from {:.1f}% of the time", 100 * total.share()));
  }
  if (total.partial()) {
    notes.push_back(fmt::format("partial: {}", to_string(total.reason)));
  }
  if (!total.has_value()) {
    notes.emplace_back(to_string(total.reason));
  } else if (total.accuracy != Accuracy::measured) {
    notes.emplace_back(to_string(total.accuracy));
  }
  if (event.stand_in) {
    notes.emplace_back("stand-in");
  }
  return join_cells(notes, ", ");
}

std::string table_notes(const Metric& metric, const MetricValue& value) {
  Cells notes{value.value ? metric.unit : value.reason};
  std::erase(notes, "");
  if (value.value && value.scaled) {
    notes.emplace_back("scaled");
  }
  if (value.value && value.stand_in) {
    notes.emplace_back("stand-in");
  }
  return join_cells(notes, ", ");
}

std::string table_of_row(const RegionReport& report, const RegionRow& row) {
  std::vector<Cells> lines{{"", "total", "per call", "per item", "min", "median", "p99"}};
  Cells notes{""};
  for (std::size_t index = 0; index < row.counts.size(); ++index) {
    const RegionReport::Event& event = report.events[index];
    const RegionCount& count = row.counts[index];
    Cells& line = lines.emplace_back(
        Cells{"  " + event.label + (event.unit.empty() ? "" : " (" + event.unit + ")")});
    if (count.total.has_value()) {
      line.insert(line.end(),
                  {table_number(count.total.estimate()), table_ratio(count_per(count, row.calls)),
                   table_ratio(count_per(count, row.items)), table_number(count.minimum),
                   table_number(count.median), table_number(count.p99)});
    } else {
      line.push_back(fmt::format("<{}>", to_string(count.total.status)));
    }
    notes.push_back(table_notes(event, count.total));
  }
  for (std::size_t index = 0; index < row.metrics.size(); ++index) {
    lines.push_back({"  " + report.metrics[index].name, table_ratio(row.metrics[index].value)});
    notes.push_back(table_notes(report.metrics[index], row.metrics[index]));
  }

  std::string result = text::printable(row.name);
  if (row.process != 0) {
    result += fmt::format(" in {}{}", text::printable(row.thread_name),
                          row.thread != 0 ? fmt::format("-{}", row.thread) : "");
  }
  result +=
      fmt::format(": {} call{}, {} item{}\n", text::grouped(row.calls), row.calls == 1 ? "" : "s",
                  text::grouped(row.items), row.items == 1 ? "" : "s");
  const std::string aligned = text::table(lines);
  std::size_t start = 0;
  for (const std::string& note : notes) {
    const std::size_t end = aligned.find('\n', start);
    result += aligned.substr(start, end - start) +
              (note.empty() ? "" : "  " + text::printable(note)) + '\n';
    start = end + 1;
  }
  return result;
}

// JSON

using JsonMembers = std::vector<std::pair<std::string_view, std::string>>;

std::string json_object(const JsonMembers& members, std::string_view separator = ", ") {
  Cells cells;
  for (const auto& [key, value] : members) {
    cells.push_back(text::json(key) + ": " + value);
  }
  return "{" + join_cells(cells, separator) + "}";
}

/// One element a line, which suits diff and grep.
std::string json_array(const Cells& elements, std::size_t depth) {
  const std::string line = "\n" + std::string(2 * depth, ' ');
  return elements.empty() ? "[]" : "[" + line + join_cells(elements, "," + line) + "]";
}

std::string json_text_or_null(std::string_view value) {
  return value.empty() ? "null" : text::json(value);
}

std::string json_of_count(const RegionReport::Event& event, const RegionRow& row,
                          const RegionCount& count) {
  const Count& total = count.total;
  return json_object({{"event", text::json(event.label)},
                      {"value", number_or(total.estimate(), "null")},
                      {"unit", text::json(event.unit)},
                      {"status", text::json(to_string(total.status))},
                      {"reason", json_text_or_null(to_string(total.reason))},
                      {"source", text::json(to_string(total.source))},
                      {"accuracy", text::json(to_string(total.accuracy))},
                      {"stand_in", event.stand_in ? "true" : "false"},
                      {"raw", total.has_value() ? std::to_string(total.value) : "null"},
                      {"enabled_ns", std::to_string(total.enabled.count())},
                      {"running_ns", std::to_string(total.running.count())},
                      {"per_call", number_or(count_per(count, row.calls), "null")},
                      {"per_item", number_or(count_per(count, row.items), "null")},
                      {"min", number_or(count.minimum, "null")},
                      {"median", number_or(count.median, "null")},
                      {"p99", number_or(count.p99, "null")}});
}

std::string json_of_row(const RegionReport& report, const RegionRow& row) {
  Cells counts;
  for (std::size_t index = 0; index < row.counts.size(); ++index) {
    counts.push_back(json_of_count(report.events[index], row, row.counts[index]));
  }
  Cells metrics;
  for (std::size_t index = 0; index < row.metrics.size(); ++index) {
    const MetricValue& value = row.metrics[index];
    metrics.push_back(json_object({{"name", text::json(report.metrics[index].name)},
                                   {"value", number_or(value.value, "null")},
                                   {"unit", text::json(report.metrics[index].unit)},
                                   {"status", text::json(to_string(status_of_metric(value)))},
                                   {"reason", json_text_or_null(value.reason)},
                                   {"stand_in", value.stand_in ? "true" : "false"}}));
  }
  JsonMembers members{{"name", text::json(row.name)}};
  if (row.process != 0) {
    members.insert(members.end(), {{"process", std::to_string(row.process)},
                                   {"thread", std::to_string(row.thread)},
                                   {"thread_name", text::json(row.thread_name)}});
  }
  members.insert(members.end(), {{"calls", std::to_string(row.calls)},
                                 {"items", std::to_string(row.items)},
                                 {"counts", json_array(counts, 2)},
                                 {"metrics", json_array(metrics, 2)}});
  return json_object(members);
}

std::string json_of_rows(const RegionReport& report, const std::vector<RegionRow>& rows) {
  Cells elements;
  for (const RegionRow& row : rows) {
    elements.push_back(json_of_row(report, row));
  }
  return json_array(elements, 1);
}

}  // namespace

std::string RegionReport::table(RegionRows rows) const {
  Cells blocks;
  if (!regions.empty()) {
    Cells names;
    for (const CoreType& core : cores) {
      names.push_back(text::printable(core.name));
    }
    blocks.push_back(
        fmt::format("Regions on {} ({})\n", join_cells(names, ", "), to_string(source)));
  }
  for (const RegionRow& row : chosen_rows(*this, rows)) {
    blocks.push_back(table_of_row(*this, row));
  }
  if (!failure.empty()) {
    blocks.push_back(fmt::format("{} not counted: {}\n",
                                 regions.empty() ? "Regions were" : "Some threads were",
                                 text::printable(failure)));
  }
  return blocks.empty() ? "No region has been counted.\n" : join_cells(blocks, "\n");
}

std::string RegionReport::csv(RegionRows rows, std::string_view separator) const {
  const auto field = [separator](std::string_view value) { return text::csv(value, separator); };
  const auto id = [](int number) { return number != 0 ? std::to_string(number) : ""; };
  std::string result = join_cells({"region", "process", "thread", "thread_name", "calls", "items",
                                   "kind", "name", "value", "unit", "per_call", "per_item", "min",
                                   "median", "p99", "status", "reason", "source", "stand_in"},
                                  separator) +
                       '\n';
  for (const RegionRow& row : chosen_rows(*this, rows)) {
    const auto add_line = [&](Cells cells, Status status, std::string_view reason, bool stand_in) {
      cells.insert(cells.begin(),
                   {field(row.name), id(row.process), id(row.thread), field(row.thread_name),
                    std::to_string(row.calls), std::to_string(row.items)});
      cells.insert(cells.end(), {field(to_string(status)), field(reason), field(to_string(source)),
                                 stand_in ? "yes" : "no"});
      result += join_cells(cells, separator) + '\n';
    };
    for (std::size_t index = 0; index < row.counts.size(); ++index) {
      const RegionCount& count = row.counts[index];
      add_line({"event", field(events[index].label), number_or(count.total.estimate(), ""),
                field(events[index].unit), number_or(count_per(count, row.calls), ""),
                number_or(count_per(count, row.items), ""), number_or(count.minimum, ""),
                number_or(count.median, ""), number_or(count.p99, "")},
               count.total.status, to_string(count.total.reason), events[index].stand_in);
    }
    for (std::size_t index = 0; index < row.metrics.size(); ++index) {
      const MetricValue& value = row.metrics[index];
      add_line({"metric", field(metrics[index].name), number_or(value.value, ""),
                field(metrics[index].unit), "", "", "", "", ""},
               status_of_metric(value), value.reason, value.stand_in);
    }
  }
  return result;
}

std::string RegionReport::json(RegionRows rows) const {
  Cells core_list;
  for (const CoreType& core : cores) {
    core_list.push_back(json_object(
        {{"name", text::json(core.name)}, {"midr", fmt::format("\"{:#010x}\"", core.midr)}}));
  }
  Cells note_list;
  for (const std::string& note : notes) {
    note_list.push_back(text::json(note));
  }
  JsonMembers members{{"format", text::json("armpmu-regions")},
                      {"version", std::to_string(region_format_version)},
                      {"source", text::json(to_string(source))},
                      {"cores", json_array(core_list, 1)},
                      {"configuration", text::json(configuration)},
                      {"failure", json_text_or_null(failure)},
                      {"exit_status", exit_status ? std::to_string(*exit_status) : "null"},
                      {"notes", json_array(note_list, 1)},
                      {"regions", json_of_rows(*this, regions)}};
  if (rows == RegionRows::by_thread) {
    members.emplace_back("threads", json_of_rows(*this, threads));
  }
  return json_object(members, ",\n ") + '\n';
}

}  // namespace armpmu
