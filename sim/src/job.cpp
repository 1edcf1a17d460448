// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "job.hpp"

#include <armpmu/uapi.h>

#include <algorithm>
#include <armpmu/count.hpp>

namespace armpmu::sim {
namespace {

// No core beats these, and the driver's timer relies on it.
constexpr std::uint64_t most_events_a_tick = 32;
constexpr std::uint64_t most_cycles_a_tick = 6;
constexpr Ticks longest_time = Duration{std::chrono::years{1}}.count();

/// The number under which work's event is kept. A page fault of no stated kind is a minor one.
Code code_in_work(Code code) {
  switch (code - first_software) {
    case ARMPMU_PAGE_FAULTS:
      return first_software + ARMPMU_MINOR_FAULTS;
    case ARMPMU_CPU_CLOCK:
    case ARMPMU_TASK_CLOCK:
    case ARMPMU_CONTEXT_SWITCHES:
    case ARMPMU_CPU_MIGRATIONS:
      throw std::invalid_argument{
          "work cannot hold clocks, switches or migrations: use lasting(), preempt() or migrate()"};
    default:
      return code;
  }
}

}  // namespace

Ticks to_ticks(Duration time) {
  if (time.count() < 0 || static_cast<Ticks>(time.count()) > longest_time) {
    throw std::invalid_argument{"a simulated time must lie between zero and a year"};
  }
  return static_cast<Ticks>(time.count());
}

Work Work::in_kernel() const {
  Work work = *this;
  work.mode = Mode::kernel;
  return work;
}

Work Work::lasting(Duration time) const {
  Work work = *this;
  work.duration = time;
  return work;
}

Work Work::at(std::vector<std::uint64_t> addresses) const {
  Work work = *this;
  work.call_chain = std::move(addresses);
  return work;
}

Job::Job(const Work& work, Silicon& silicon) : work_{work} {
  resolve(silicon);
  duration_ = fitting_duration();
  fill_in_cycles();
}

void Job::move_to(Silicon& silicon) {
  if (&silicon != silicon_) {
    resolve(silicon);
    fill_in_cycles();
  }
}

void Job::resolve(Silicon& silicon) {
  silicon_ = &silicon;
  has_cycles_ = false;
  totals_.clear();
  totals_.reserve(work_.events.size() + 1);
  for (const auto& [id, count] : work_.events) {
    if (count > longest_time) {
      throw std::invalid_argument{"work holds too many of an event: it would take over a year"};
    }
    const std::optional<Code> code = silicon.code_of(id);
    if (!code) {
      continue;
    }
    has_cycles_ = has_cycles_ || *code == APMU_EVENT_CPU_CYCLES;
    const Code kept = code_in_work(*code);
    const auto place =
        std::lower_bound(totals_.begin(), totals_.end(), std::pair<Code, std::uint64_t>{kept, 0});
    if (place != totals_.end() && place->first == kept) {
      place->second += count;
    } else {
      totals_.emplace(place, kept, count);
    }
  }
}

void Job::fill_in_cycles() {
  if (!has_cycles_) {
    totals_.emplace_back(APMU_EVENT_CPU_CYCLES, duration_);
  }
}

Ticks Job::fitting_duration() const {
  // Events that this core lacks count too: the work may yet move to one that has them.
  std::uint64_t most = 0;
  for (const Amount& amount : work_.events) {
    most = std::max(most, amount.count);
  }
  for (const auto& [code, total] : totals_) {
    most = std::max(most, total);
  }
  const std::uint64_t cycles = total_of(APMU_EVENT_CPU_CYCLES);
  const Ticks usual = has_cycles_ ? cycles : most;
  const Ticks asked = work_.duration == Duration{} ? usual : to_ticks(work_.duration);
  return std::max({asked, Ticks{1}, (most + most_events_a_tick - 1) / most_events_a_tick,
                   (cycles + most_cycles_a_tick - 1) / most_cycles_a_tick});
}

std::uint64_t Job::total_of(Code code) const {
  const auto found = std::find_if(totals_.begin(), totals_.end(),
                                  [code](const auto& total) { return total.first == code; });
  return found == totals_.end() ? 0 : found->second;
}

std::uint64_t Job::share(std::uint64_t total, Ticks time) const {
  if (time == 0 || time == duration_) {
    return time == 0 ? 0 : total;
  }
  return scale(total, time, duration_);
}

Ticks Job::until(EventAmount more) const {
  const std::uint64_t total = total_of(more.code);
  const std::uint64_t done = share(total, elapsed_);
  if (more.amount > total - done) {
    return never;
  }
  // share() rounds, so its inverse lies between those of the neighbouring amounts.
  const std::uint64_t goal = done + more.amount;
  Ticks low = std::max(elapsed_ + 1, scale(goal - 1, duration_, total));
  Ticks high = std::min(duration_, scale(goal, duration_, total) + 1);
  while (low < high) {
    const Ticks middle = low + (high - low) / 2;
    if (share(total, middle) >= goal) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low - elapsed_;
}

}  // namespace armpmu::sim
