// SPDX-License-Identifier: GPL-2.0-only OR MIT
//
// The architecture's registers and fields. They are stated here apart from the driver's
// definitions on purpose: a wrong bit there must not become right by being shared.
#pragma once

#include <cstdint>
#include <string>

#include "cores/events.h"

namespace armpmu::sim {

enum class Reg : std::uint8_t {
  pmcr,
  pmcntenset,
  pmcntenclr,
  pmintenset,
  pmintenclr,
  pmovsset,
  pmovsclr,
  pmswinc,
  pmselr,
  pmxevtyper,
  pmxevcntr,
  pmevtyper,
  pmevcntr,
  pmccntr,
  pmccfiltr,
  pmuserenr,
  pmceid0,
  pmceid1,
  pmceid2,  // AArch32's view of PMCEID0's upper half
  pmceid3,
  pmmir,
};

/// A register; `index` is the n of PMEVTYPER<n> and PMEVCNTR<n>.
struct Register {
  constexpr Register(Reg which, unsigned n = 0) : id{which}, index{n} {}  // NOLINT(*-explicit-*)
  bool operator==(const Register&) const = default;

  Reg id;
  unsigned index;
};

/// Arm's name for it, such as "PMEVCNTR3".
std::string name_of(Register reg);

namespace pmcr {
inline constexpr std::uint32_t enable = 1U << 0;
inline constexpr std::uint32_t reset_events = 1U << 1;
inline constexpr std::uint32_t reset_cycles = 1U << 2;
inline constexpr std::uint32_t divide = 1U << 3;
inline constexpr std::uint32_t export_events = 1U << 4;
inline constexpr std::uint32_t disable_prohibited = 1U << 5;
inline constexpr std::uint32_t long_cycles = 1U << 6;
inline constexpr std::uint32_t long_events = 1U << 7;
inline constexpr std::uint64_t freeze = (1ULL << 9) | (1ULL << 32);
inline constexpr unsigned counters_shift = 11;
}  // namespace pmcr

/// The filter in PMEVTYPER and PMCCFILTR.
namespace filter {
inline constexpr std::uint32_t p = 1U << 31;
inline constexpr std::uint32_t u = 1U << 30;
inline constexpr std::uint32_t nsk = 1U << 29;
inline constexpr std::uint32_t nsu = 1U << 28;
inline constexpr std::uint32_t nsh = 1U << 27;
inline constexpr std::uint32_t m = 1U << 26;
}  // namespace filter

namespace pmuserenr {
inline constexpr std::uint32_t en = 1U << 0;
inline constexpr std::uint32_t sw = 1U << 1;
inline constexpr std::uint32_t cr = 1U << 2;
inline constexpr std::uint32_t er = 1U << 3;
inline constexpr std::uint32_t uen = 1U << 4;
}  // namespace pmuserenr

/// The cycle counter's number in PMSELR and in the set and clear registers.
inline constexpr unsigned cycle_counter = 31;

}  // namespace armpmu::sim
