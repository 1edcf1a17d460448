// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/descriptor.hpp"

namespace armpmu::cli {

enum class Style : std::uint8_t { plain, bold, dim, red, yellow, green };

/// `text` in a style if `colour` is set, else as it is.
std::string paint(std::string_view text, Style style, bool colour);

/// Where results go. It is unbuffered, and a write that fails throws.
class Output {
 public:
  static Output standard_output();
  static Output standard_error();
  /// A bad path fails now, before the work. The first write replaces the file in one step, and
  /// later ones add to it. "-" is standard output.
  static Output file(const std::string& path, bool append = false);

  void write(std::string_view text);

  /// False until something is written to a file that is to be replaced.
  [[nodiscard]] bool was_used() const { return !replaces_file_; }
  [[nodiscard]] bool is_terminal() const;
  /// True on a terminal, unless NO_COLOR is set or TERM is dumb.
  [[nodiscard]] bool colour() const;

 private:
  Output(int fd, std::string name) : fd_{fd}, name_{std::move(name)} {}

  void open_to_append();

  int fd_;  // Negative while a file is not open.
  std::string name_;
  Descriptor owned_;
  bool replaces_file_ = false;
};

/// Throws Failure if the two paths name one file.
void refuse_to_overwrite(const std::string& input, const std::string& output);

/// Keeps any file that we open from taking the place of a closed standard stream.
void hold_standard_streams();

}  // namespace armpmu::cli
