// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <armpmu/sim/runner.hpp>
#include <armpmu/system.hpp>

#include "model/events.hpp"
#include "model/link.hpp"

namespace armpmu::sim {

/// The model of one kind of core: turns a thread's tallies into that core's events.
class SimulatedCore {
 public:
  /// Throws for a core that cannot run AArch64 programs.
  SimulatedCore(const CoreType& type, const RunnerOptions& options);

  [[nodiscard]] std::uint32_t midr() const { return midr_; }
  [[nodiscard]] const model::Profile& profile() const { return profile_; }
  /// Its caches, and whose they are if not its own.
  [[nodiscard]] std::string describe() const;
  /// Null for an event that the model does not produce.
  [[nodiscard]] const model::Formula* formula(std::uint32_t code) const;

  /// What happened between two totals of one thread. Rounding errors do not add up.
  [[nodiscard]] Work work(const model::Totals& before, const model::Totals& after) const;
  /// Makes the thread stop where its headroom ends.
  void watch(model::Channel& channel, const model::Totals& totals, const Headroom& headroom) const;

 private:
  [[nodiscard]] Duration time_at(const model::Totals& totals) const;

  std::string name_;
  std::uint32_t midr_;
  model::Profile profile_;
  std::vector<model::Formula> formulas_;
};

}  // namespace armpmu::sim
