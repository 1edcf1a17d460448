// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <iterator>

#include <fmt/ranges.h>

#include "common/help.hpp"
#include "common/machine.hpp"
#include "doctor/checks.hpp"

namespace armpmu::cli {
namespace {

struct KernelOption {
  std::string_view name;
  std::string_view without;
};

constexpr std::array wanted_kernel_options{
    KernelOption{"CONFIG_MODULES", "no module loads"},
    KernelOption{"CONFIG_PERF_EVENTS", "the module does not build"},
    KernelOption{"CONFIG_TRACEPOINTS", "only whole CPUs can be counted"},
    KernelOption{"CONFIG_KPROBES", "record may miss libraries that are loaded late"},
};

std::string kernel_configuration(std::string_view release) {
  for (const std::string& path : {fmt::format("/boot/config-{}", release),
                                  fmt::format("/lib/modules/{}/build/.config", release)}) {
    if (std::ifstream file{path}) {
      return {std::istreambuf_iterator<char>{file}, {}};
    }
  }
  return {};
}

std::string board_name() {
  for (const char* const path :
       {"/sys/firmware/devicetree/base/model", "/sys/class/dmi/id/product_name",
        "/sys/firmware/devicetree/base/compatible"}) {
    if (std::string name = first_line_of(path); !name.empty()) {
      return name;
    }
  }
  return "not named by its firmware";
}

bool demands_signed_modules() {
  const std::string lockdown = first_line_of("/sys/kernel/security/lockdown");
  return first_line_of("/sys/module/module/parameters/sig_enforce") == "Y" ||
         (!lockdown.empty() && lockdown.find("[none]") == std::string::npos);
}

Finding check_module(std::string_view machine) {
  if (::access("/sys/module/armpmu", F_OK) == 0) {
    const std::string version = first_line_of("/sys/module/armpmu/version");
    return {Verdict::ok, "module", version.empty() ? "loaded" : "loaded, version " + version};
  }
  if (!machine.starts_with("aarch64") && !machine.starts_with("arm")) {
    return {Verdict::failed, "module",
            fmt::format("this machine is {}, and the module is for Arm", machine),
            "use --sim CORE, or scripts/vm for a guest with the module"};
  }
  if (demands_signed_modules()) {
    return {Verdict::failed, "module", "not loaded, and this kernel takes signed modules only",
            "enrol DKMS's key with 'mokutil --import', then 'sudo modprobe armpmu'"};
  }
  return {Verdict::failed, "module", "not loaded",
          "'sudo modprobe armpmu' or 'sudo insmod armpmu.ko'; if that fails, dmesg says why"};
}

}  // namespace

Finding check_kernel_options(const std::string& configuration) {
  if (configuration.empty()) {
    return {Verdict::skipped, "kernel options",
            "no configuration file here; the driver's own answers follow"};
  }
  const std::string lines = "\n" + configuration;
  std::vector<std::string_view> present;
  std::vector<std::string_view> missing;
  std::vector<std::string> effects;
  for (const KernelOption& option : wanted_kernel_options) {
    if (lines.find(fmt::format("\n{}=y", option.name)) != std::string::npos) {
      present.push_back(option.name);
    } else {
      missing.push_back(option.name);
      effects.push_back(fmt::format("without {} {}", option.name, option.without));
    }
  }
  if (missing.empty()) {
    return {Verdict::ok, "kernel options", fmt::format("{}", fmt::join(present, " "))};
  }
  return {Verdict::warning, "kernel options", fmt::format("{}", fmt::join(effects, "; ")),
          fmt::format("use a kernel built with {}", fmt::join(missing, ", "))};
}

Findings check_host() {
  utsname kernel{};
  ::uname(&kernel);
  return {
      {Verdict::ok, "command",
       fmt::format("armpmu {}, {}-bit", command_version(), 8 * sizeof(void*))},
      {Verdict::ok, "board", board_name()},
      {Verdict::ok, "kernel",
       fmt::format("{} {} {}, {} KiB pages", kernel.release, kernel.version, kernel.machine,
                   ::sysconf(_SC_PAGESIZE) / 1024)},
      check_kernel_options(kernel_configuration(kernel.release)),
      check_module(kernel.machine),
  };
}

}  // namespace armpmu::cli
