// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sim/simulated_workload.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <armpmu/text.hpp>

#include "common/failure.hpp"
#include "sim/launch.hpp"
#include "sim/qemu.hpp"
#include "sim/tasks.hpp"

namespace armpmu::cli {
namespace {

// How long a process that was killed, or a signal that just missed the wait, can go unnoticed.
constexpr std::chrono::milliseconds sweep_interval{20};
// A sampler gets to empty its rings this often, since a message may be a sample.
constexpr unsigned messages_in_a_turn = 32;

std::unique_ptr<Workload> start_qemu(const Simulation& simulation, const model::Link& link,
                                     Launch launch) {
  // On a mixed machine a program may use only what every core has.
  const SimulatedCore& plainest = *std::min_element(
      simulation.cores.begin(), simulation.cores.end(), [](const auto& one, const auto& other) {
        return one.profile().instruction_set.rank < other.profile().instruction_set.rank;
      });
  const std::string sysroot = find_sysroot(simulation.sysroot);
  const model::Program program = find_program(launch.command, sysroot);
  model::Settings& settings = link.settings();
  const std::string plugin = find_plugin();
  settings.qemu.assign(find_qemu(plugin));
  settings.plugin.assign(plugin);
  settings.sysroot.assign(sysroot);
  settings.instruction_set = plainest.profile().instruction_set;
  settings.midr = plainest.midr();
  settings.fetch_line = plainest.profile().geometry.l1i.line;
  settings.sampled = launch.sampled;
  launch.command = model::qemu_command(link, SimulatedTasks::first_channel, program);
  return start_process(launch);
}

class SimulatedWorkload final : public Workload {
 public:
  SimulatedWorkload(Simulation& simulation, const Launch& launch)
      : simulation_{simulation},
        qemu_{start_qemu(simulation, link_, launch)},
        tasks_{simulation.machine, simulation.cores, link_, qemu_->pid()} {}

  ~SimulatedWorkload() override { link_.close(); }

  [[nodiscard]] pid_t pid() const override { return qemu_->pid(); }
  void release() override { qemu_->release(); }
  void signal(int number) override { qemu_->signal(number); }

  std::optional<Exit> wait(TimeLimit limit, std::span<const int> descriptors) override {
    const auto start = simulation_.now();
    for (unsigned served = 0; !exit_ && served < messages_in_a_turn; ++served) {
      if (limit && served > 0 && simulation_.now() - start >= *limit) {
        return std::nullopt;
      }
      const auto channel = link_.next(sweep_interval);
      if (!channel) {
        const bool idles = limit && tasks_.started() && tasks_.are_waiting();
        notice_exits(descriptors);
        simulation_.waited += idles && !exit_ ? sweep_interval : std::chrono::milliseconds{};
        return exit_;
      }
      tasks_.serve(*channel);
      simulation_.missed_a_program = tasks_.missed_a_program();
    }
    notice_exits(descriptors);
    return exit_;
  }

 private:
  void notice_exits(std::span<const int> descriptors) {
    if (exit_) {
      return;
    }
    const std::optional<Exit> exit = qemu_->wait(std::chrono::nanoseconds{}, descriptors);
    if (!exit) {
      tasks_.sweep();
      return;
    }
    link_.close();
    tasks_.end_all();
    if (!tasks_.started() && !interrupted()) {
      if (exit->signal != 0) {
        throw Failure{
            fmt::format("QEMU died of signal {} while it loaded the program, which may be "
                        "cut short or damaged; build or copy it again",
                        exit->signal),
            exit_cannot_run};
      }
      throw Failure{
          fmt::format("{} did not start the program with armpmu's plugin, and may be "
                      "built without plugins; {}",
                      text::quoted(link_.settings().qemu.str()), qemu_remedy())};
    }
    // The user and system times are QEMU's, and say nothing of the program.
    exit_ = Exit{.code = exit->code, .signal = exit->signal, .notes = tasks_.notes()};
  }

  Simulation& simulation_;
  model::Link link_ = model::Link::create();
  std::unique_ptr<Workload> qemu_;
  SimulatedTasks tasks_;
  std::optional<Exit> exit_;
};

}  // namespace

std::unique_ptr<Workload> start_simulated(Simulation& simulation, const Launch& launch) {
  return std::make_unique<SimulatedWorkload>(simulation, launch);
}

}  // namespace armpmu::cli
