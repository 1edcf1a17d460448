// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <gtest/gtest.h>
#include <armpmu/catalogue.hpp>
#include <armpmu/error.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace armpmu::test {

using Code = std::optional<std::uint32_t>;
inline constexpr Code unsupported;

inline CoreType core_named(std::string_view name) {
  return Catalogue{}.core(name);
}

inline Mapping map_on(const CoreType& core, std::string_view event, const Catalogue& in = {}) {
  return in.map(parse_events(event, in).at(0), core);
}

inline Code code_on(std::string_view core, std::string_view event, const Catalogue& in = {}) {
  return map_on(in.core(core), event, in).code;
}

/// The text of the error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    (void)action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline testing::AssertionResult has_text(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "no \"" << part << "\" in \"" << text << '"';
}

}  // namespace armpmu::test
