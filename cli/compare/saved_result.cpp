// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "compare/saved_result.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include <fmt/core.h>
#include <armpmu/count.hpp>
#include <armpmu/error.hpp>
#include <armpmu/text.hpp>
#include <nlohmann/json.hpp>

#include "common/descriptor.hpp"
#include "common/failure.hpp"

namespace armpmu::cli {
namespace {

using SavedJson = nlohmann::json;

constexpr std::size_t most_result_mebibytes = 64;
constexpr int deepest_result = 32;
constexpr double newest_result_version = 1;

// What is wrong with a file, as the end of a sentence about it.
struct ResultFlaw : std::runtime_error {
  using std::runtime_error::runtime_error;
};

SavedJson parse_saved_json(std::string_view bytes) {
  const std::string converted = text::from_file(std::string{bytes});
  const std::string_view json = converted;
  // Only the totals are compared, and the rest can be large.
  const auto is_wanted = [](int depth, SavedJson::parse_event_t event, const SavedJson& parsed) {
    if (depth > deepest_result) {
      throw ResultFlaw{"is nested too deeply"};
    }
    return event != SavedJson::parse_event_t::key ||
           (parsed != "intervals" && parsed != "parts" && parsed != "threads");
  };
  try {
    return SavedJson::parse(json, is_wanted);
  } catch (const SavedJson::parse_error& error) {
    const std::string_view before = json.substr(0, error.byte - 1);
    throw ResultFlaw{before.size() == json.size()
                         ? std::string{json.empty() ? "is empty" : "is cut short"}
                         : fmt::format("is not JSON, at line {}",
                                       std::count(before.begin(), before.end(), '\n') + 1)};
  } catch (const SavedJson::exception&) {
    throw ResultFlaw{"holds a number that is too large"};
  }
}

// Null if it is absent or null. `is_right` is its type's test.
const SavedJson* member_of(const SavedJson& object, const char* key,
                           bool (SavedJson::*is_right)() const noexcept, bool required) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) {
    return required ? throw ResultFlaw{fmt::format("lacks \"{}\"", key)} : nullptr;
  }
  return ((*found).*is_right)() ? &*found
                                : throw ResultFlaw{fmt::format("has a wrong \"{}\"", key)};
}

std::string saved_text(const SavedJson& object, const char* key, bool required = true) {
  const SavedJson* member = member_of(object, key, &SavedJson::is_string, required);
  return member != nullptr ? member->get<std::string>() : "";
}

std::optional<double> saved_number(const SavedJson& object, const char* key, double least = 0) {
  constexpr double most = 1e100;  // so that squares stay finite
  const SavedJson* member = member_of(object, key, &SavedJson::is_number, false);
  if (member == nullptr) {
    return std::nullopt;
  }
  const auto number = member->get<double>();
  if (number < least || number > most) {
    throw ResultFlaw{fmt::format("has a \"{}\" that is out of range", key)};
  }
  return number;
}

const SavedJson& saved_list(const SavedJson& object, const char* key, bool required = true) {
  static const SavedJson none = SavedJson::array();
  const SavedJson* member = member_of(object, key, &SavedJson::is_array, required);
  return member != nullptr ? *member : none;
}

std::vector<std::string> saved_texts(const SavedJson& object, const char* key) {
  std::vector<std::string> texts;
  for (const SavedJson& entry : saved_list(object, key, false)) {
    texts.push_back(entry.is_string() ? entry.get<std::string>() : entry.dump());
  }
  return texts;
}

// `common` has the fields that all the figures of this section share.
void add_figures(const SavedJson& section, const SavedFigure& common, SavedResult& result) {
  for (const bool is_metric : {false, true}) {
    for (const SavedJson& entry :
         saved_list(section, is_metric ? "metrics" : "counts", !is_metric)) {
      SavedFigure& figure = result.figures.emplace_back(common);
      figure.name = saved_text(entry, is_metric ? "name" : "event");
      figure.is_metric = is_metric;
      figure.status = saved_text(entry, "status");
      figure.deviation = saved_number(entry, "stddev").value_or(0);
      if (text::equal_ignoring_case(figure.status, to_string(Status::counted)) ||
          text::equal_ignoring_case(figure.status, to_string(Status::scaled))) {
        figure.value = saved_number(entry, "value", is_metric ? -1e100 : 0);
        figure.status = figure.value ? figure.status : to_string(Status::not_counted);
      }
    }
  }
}

std::string saved_cores(const SavedJson& document) {
  std::vector<std::string> cores;
  for (const SavedJson& core : saved_list(document, "cores")) {
    cores.push_back(fmt::format("{} ({})", saved_text(core, "name"), saved_text(core, "midr")));
  }
  std::sort(cores.begin(), cores.end());
  std::string joined;
  for (const std::string& core : cores) {
    joined += (joined.empty() ? "" : ", ") + core;
  }
  return joined;
}

std::string saved_options(const SavedJson& document) {
  const SavedJson* target = member_of(document, "target", &SavedJson::is_object, false);
  if (target == nullptr) {
    return "";
  }
  const SavedJson* inherit = member_of(*target, "inherit", &SavedJson::is_boolean, false);
  std::string options = inherit != nullptr && !inherit->get<bool>() ? " --no-inherit" : "";
  for (const auto& [key, flag] : {std::pair{"delay_ms", "--delay"}, {"timeout_ms", "--timeout"}}) {
    if (const double time = saved_number(*target, key).value_or(0); time != 0) {
      options += fmt::format(" {} {}", flag, time);
    }
  }
  return options.erase(0, 1);
}

SavedResult result_of(const SavedJson& document) {
  const std::string format = saved_text(document, "format");
  SavedResult result{.has_regions = format == "armpmu-regions"};
  if (!result.has_regions && format != "armpmu-stat") {
    throw ResultFlaw{"has the format " + text::quoted(format)};
  }
  member_of(document, "version", &SavedJson::is_number, true);
  if (saved_number(document, "version", 1) > newest_result_version) {
    throw ResultFlaw{"is from a newer armpmu"};
  }
  const std::string failure = saved_text(document, "failure", false);
  result.is_incomplete = !failure.empty();
  result.notes = saved_texts(document, "notes");
  if (result.is_incomplete) {
    result.notes.insert(result.notes.begin(), failure);
  }
  result.command = saved_texts(document, "command");
  result.source = saved_text(document, "source", !result.has_regions);
  result.cores = saved_cores(document);
  result.configuration = saved_text(document, "configuration", false);
  result.options = saved_options(document);
  result.runs = saved_number(document, "runs", 1).value_or(1);
  result.exit_status = saved_number(document, "exit_status");
  if (!result.has_regions) {
    add_figures(document, {}, result);
    return result;
  }
  for (const SavedJson& region : saved_list(document, "regions")) {
    add_figures(region,
                {.region = saved_text(region, "name"),
                 .calls = saved_number(region, "calls").value_or(0),
                 .items = saved_number(region, "items").value_or(0)},
                result);
  }
  return result;
}

}  // namespace

SavedResult parse_result(std::string_view bytes, std::string_view path) {
  try {
    return result_of(parse_saved_json(bytes));
  } catch (const ResultFlaw& flaw) {
    throw Failure{fmt::format("{} {}; make it with this release's 'armpmu stat --json -o FILE'",
                              text::quoted(path), flaw.what())};
  }
}

SavedResult read_result(const std::string& path) {
  const Descriptor file{path == "-" ? ::dup(STDIN_FILENO)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) {
    throw file_error(errno, "read", path);
  }
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (const ssize_t count =
             TEMP_FAILURE_RETRY(::read(file.get(), buffer.data(), buffer.size()))) {
    if (count < 0) {
      throw file_error(errno, "read", path);
    }
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
    if (bytes.size() > most_result_mebibytes << 20) {
      throw Failure{
          fmt::format("{} is larger than {} MiB; save the result without -I or --per-thread",
                      text::quoted(path), most_result_mebibytes)};
    }
  }
  return parse_result(bytes, path);
}

}  // namespace armpmu::cli
