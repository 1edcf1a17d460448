// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/options.hpp"

#include <charconv>

#include <fmt/ranges.h>

#include "common/failure.hpp"

namespace armpmu::cli {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.emplace_back(text.substr(0, end));
  }
  return pieces;
}

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  if (parsed.ec != std::errc{} || parsed.ptr != end || number < least || number > most) {
    throw Failure{fmt::format("'{}' is not a whole number from {} to {}", text, least, most)};
  }
  return number;
}

std::vector<std::string> Option::spellings() const {
  return split(names, ',');
}

std::string Option::synopsis() const {
  return fmt::format("{}{}{}", fmt::join(spellings(), ", "), placeholder.empty() ? "" : " ",
                     placeholder);
}

void Options::custom(std::string names, std::string placeholder,
                     std::function<void(const std::string&)> take, std::string help) {
  options_.push_back({std::move(names), std::move(placeholder), std::move(help), std::move(take)});
}

void Options::flag(std::string names, bool& target, std::string help) {
  custom(
      std::move(names), {}, [&target](const std::string&) { target = true; }, std::move(help));
}

void Options::flag(std::string names, unsigned& count, std::string help) {
  custom(
      std::move(names), {}, [&count](const std::string&) { ++count; }, std::move(help));
}

void Options::value(std::string names, std::string placeholder, std::string& target,
                    std::string help) {
  const auto take = [&target](const std::string& text) { target = text; };
  custom(std::move(names), std::move(placeholder), take, std::move(help));
}

void Options::value(std::string names, std::string placeholder, std::vector<std::string>& target,
                    std::string help) {
  const auto take = [&target](const std::string& text) { target.push_back(text); };
  custom(std::move(names), std::move(placeholder), take, std::move(help));
}

void Options::milliseconds(std::string names, std::optional<std::chrono::milliseconds>& target,
                           std::string help, std::uint64_t least) {
  const auto take = [&target, least](const std::string& text) {
    target = std::chrono::milliseconds{
        parse_number(text, least, std::numeric_limits<std::uint32_t>::max())};
  };
  custom(std::move(names), "MS", take, std::move(help));
}

void Options::field_separator(std::string& target, std::string help) {
  const auto take = [&target](const std::string& text) {
    if (text.empty() || text.find_first_of("\"\r\n") != std::string::npos) {
      throw Failure{"a separator cannot be empty, or hold a double quote or a line break; try -x,"};
    }
    target = text == "\\t" ? "\t" : text;
  };
  custom("-x,--field-separator", "SEP", take, std::move(help));
}

void Options::operands(std::string usage, std::vector<std::string>& target, std::size_t least,
                       std::size_t most) {
  operands_ = {std::move(usage), &target, least, most, false};
}

void Options::command(std::vector<std::string>& target, bool required) {
  operands_ = {required ? "[--] COMMAND [ARG]..." : "[[--] COMMAND [ARG]...]", &target,
               required ? 1U : 0U, unlimited, true};
}

}  // namespace armpmu::cli
