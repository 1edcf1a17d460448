// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sim/launch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include <fmt/core.h>
#include <armpmu/text.hpp>

#include "common/failure.hpp"
#include "common/options.hpp"

namespace armpmu::cli {
namespace {

Failure why_not(const std::string& name, const model::Program& program,
                const std::string& sysroot) {
  const std::string path = text::quoted(program.path);
  if (program.lacks_loader) {
    return Failure{fmt::format("cannot run {}: its loader {} is not in {}; give --sysroot DIR, or "
                               "install libc6-arm64-cross",
                               text::quoted(name), path, text::quoted(sysroot)),
                   exit_cannot_run};
  }
  if (program.error != 0) {
    return Failure{fmt::format("cannot run {}: {}; check its name, its mode and PATH", path,
                               error_text(program.error)),
                   program.error == ENOENT ? exit_not_found : exit_cannot_run};
  }
  if (program.kind == model::Header::kArm32) {
    return Failure{path +
                       " is a 32-bit Arm program, and --sim runs only AArch64 ones; use "
                       "'scripts/vm --arch armhf'",
                   exit_cannot_run};
  }
  return Failure{path +
                     " is not an AArch64 program, and --sim runs no others; build it with "
                     "aarch64-linux-gnu-gcc, or use scripts/vm for a whole Arm system",
                 exit_cannot_run};
}

}  // namespace

std::string variable_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::vector<std::string> candidates_for(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return {name};
  }
  std::vector<std::string> paths = split(variable_or("PATH", "/usr/bin:/bin") + ":/bin", ':');
  for (std::string& path : paths) {
    path = (path.empty() ? "." : path) + "/" + name;
  }
  return paths;
}

std::string find_sysroot(const std::string& given) {
  if (given.empty()) {
    return model::real_name("/usr/aarch64-linux-gnu").value_or("/");
  }
  // With a dot after it, only a directory is found.
  if (const auto directory = model::real_name(given + "/.")) {
    return *directory;
  }
  throw Failure{
      fmt::format("cannot use --sysroot {}: {}; give the directory that holds "
                  "lib/ld-linux-aarch64.so.1",
                  text::quoted(given), error_text(errno))};
}

model::Program find_program(const std::vector<std::string>& command, const std::string& sysroot) {
  const std::string& name = command.at(0);
  model::Program best{.error = ENOENT, .path = name};
  for (const std::string& path : candidates_for(name)) {
    model::Program program = model::resolve_program(path, command, sysroot);
    if (program.error == 0 && program.kind == model::Header::kAarch64) {
      return program;
    }
    const bool exists = program.lacks_loader || !program.path.ends_with(path) ||
                        (program.error != ENOENT && program.error != ENOTDIR);
    if (exists && best.error != 0 && !best.lacks_loader) {
      best = std::move(program);
    }
  }
  throw why_not(name, best, sysroot);
}

}  // namespace armpmu::cli
