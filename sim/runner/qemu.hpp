// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <string>

namespace armpmu::sim {

/// The plugin that was built or installed with this command.
std::string find_plugin();

/// $ARMPMU_QEMU, or else the QEMU beside the plugin, or else the one on PATH. Throws an Error
/// unless it has the name and version whose internals the plugin knows.
std::string find_qemu(const std::string& plugin);

/// What to do where QEMU cannot serve.
std::string qemu_remedy();

}  // namespace armpmu::sim
