// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>
#include <armpmu/error.hpp>
#include <armpmu/text.hpp>

#include "common/failure.hpp"

namespace armpmu::cli {
namespace {

bool write_all(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(fd, text.data(), text.size()));
    if (written < 0) {
      return false;
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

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
  Descriptor fd{
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : 0), DEFFILEMODE)};
  struct stat status {};
  if (!fd || ::fstat(fd.get(), &status) != 0) {
    throw file_error(errno, "write", path);
  }
  Output output{fd.get(), path};
  output.owned_ = std::move(fd);
  output.holds_old_text_ = !append && S_ISREG(status.st_mode);
  return output;
}

void Output::write(std::string_view text) {
  if ((std::exchange(holds_old_text_, false) && ::ftruncate(fd_, 0) != 0) ||
      !write_all(fd_, text)) {
    throw file_error(errno, "write", name_);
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

void replace_file(const std::string& path, std::string_view text) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    throw Error{std::errc::invalid_argument, text::quoted(path) + " is not a regular file",
                "name one that can be replaced"};
  }
  std::string temporary = path + ".XXXXXX";
  const Descriptor file{::mkostemp(temporary.data(), O_CLOEXEC)};
  if (!file) {
    throw file_error(errno, "write", path);
  }
  if (!write_all(file.get(), text) ||
      ::fchmod(file.get(), S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH) != 0 ||
      std::rename(temporary.c_str(), path.c_str()) != 0) {
    const int error = errno;
    ::unlink(temporary.c_str());
    throw file_error(error, "write", path);
  }
}

}  // namespace armpmu::cli
