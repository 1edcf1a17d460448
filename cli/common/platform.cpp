// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/platform.hpp"

#include <armpmu/catalogue.hpp>

#include "common/failure.hpp"

namespace armpmu::cli {
namespace {

SimulatorFactory& simulator_factory() {
  static SimulatorFactory factory = nullptr;
  return factory;
}

}  // namespace

std::unique_ptr<Workload> Platform::start(const Launch& launch) {
  return start_process(launch);
}

std::chrono::nanoseconds Platform::now() const {
  return std::chrono::steady_clock::now().time_since_epoch();
}

RegisterSimulator::RegisterSimulator(SimulatorFactory factory) noexcept {
  simulator_factory() = factory;
}

void PlatformOptions::declare(Options& options, bool runs_commands) {
  options.value("--events", "FILE", event_files_,
                "add a core or events from Arm's or perf's JSON, or from an OProfile events file");
  if (simulator_factory() != nullptr) {
    simulator_ = simulator_factory()();
    simulator_->declare(options, runs_commands);
    return;
  }
  const auto refuse = [](const std::string&) {
    throw Failure{"this build has no simulator; build armpmu with -DARMPMU_WITH_SIM=ON"};
  };
  options.custom("--sim", "CORE", refuse, "use a simulated core (not in this build)");
}

std::unique_ptr<Platform> PlatformOptions::open() const {
  if (!event_files_.empty()) {
    Catalogue catalogue = Catalogue::current();
    for (const std::string& file : event_files_) {
      for (const std::string& warning : catalogue.load(file)) {
        warn(warning);
      }
    }
    Catalogue::install(std::move(catalogue));
  }
  std::unique_ptr<Platform> simulated = simulator_ ? simulator_->open() : nullptr;
  return simulated ? std::move(simulated) : std::make_unique<Platform>();
}

}  // namespace armpmu::cli
