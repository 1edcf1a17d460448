// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Runs the whole command in this process, on a simulated machine whose work a test describes.
#pragma once

#include <functional>

#include <armpmu/sim.hpp>

#include "common/platform.hpp"

namespace armpmu::cli::testing {

/// Stands for the program. What it runs happens at once; what it only starts happens while armpmu
/// waits, and must be done within the scene's `lasts`.
using Program = std::function<void(sim::Machine&, sim::Thread)>;

struct Scene {
  sim::Machine* machine = nullptr;
  Program program = [](sim::Machine&, sim::Thread) {};
  sim::Duration lasts{};
  int exit_code = 0;
  std::function<std::optional<Accuracy>(std::uint32_t)> accuracy = [](std::uint32_t) {
    return Accuracy::measured;
  };
  /// Takes the place of idle time, where there is no command.
  std::function<void(sim::Duration)> pass_time;
};

inline Scene& scene() {
  static Scene only;
  return only;
}

class ScriptedWorkload final : public Workload {
 public:
  [[nodiscard]] pid_t pid() const override { return static_cast<pid_t>(thread_); }

  void release() override {
    end_ = machine_.now() + scene().lasts;
    scene().program(machine_, machine_.exec(thread_, "program"));
  }

  std::optional<Exit> wait(TimeLimit limit, std::span<const int> /*descriptors*/) override {
    if (!exit_) {
      const sim::Duration left = std::max(end_ - machine_.now(), sim::Duration{});
      machine_.sleep(std::min(left, limit.value_or(left)));
      if (machine_.now() >= end_) {
        end({scene().exit_code});
      }
    }
    return exit_;
  }

  void signal(int number) override { end({0, number}); }

 private:
  void end(const Exit& exit) {
    if (!exit_) {
      machine_.exit(thread_);
      exit_ = exit;
    }
  }

  sim::Machine& machine_ = *scene().machine;
  sim::Thread thread_ = machine_.fork(machine_.current());
  sim::Duration end_{};
  std::optional<Exit> exit_;
};

class ScriptedPlatform final : public Platform {
 public:
  std::unique_ptr<Workload> start(const Launch& /*launch*/) override {
    return std::make_unique<ScriptedWorkload>();
  }
  [[nodiscard]] sim::Duration now() const override { return scene().machine->now(); }
  void sleep(sim::Duration time) override { scene().pass_time(time); }
};

/// From now on every subcommand plays scene(), in place of --sim.
inline void use_scene() {
  class AlwaysScripted final : public SimulatorOptions {
    void declare(Options& /*options*/, bool /*runs_commands*/) override {}
    std::unique_ptr<Platform> open() override { return std::make_unique<ScriptedPlatform>(); }
  };
  const RegisterSimulator registration{
      []() -> std::unique_ptr<SimulatorOptions> { return std::make_unique<AlwaysScripted>(); }};
}

}  // namespace armpmu::cli::testing
