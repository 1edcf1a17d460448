// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "outside.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <armpmu/error.hpp>
#include <armpmu/result_file.hpp>
#include <armpmu/text.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace armpmu::detail::regions {
namespace {

/// A setuid program takes no orders from its environment.
std::string environment_value(const char* name) {
  const char* value = ::secure_getenv(name);
  return value != nullptr ? value : "";
}

/// The working directory at the first call. It is never destroyed, since it is used at exit.
const std::filesystem::path& first_directory() {
  std::error_code unknown;
  static const auto& directory = *new std::filesystem::path{std::filesystem::current_path(unknown)};
  return directory;
}

/// A program that is to write a report may have moved by the time it ends.
[[gnu::constructor]] void note_first_directory() {
  if (::secure_getenv(report_variable) != nullptr) {
    first_directory();
  }
}

void write_and_close(std::FILE* file, const std::string& path, std::string_view bytes) {
  if (file == nullptr) {
    throw file_error(errno, "create", path);
  }
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) != 0 || !written) {  // NOLINT(*-owning-memory)
    throw file_error(errno, "write", path);
  }
}

bool has_extension(std::string_view path, std::string_view extension) {
  return text::equal_ignoring_case(
      path.substr(path.size() - std::min(path.size(), extension.size())), extension);
}

}  // namespace

RegionSelection selection_from_environment() {
  RegionSelection selection{environment_value(events_variable),
                            environment_value(metrics_variable)};
  const std::string formulas = environment_value(formulas_variable);
  for (std::size_t start = 0; start < formulas.size();) {
    const std::size_t end = std::min(formulas.find_first_of("\r\n", start), formulas.size());
    if (end > start) {
      selection.formulas.push_back(formulas.substr(start, end - start));
    }
    start = end + 1;
  }
  return selection;
}

bool results_are_wanted() {
  return !environment_value(collector_variable).empty() ||
         !environment_value(report_variable).empty();
}

void deliver_summary(const Summary& summary) {
  const std::string directory = environment_value(collector_variable);
  if (directory.empty()) {
    return;
  }
  // A file that is still hidden tells the collector that results are missing.
  std::string hidden = directory + "/.XXXXXX";
  const int file = ::mkostemp(hidden.data(), O_CLOEXEC);
  write_and_close(file < 0 ? nullptr : ::fdopen(file, "w"), hidden, encode(summary));
  const std::string path =
      directory + "/" + std::to_string(::getpid()) + hidden.substr(directory.size() + 1);
  if (std::rename(hidden.c_str(), path.c_str()) != 0) {
    throw file_error(errno, "create", path);
  }
}

void deliver_report(const RegionReport& report, bool forked) {
  std::string path = environment_value(report_variable);
  if (path.empty()) {
    return;
  }
  if (path == "-") {
    static_cast<void>(std::fputs(report.table().c_str(), stderr));
    return;
  }
  std::string bytes = report.table();
  if (has_extension(path, ".json")) {
    bytes = report.json(RegionRows::by_thread);
  } else if (has_extension(path, ".csv")) {
    bytes = report.csv();
  }
  const std::string process = std::to_string(::getpid());
  if (const std::size_t mark = path.find("%p"); mark != std::string::npos) {
    path.replace(mark, 2, process);
  } else if (forked) {
    path += "." + process;
  }
  result_file::write(first_directory() / path, bytes);
}

void warn(const char* consequence, const std::exception& error) noexcept {
  static_cast<void>(std::fprintf(stderr, "armpmu: %s: %s\n", consequence, error.what()));
}

}  // namespace armpmu::detail::regions
