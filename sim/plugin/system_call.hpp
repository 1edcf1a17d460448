// SPDX-License-Identifier: GPL-2.0-only OR MIT
#pragma once

#include <array>
#include <cstdint>

namespace armpmu::plugin {

/// One of the program's, by its AArch64 number.
struct SystemCall {
  enum Number : std::int64_t {
    kOpenAt = 56,
    kRead = 63,
    kReadLinkAt = 78,
    kExitGroup = 94,
    kSetRobustList = 99,
    kMunmap = 215,
    kClone = 220,
    kExecve = 221,
    kMmap = 222,
    kMprotect = 226,
    kPrlimit = 261,
    kGetRandom = 278,
  };

  std::int64_t number = 0;
  std::array<std::uint64_t, 3> arguments{};
};

}  // namespace armpmu::plugin
