// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/program.hpp"

namespace armpmu::sim {

/// The value of a variable, unless it is unset or empty.
std::string variable_or(const char* name, const char* otherwise);
/// Where a shell would look for a program.
std::vector<std::string> candidates_for(const std::string& name);

/// The files that a simulated run needs. Each function throws an Error that names the remedy.

/// --sysroot as an absolute name, or else the cross toolchain's.
std::string find_sysroot(const std::string& given);
/// The AArch64 program that a command comes to.
model::Program find_program(const std::vector<std::string>& command, const std::string& sysroot);

}  // namespace armpmu::sim
