// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Finds out whose events a file lists, and adds them to a catalogue.
#include <armpmu/catalogue.hpp>
#include <armpmu/text.hpp>

#include <dirent.h>

#include <algorithm>
#include <array>
#include <utility>

#include "catalogue/additions.hpp"
#include "catalogue/event_file.hpp"
#include "catalogue/names.hpp"
#include "catalogue/spelling.hpp"
#include "catalogue/tables.hpp"
#include "cores/map.h"

namespace armpmu {
namespace detail {
namespace {

constexpr std::size_t longest_description = 200;

constexpr std::size_t max_added_cores = 256;

constexpr auto oprofile_directories = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"armv7", "cortex-a8"},
    {"armv7-ca5", "cortex-a5"},
    {"armv7-ca7", "cortex-a7"},
    {"armv7-ca9", "cortex-a9"},
    {"armv7-ca15", "cortex-a15"},
    {"armv8-ca53", "cortex-a53"},
    {"armv8-ca57", "cortex-a57"},
    {"armv8-xgene", "xgene1"},
});

/// The path itself, or the event files in it if it is a directory.
std::vector<std::string> event_files_at(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory{::opendir(path.c_str()), &::closedir};
  if (!directory) {
    return {path};
  }
  std::vector<std::string> files;
  // No other thread has this stream.
  while (const dirent* entry = ::readdir(directory.get())) {
    const std::string name = static_cast<const char*>(entry->d_name);
    if (!name.starts_with('.') && (folded(name) == "EVENTS" || folded(name).ends_with(".JSON"))) {
      files.push_back(std::string{path}.append(path.ends_with('/') ? "" : "/").append(name));
    }
  }
  if (files.empty()) {
    throw Error{std::errc::no_such_file_or_directory, text::quoted(path) + " has no event file",
                "name a file, or a directory with 'events' or .json files in it"};
  }
  std::ranges::sort(files);
  return files;
}

EventFile read_event_file(const std::string& path, TextReader& reader) {
  const std::string text = reader.read(path);
  EventFile file;
  if (trimmed(text).substr(0, 1).find_first_of("{[/") == 0 || folded(path).ends_with(".JSON")) {
    read_json_events(text, path, reader, file);
  } else if (base_name(path) !=
             "unit_masks") {  // Beside each of OProfile's lists, and idle on Arm.
    read_oprofile_events(text, path, reader, file);
  }
  if (file.events.empty() && file.warnings.empty()) {
    file.warnings.push_back(Place{path}.prefix() + "there are no events in it");
  }

  return file;
}

/// The first sentence, on one line.
std::string one_line(std::string_view description) {
  description = description.substr(0, std::min(description.find(". "), longest_description));
  std::string line = text::utf8(trimmed(description));
  std::ranges::replace_if(
      line, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, ' ');
  const auto both_blank = [](char left, char right) { return left == ' ' && right == ' '; };
  line.erase(std::unique(line.begin(), line.end(), both_blank), line.end());
  return line;
}

bool is_valid_name(std::string_view name) {
  return !name.empty() && name.size() <= longest_name && !name.starts_with('-') &&
         std::ranges::all_of(name, is_name_character);
}

class Loader {
 public:
  explicit Loader(Additions additions) : additions_{std::move(additions)} {}

  void load(const std::string& path, std::string_view core_name) {
    EventFile file = read_event_file(path, reader_);
    warnings_.insert(warnings_.end(), file.warnings.begin(), file.warnings.end());
    std::vector<std::uint32_t> models;
    if (!core_name.empty()) {
      FileCore core = file.core.value_or(FileCore{});
      core.name = core_name;
      const auto known = additions_.find_core(core_name);
      models = {known ? apmu_core_id(known->midr) : add_core(core, path)};
    } else if (file.core) {
      models = {add_core(*file.core, path)};
    } else {
      models = cores_of_directory(directory_of(real_path(path).value_or(path)));
      // "generic" stands for whatever core the reader has in mind.
      models.push_back(models.empty() ? Additions::any_core : table_cores().back()->midr);
    }
    for (FileEvent& event : file.events) {
      if (!event.name.empty() && !is_valid_name(event.name)) {
        event.place.refuse(text::quoted(event.name) + " cannot be an event's name",
                           "use up to 128 letters, digits, '_', '-' and '.'");
      }
      event.name = canonical_name(event.name);
      const TableEvent* common = find_common(event.name);
      if (common != nullptr && common->code == APMU_EVENT_CPU_CYCLES && event.code == 0xff) {
        event.code = common->code;  // OProfile's number for ARMv7's cycle counter.
      }
      if (file.architectural && common != nullptr) {
        continue;
      }
      for (const std::uint32_t model : models) {
        add_event(model, event, model == models.front());
      }
    }
  }

  Additions take_additions() { return std::move(additions_); }
  std::vector<std::string> take_warnings() { return std::move(warnings_); }

 private:
  /// Returns its model, which is made up if it has none: Arm leaves implementer 0 to software.
  std::uint32_t add_core(FileCore core, const std::string& path) {
    const auto namesake = additions_.find_core(core.name);
    if (core.name.starts_with("midr-")) {  // What a machine calls a core that it does not know.
      core.model =
          apmu_core_id(static_cast<std::uint32_t>(read_number(core.name.substr(5)).value_or(0)));
    }
    if (core.model == 0) {
      core.model =
          namesake ? apmu_core_id(namesake->midr) : APMU_MIDR(0, 0xe00 + additions_.cores.size());
    }
    if (additions_.find_core(core.model)) {
      return core.model;
    }
    if (core.name.empty()) {
      core.name = "midr-" + hexadecimal(core.model | 0xf0000, 8);
    }
    if (namesake || !is_valid_name(core.name)) {
      Place{path}.refuse(text::quoted(core.name) + (namesake ? " is the name of another core"
                                                             : " cannot be a core's name"),
                         "give this one a name of its own, of letters, digits and '-'");
    }
    if (additions_.cores.size() == max_added_cores) {
      Place{path}.refuse("files have added more than 256 cores", "load fewer");
    }
    additions_.cores.push_back(
        make_core(core.name, core.model, core.pmu, core.counters, core.slots));
    return core.model;
  }

  /// perf and OProfile say whose events they are by where the file lies.
  std::vector<std::uint32_t> cores_of_directory(const std::string& directory) {
    std::string name = base_name(directory);
    std::vector<std::uint32_t> models;
    const std::string vendor = directory_of(directory);
    if (const auto map = real_path(directory_of(vendor) + "/mapfile.csv")) {
      const std::string text = reader_.read(*map);
      for (const std::string_view line : pieces(text, '\n')) {
        const auto fields = pieces(line, ',');
        const auto midr = read_number(fields[0]);
        if (midr && fields.size() > 2 && fields[2] == base_name(vendor) + "/" + name) {
          const auto taken = additions_.find_core(name);
          // perf's map leaves out the revision, which alone tells eMAG from X-Gene 1.
          const bool is_meant = taken && ((taken->midr ^ *midr) & APMU_MIDR_PART) == 0;
          const std::uint32_t model =
              apmu_core_id(is_meant ? taken->midr : static_cast<std::uint32_t>(*midr));
          models.push_back(add_core({.model = model, .name = taken ? "" : name}, *map));
        }
      }
    }
    for (const auto& [oprofile_name, core_name] : oprofile_directories) {
      name = name == oprofile_name ? core_name : name;
    }
    if (const auto core = additions_.find_core(name); core && models.empty()) {
      models.push_back(apmu_core_id(core->midr));
    }
    return models;
  }

  void add_event(std::uint32_t model, FileEvent event, bool warn) {
    const auto own = own_events(model);
    const auto same_code = std::ranges::find(own, event.code, &TableEvent::code);
    if (event.name.empty()) {
      event.name = same_code != own.end() ? std::string{same_code->name}
                                          : "EVENT_" + folded(hexadecimal(event.code, 2).substr(2));
    }
    const TableEvent* common = find_own(model, event.name) ? nullptr : find_common(event.name);
    const std::string ignored =
        event.place.prefix() + "ignored " + event.name + " = " + hexadecimal(event.code);
    if (common != nullptr && common->code == event.code && same_code != own.end()) {
      warnings_.push_back(ignored + ", which on this core is " + std::string{same_code->name});
      return;
    }
    if (common != nullptr && common->code != event.code && warn &&
        (model == Additions::any_core || table_has(model, common->code))) {
      warnings_.push_back(ignored + " wherever it is Arm's common event " +
                          hexadecimal(common->code));
    }
    additions_.events[model][event.name] = {event.code, one_line(event.description), event.minimum};
    for (CoreType& core : additions_.cores) {
      if (apmu_core_id(core.midr) == model) {
        advertise(core, event.code);
      }
    }
  }

  Additions additions_;
  TextReader reader_;
  std::vector<std::string> warnings_;
};

}  // namespace
}  // namespace detail

std::vector<std::string> Catalogue::load(std::string_view path) {
  std::string_view core_name;
  const std::size_t equals = path.find('=');
  if (equals != std::string_view::npos && detail::is_valid_name(path.substr(0, equals)) &&
      !detail::real_path(std::string{path})) {
    core_name = path.substr(0, equals);
    path.remove_prefix(equals + 1);
  }
  detail::Loader loader{detail::Additions::of(*this)};
  for (const std::string& file : detail::event_files_at(std::string{path})) {
    loader.load(file, core_name);
  }
  additions_ = std::make_shared<const detail::Additions>(loader.take_additions());
  return loader.take_warnings();
}

}  // namespace armpmu
