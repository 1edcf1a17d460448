// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "open_set.hpp"

#include <algorithm>
#include <cerrno>

#include "device_error.hpp"
#include "layout.hpp"
#include "pages.hpp"

namespace armpmu::detail {
namespace {

Layout layout_of_totals(const System& system, std::span<const EventSpec> events,
                        std::span<const Resolution> resolutions) {
  Layout layout{.source = system.source, .ticks_per_second = system.ticks_per_second};
  for (std::size_t index = 0; index < events.size(); ++index) {
    const Resolution& resolved = resolutions[index];
    const bool stand_in = std::any_of(resolved.mappings.begin(), resolved.mappings.end(),
                                      [](const Mapping& mapping) { return mapping.stand_in; });
    layout.events.push_back(
        {events[index].label, resolved.label, resolved.reason, stand_in, accuracy_of(resolved)});
  }
  return layout;
}

Handle open_set_on(const Device& device, std::span<const armpmu_event> requests, armpmu_open how) {
  how.events = address_of(requests.data());
  how.event_count = static_cast<std::uint32_t>(requests.size());
  return Handle{device.handle().backend(), device.handle().request(ARMPMU_IOC_OPEN, &how)};
}

}  // namespace

OpenSet::OpenSet(const Device& device, std::span<const EventSpec> events,
                 std::span<const armpmu_event> requests, armpmu_open how)
    : creator_{process_generation()},
      events_{device.resolve(events, requests)},
      core_types_{device.system().core_types.size()},
      token_{make_token(layout_of_totals(device.system(), events, events_), next_set_serial())},
      handle_{open_set_on(device, requests, how)} {}

OpenSet::~OpenSet() {
  // Closing alone would leave the PMU taken for as long as a child keeps its copy of the file.
  if (creator_ == process_generation()) {
    handle_.try_request(ARMPMU_IOC_RELEASE);
  }
}

void OpenSet::require_creator() const {
  if (creator_ != process_generation()) {
    throw Error{std::errc::operation_not_permitted, "a forked child cannot change its parent's set",
                "make a new set in the child"};
  }
}

int OpenSet::try_read(armpmu_read& header, std::span<armpmu_count> counts) const noexcept {
  header.counts = address_of(counts.data());
  header.event_count = static_cast<std::uint32_t>(counts.size());
  return handle_.try_request(ARMPMU_IOC_READ, &header);
}

std::uint64_t OpenSet::token(std::optional<std::size_t> core_type) const {
  if (!core_type) {
    return token_;
  }
  if (*core_type >= core_types_) {
    throw device_error(ENOENT);
  }
  Layout layout = layout_of(token_);
  for (std::size_t index = 0; index < events_.size(); ++index) {
    const Mapping& mapping = events_[index].mappings[*core_type];
    layout.events[index].unsupported = mapping.reason;
    layout.events[index].stand_in = mapping.stand_in;
    layout.events[index].accuracy = mapping.accuracy;
  }
  return make_token(layout, (token_ >> token::serial_shift) + 1 + *core_type);
}

void throw_moved_from() {
  throw Error{std::errc::bad_file_descriptor, "the set has been moved from",
              "use the object that it was moved to"};
}

}  // namespace armpmu::detail
