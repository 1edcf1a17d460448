// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Arm's event lists, Arm's telemetry specifications and perf's pmu-events.
#include <armpmu/text.hpp>

#include <algorithm>
#include <map>

#include "catalogue/event_file.hpp"
#include "catalogue/json_tree.hpp"
#include "catalogue/names.hpp"
#include "catalogue/spelling.hpp"
#include "catalogue/tables.hpp"

namespace armpmu::detail {
namespace {

constexpr std::string_view json_shapes = "see \"Event files\" in docs/adding-a-core.md";

/// "Neoverse N2" is GCC's "neoverse-n2".
std::string gcc_spelling(std::string_view product) {
  std::string name;
  for (const char letter : trimmed(product)) {
    if (letter >= 'A' && letter <= 'Z') {
      name += static_cast<char>(letter - 'A' + 'a');
    } else if (is_name_character(letter)) {
      name += letter;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  return name;
}

class JsonEventReader {
 public:
  JsonEventReader(const std::string& path, TextReader& reader, EventFile& file)
      : path_{path}, reader_{reader}, file_{file} {}

  void read(const JsonNode& root) {
    const JsonNode* events = root.find("events");
    if (root.kind == JsonNode::Kind::array) {
      read_entries(root, &JsonEventReader::read_perf_event);
    } else if (events != nullptr && events->kind != JsonNode::Kind::scalar) {
      read_core(root);
      read_entries(*events, &JsonEventReader::read_arm_event);
    } else if (root.find("cpus") == nullptr) {  // Arm's index lies among its lists.
      at(root).refuse("there is no list of \"events\"", json_shapes);
    }
    if (skipped_ > 0) {
      file_.warnings.push_back(Place{path_, first_skipped_}.prefix() + "skipped " +
                               std::to_string(skipped_) +
                               " entries that are not numbered events of a core, from here on");
    }
  }

 private:
  [[nodiscard]] Place at(const JsonNode& node) const { return {path_, node.line}; }

  /// The first of `keys` that `object` has, which must be a string or a number.
  [[nodiscard]] const JsonNode* scalar(const JsonNode& object,
                                       std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      if (const JsonNode* member = object.find(key)) {
        if (member->kind != JsonNode::Kind::scalar) {
          at(*member).refuse(text::quoted(key) + " is a list or an object",
                             "write a string or a number");
        }
        return member;
      }
    }
    return nullptr;
  }

  [[nodiscard]] std::string text_of(const JsonNode& object,
                                    std::initializer_list<std::string_view> keys) const {
    const JsonNode* member = scalar(object, keys);
    return member == nullptr ? "" : std::string{trimmed(member->text)};
  }

  [[nodiscard]] std::optional<std::uint32_t> number_of(const JsonNode& object, std::string_view key,
                                                       std::uint32_t most) const {
    const JsonNode* member = scalar(object, {key});
    if (member == nullptr) {
      return std::nullopt;
    }
    const auto number = read_number(trimmed(member->text));
    if (!number || *number > most) {
      at(*member).refuse(text::quoted(member->text) + " is not a valid " + std::string{key},
                         "write a number up to " + hexadecimal(most, 1));
    }
    return static_cast<std::uint32_t>(*number);
  }

  void read_core(const JsonNode& root) {
    const JsonNode* product = root.find("product_configuration");
    const JsonNode& header = product == nullptr ? root : *product;
    FileCore core{.name = gcc_spelling(text_of(header, {"cpu", "product_name"}))};
    if (const auto id = number_of(header, "cpuid", 0xfffff)) {
      core.model = APMU_MIDR(*id >> 12, *id & 0xfff);
    } else if (const auto part = number_of(header, "part_num", 0xfff)) {
      core.model = APMU_MIDR(number_of(header, "implementer", 0xff).value_or('A'), *part);
    } else if (core.name.empty() || core.name.starts_with("common")) {
      file_.architectural = !core.name.empty();
      return;
    }
    core.counters = number_of(header, "counters", 31).value_or(core.counters);
    core.slots = number_of(header, "num_slots", 0xff).value_or(0);
    const std::string pmu = folded(text_of(header, {"pmu_architecture"}));
    if (pmu.ends_with("V1") || pmu.ends_with("V2")) {
      core.pmu = pmu.ends_with('1') ? PmuVersion::v1 : PmuVersion::v2;
    } else if (core.slots > 0) {
      core.pmu = PmuVersion::v3p4;  // The first with PMMIR.
    }
    file_.core = core;
  }

  void read_entries(const JsonNode& list, void (JsonEventReader::*read_entry)(const JsonNode&)) {
    for (const JsonNode& entry : list.children) {
      if (entry.kind != JsonNode::Kind::object) {
        at(entry).refuse("an event is not an object", json_shapes);
      }
      (this->*read_entry)(entry);
    }
  }

  void skip(const JsonNode& entry) {
    first_skipped_ = skipped_++ == 0 ? entry.line : first_skipped_;
  }

  void add(const JsonNode& entry, std::string name, std::uint32_t code, std::string description) {
    const JsonNode* minimum = scalar(entry, {"minimum"});
    file_.add({at(entry), std::move(name), code, std::move(description),
               minimum == nullptr ? 0 : read_minimum(minimum->text, at(*minimum))});
  }

  [[nodiscard]] std::uint32_t code_in(const JsonNode& code) const {
    return read_event_code(code.text, at(code));
  }

  /// In a telemetry specification the name is the entry's key.
  void read_arm_event(const JsonNode& entry) {
    const JsonNode* code = scalar(entry, {"code"});
    if (code == nullptr) {
      skip(entry);
      return;
    }
    add(entry, entry.key.empty() ? text_of(entry, {"name"}) : std::string{trimmed(entry.key)},
        code_in(*code), text_of(entry, {"title", "description"}));
  }

  void read_perf_event(const JsonNode& entry) {
    // Those with a unit belong to other PMUs than the core's.
    if (entry.find("Unit") != nullptr || entry.find("MetricExpr") != nullptr ||
        entry.find("MetricName") != nullptr) {
      skip(entry);
      return;
    }
    const std::string name = text_of(entry, {"EventName", "ArchStdEvent"});
    const JsonNode* code = scalar(entry, {"EventCode"});
    const JsonNode* standard = scalar(entry, {"ArchStdEvent"});
    if (name.empty() || (code == nullptr && standard == nullptr)) {
      at(entry).refuse(name.empty() ? "an event has no name" : "an event has no number",
                       R"(give it "EventName" and "EventCode", or "ArchStdEvent")");
    }
    add(entry, name, code != nullptr ? code_in(*code) : standard_code(*standard),
        text_of(entry, {"BriefDescription", "PublicDescription"}));
  }

  std::uint32_t standard_code(const JsonNode& reference) {
    const std::string name = canonical_name(trimmed(reference.text));
    if (const TableEvent* common = find_common(name)) {
      return common->code;
    }
    if (standard_.empty()) {
      read_standard_events();
    }
    const auto found = standard_.find(name);
    if (found == standard_.end()) {
      at(reference).refuse("unknown ArchStdEvent " + text::quoted(reference.text),
                           R"(check its spelling, or give it an "EventCode")");
    }
    return found->second;
  }

  /// A newer perf knows common events that we do not. It keeps them above the vendor's directory.
  void read_standard_events() {
    for (const char* name : {"common-and-microarch.json", "recommended.json"}) {
      const auto path = real_path(directory_of(path_) + "/../../" + name);
      const JsonNode root = path ? parse_json_tree(reader_.read(*path), *path) : JsonNode{};
      for (const JsonNode& entry : root.children) {
        const JsonNode* event = entry.find("EventName");
        const JsonNode* code = entry.find("EventCode");
        if (path && event != nullptr && code != nullptr) {
          standard_[canonical_name(event->text)] = read_event_code(code->text, {*path, code->line});
        }
      }
    }
  }

  const std::string& path_;
  TextReader& reader_;
  EventFile& file_;
  std::map<std::string, std::uint32_t> standard_;
  std::size_t skipped_ = 0;
  std::size_t first_skipped_ = 0;
};

}  // namespace

void read_json_events(std::string_view text, const std::string& path, TextReader& reader,
                      EventFile& file) {
  JsonEventReader{path, reader, file}.read(parse_json_tree(text, path));
}

}  // namespace armpmu::detail
