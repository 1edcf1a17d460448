// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include <fmt/core.h>
#include <armpmu/error.hpp>
#include <armpmu/result_file.hpp>
#include <armpmu/text.hpp>

#include "common/failure.hpp"

namespace armpmu::cli {

std::string paint(std::string_view text, Style style, bool colour) {
  constexpr std::array codes{0, 1, 2, 31, 33, 32};
  if (!colour || style == Style::plain || text.empty()) {
    return std::string{text};
  }
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), text);
}

Output Output::standard_output() {
  return {STDOUT_FILENO, "standard output"};
}

Output Output::standard_error() {
  return {STDERR_FILENO, "standard error"};
}

Output Output::file(const std::string& path, bool append) {
  if (path == "-") {
    return standard_output();
  }
  result_file::check(path);
  Output output{-1, path};
  output.replaces_file_ = !append && result_file::target(path);
  if (!output.replaces_file_) {
    output.open_to_append();
  }
  return output;
}

void Output::open_to_append() {
  fd_ = ::open(name_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
  if (fd_ < 0) {
    throw file_error(errno, "write", name_);
  }
  owned_ = Descriptor{fd_};
}

void Output::write(std::string_view text) {
  if (std::exchange(replaces_file_, false)) {
    result_file::write(name_, text);
    return;
  }
  if (fd_ < 0) {
    open_to_append();
  }
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(fd_, text.data(), text.size()));
    if (written < 0) {
      throw file_error(errno, "write", name_);
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

bool Output::is_terminal() const {
  return ::isatty(fd_) == 1;
}

bool Output::colour() const {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return is_terminal() && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view{terminal} != "dumb");
}

void refuse_to_overwrite(const std::string& input, const std::string& output) {
  struct stat read {};
  struct stat written {};
  if (::stat(input.c_str(), &read) == 0 && ::stat(output.c_str(), &written) == 0 &&
      read.st_dev == written.st_dev && read.st_ino == written.st_ino) {
    throw Failure{"the output would overwrite " + text::quoted(input) + "; name another file"};
  }
}

void hold_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) {
      // In the wrong direction, so that using it still fails.
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

}  // namespace armpmu::cli
