// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <fstream>
#include <sstream>

#include <gtest/gtest.h>

#include "common/command.hpp"
#include "scripted.hpp"

namespace armpmu::cli::testing {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

class CommandTest : public ::testing::Test {
 protected:
  CommandTest() { boot({}); }

  void boot(sim::Config config) {
    machine_.reset();
    config.accuracy = [](std::uint32_t, std::uint16_t code) { return scene().accuracy(code); };
    machine_ = std::make_unique<sim::Machine>(std::move(config));
    scene() = {};
    scene().machine = machine_.get();
    scene().pass_time = [this](sim::Duration time) { machine_->sleep(time); };
    use_scene();
  }

  static void program_does(const sim::Work& work) {
    scene().program = [work](sim::Machine& machine, sim::Thread thread) {
      machine.run(thread, work);
    };
  }

  /// Runs `armpmu LINE`, split at spaces, and returns its standard error.
  std::string armpmu(std::string_view line) {
    ::testing::internal::CaptureStderr();
    status_ = dispatch(split(line, ' '));
    return ::testing::internal::GetCapturedStderr();
  }

  Lines lines(std::string_view line) {
    Lines all = split(armpmu(line), '\n');
    all.pop_back();
    return all;
  }

  /// One column of CSV, counted from 0.
  Lines column(std::size_t index, std::string_view line) {
    Lines cells = lines(line);
    for (std::string& cell : cells) {
      const Lines fields = split(cell, ',');
      cell = index < fields.size() ? fields[index] : cell;
    }
    return cells;
  }

  static std::string contents(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream{path}.rdbuf();
    return text.str();
  }

  [[nodiscard]] sim::Machine& machine() const { return *machine_; }
  [[nodiscard]] int status() const { return status_; }

 private:
  std::unique_ptr<sim::Machine> machine_;
  int status_ = 0;
};

inline ::testing::AssertionResult contains(const std::string& text, std::string_view part) {
  return ::testing::AssertionResult{text.find(part) != std::string::npos} << "looking for " << part
                                                                          << " in\n"
                                                                          << text;
}

}  // namespace armpmu::cli::testing
