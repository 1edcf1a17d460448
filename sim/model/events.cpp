// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "events.hpp"

#include <algorithm>

#include <armpmu/system.hpp>

#include "catalogue/tables.hpp"

namespace armpmu::model {
namespace {

class Sum {
 public:
  Sum() = default;
  Sum(Tally tally) { weights_[tally] = 1; }  // NOLINT(*-explicit-*): a tally is a sum of one

  friend Sum operator+(Sum left, const Sum& right) {
    std::transform(left.weights_.begin(), left.weights_.end(), right.weights_.begin(),
                   left.weights_.begin(), [](int one, int other) { return one + other; });
    return left;
  }
  friend Sum operator*(Sum sum, int factor) {
    for (int& weight : sum.weights_) {
      weight *= factor;
    }
    return sum;
  }

  [[nodiscard]] std::vector<Term> terms() const {
    std::vector<Term> terms;
    for (std::size_t tally = 0; tally < kTallyCount; ++tally) {
      if (weights_[tally] != 0) {
        terms.push_back({static_cast<Tally>(tally), weights_[tally]});
      }
    }
    return terms;
  }

 private:
  std::array<int, kTallyCount> weights_{};
};

template <class... Tallies>
Sum all(Tallies... tallies) {
  return (Sum{tallies} + ...);
}

struct Row {
  std::uint16_t code;
  Sum sum;
  int divisor = 1;
};

Sum immediate_branches() {
  return all(kConditionalBranches, kDirectBranches);
}
Sum branches() {
  return immediate_branches() + kIndirectBranches + kReturns;
}
Sum taken_branches() {
  return all(kTakenConditionals, kDirectBranches, kIndirectBranches, kReturns);
}
Sum mispredicts() {
  return all(kConditionalMisses, kIndirectMisses, kReturnMisses);
}
Sum l2_refills() {
  return all(kL2FetchRefills, kL2ReadRefills, kL2WriteRefills);
}
Sum l3_refills() {
  return all(kL3FetchRefills, kL3ReadRefills, kL3WriteRefills);
}

// Where the slots of a cycle go, when no instruction retires in them.
struct LostSlots {
  static constexpr int kL2TlbCycles = 3;
  static constexpr int kWalkCycles = 30;
  static constexpr int kDivideCycles = 8;
  static constexpr int kBarrierCycles = 10;
  // Arm's top-down formulas take this many cycles of each mispredict to be booked as stalls.
  static constexpr int kFlushCycles = 4;

  Sum fetch_cache, fetch_tlb, frontend_flush, frontend;
  Sum load_cache, load_tlb, loads, stores, memory, backend;
  Sum wrong_path;

  explicit LostSlots(const Timing& timing) {
    const int width = timing.width;
    const auto waiting = [&](Tally tally, int cycles, int overlap) {
      return Sum{tally} * std::max(cycles * width / overlap, 0);
    };
    const auto for_cache = [&](Tally l1, Tally l2, Tally l3, int overlap) {
      return waiting(l1, timing.l2, overlap) + waiting(l2, timing.l3, overlap) +
             waiting(l3, timing.memory, overlap);
    };
    const auto for_tlb = [&](Tally refills, Tally walks, int overlap) {
      return waiting(refills, kL2TlbCycles, overlap) + waiting(walks, kWalkCycles, overlap);
    };
    fetch_cache = for_cache(kL1iRefills, kL2FetchRefills, kL3FetchRefills, 1);
    fetch_tlb = for_tlb(kItlbRefills, kFetchWalks, 1);
    frontend_flush = mispredicts() * ((kFlushCycles - timing.backend_flush) * width);
    frontend = fetch_cache + fetch_tlb + frontend_flush + taken_branches() * (width / 2);

    load_cache = for_cache(kL1dReadRefills, kL2ReadRefills, kL3ReadRefills, timing.overlap);
    load_tlb = for_tlb(kDtlbReadRefills, kReadWalks, timing.overlap);
    loads = load_cache + load_tlb;
    const int buffered = 4 * timing.overlap;
    stores = for_cache(kL1dWriteRefills, kL2WriteRefills, kL3WriteRefills, buffered) +
             for_tlb(kDtlbWriteRefills, kWriteWalks, buffered);
    memory = loads + stores;
    backend = memory + all(kReads, kWrites, kVector, kFloat, kCrypto, kSve) +
              Sum{kInstructions} * (width / 8) + Sum{kMultiplies} * (width / 2) +
              waiting(kDivides, kDivideCycles, 1) +
              all(kIsbs, kDsbs, kDmbs, kAtomics, kExclusiveStores) * (kBarrierCycles * width) +
              mispredicts() * (timing.backend_flush * width);
    wrong_path = mispredicts() * ((timing.mispredict - kFlushCycles) * width);
  }
};

std::vector<Row> exact_counts() {
  return {
      {APMU_EVENT_LD_RETIRED, kLoads},
      {APMU_EVENT_ST_RETIRED, kStores},
      {APMU_EVENT_INST_RETIRED, kInstructions},
      {APMU_EVENT_EXC_SVC, kSystemCalls},
      {APMU_EVENT_SW_INCR, {}},  // only the program itself fires it
  };
}

std::vector<Row> exact_branches() {
  return {
      {APMU_EVENT_PC_WRITE_RETIRED, branches()},
      {APMU_EVENT_BR_IMMED_RETIRED, immediate_branches()},
      {APMU_EVENT_BR_RETURN_RETIRED, kReturns},
      {APMU_EVENT_BR_RETIRED, branches()},
      {APMU_EVENT_BR_IND_RETIRED, all(kIndirectBranches, kReturns)},
  };
}

// A real core counts these on mispredicted paths too. The model runs none.
std::vector<Row> speculated_operations() {
  return {
      {APMU_EVENT_MEM_ACCESS, all(kReads, kWrites)},
      {APMU_EVENT_MEM_ACCESS_RD, kReads},
      {APMU_EVENT_MEM_ACCESS_WR, kWrites},
      {APMU_EVENT_INST_SPEC, kInstructions},
      {APMU_EVENT_LDREX_SPEC, kExclusiveLoads},
      {APMU_EVENT_STREX_SPEC, kExclusiveStores},
      {APMU_EVENT_LD_SPEC, kLoads},
      {APMU_EVENT_ST_SPEC, kStores},
      {APMU_EVENT_LDST_SPEC, all(kLoads, kStores) + Sum{kAtomics} * -1},
      {APMU_EVENT_DP_SPEC, kInteger},
      {APMU_EVENT_ASE_SPEC, kVector},
      {APMU_EVENT_VFP_SPEC, kFloat},
      {APMU_EVENT_CRYPTO_SPEC, kCrypto},
      {APMU_EVENT_ISB_SPEC, kIsbs},
      {APMU_EVENT_DSB_SPEC, kDsbs},
      {APMU_EVENT_DMB_SPEC, kDmbs},
      {APMU_EVENT_RC_LD_SPEC, kAcquires},
      {APMU_EVENT_RC_ST_SPEC, kReleases},
      {APMU_EVENT_SVE_INST_SPEC, kSve},
      {APMU_EVENT_L1D_CACHE, all(kReads, kWrites)},
      {APMU_EVENT_L1D_CACHE_RD, kReads},
      {APMU_EVENT_L1D_CACHE_WR, kWrites},
      {APMU_EVENT_L1D_TLB, all(kReads, kWrites)},
      {APMU_EVENT_L1D_TLB_RD, kReads},
      {APMU_EVENT_L1D_TLB_WR, kWrites},
      {APMU_EVENT_L1I_CACHE, kFetches},
      {APMU_EVENT_L1I_TLB, kFetches},
  };
}

std::vector<Row> predictions() {
  return {
      {APMU_EVENT_BR_MIS_PRED, mispredicts()},
      {APMU_EVENT_BR_MIS_PRED_RETIRED, mispredicts()},
      {APMU_EVENT_BR_PRED, branches()},
      {APMU_EVENT_PC_WRITE_SPEC, branches()},
      {APMU_EVENT_BR_IMMED_SPEC, immediate_branches()},
      {APMU_EVENT_BR_RETURN_SPEC, kReturns},
      {APMU_EVENT_BR_INDIRECT_SPEC, all(kIndirectBranches, kReturns)},
  };
}

std::vector<Row> misses() {
  const Sum l2_reads = all(kL1iRefills, kL1dReadRefills);
  const Sum l2_writes = all(kL1dWriteRefills, kL1dWriteBacks);
  return {
      {APMU_EVENT_L1I_CACHE_REFILL, kL1iRefills},
      {APMU_EVENT_L1D_CACHE_REFILL, all(kL1dReadRefills, kL1dWriteRefills)},
      {APMU_EVENT_L1D_CACHE_REFILL_RD, kL1dReadRefills},
      {APMU_EVENT_L1D_CACHE_REFILL_WR, kL1dWriteRefills},
      {APMU_EVENT_L1D_CACHE_LMISS_RD, kL1dReadRefills},
      {APMU_EVENT_L1D_CACHE_WB, kL1dWriteBacks},
      {APMU_EVENT_L1D_CACHE_WB_VICTIM, kL1dWriteBacks},
      {APMU_EVENT_L2D_CACHE, l2_reads + l2_writes},
      {APMU_EVENT_L2D_CACHE_RD, l2_reads},
      {APMU_EVENT_L2D_CACHE_WR, l2_writes},
      {APMU_EVENT_L2D_CACHE_REFILL, l2_refills()},
      {APMU_EVENT_L2D_CACHE_REFILL_RD, all(kL2FetchRefills, kL2ReadRefills)},
      {APMU_EVENT_L2D_CACHE_REFILL_WR, kL2WriteRefills},
      {APMU_EVENT_L2D_CACHE_WB, kL2WriteBacks},
      {APMU_EVENT_L2D_CACHE_WB_VICTIM, kL2WriteBacks},
      {APMU_EVENT_L1I_TLB_REFILL, kItlbRefills},
      {APMU_EVENT_L1D_TLB_REFILL, all(kDtlbReadRefills, kDtlbWriteRefills)},
      {APMU_EVENT_L1D_TLB_REFILL_RD, kDtlbReadRefills},
      {APMU_EVENT_L1D_TLB_REFILL_WR, kDtlbWriteRefills},
      {APMU_EVENT_L2D_TLB, all(kItlbRefills, kDtlbReadRefills, kDtlbWriteRefills)},
      {APMU_EVENT_L2D_TLB_RD, all(kItlbRefills, kDtlbReadRefills)},
      {APMU_EVENT_L2D_TLB_WR, kDtlbWriteRefills},
      {APMU_EVENT_L2D_TLB_REFILL, all(kFetchWalks, kReadWalks, kWriteWalks)},
      {APMU_EVENT_L2D_TLB_REFILL_RD, all(kFetchWalks, kReadWalks)},
      {APMU_EVENT_L2D_TLB_REFILL_WR, kWriteWalks},
      {APMU_EVENT_DTLB_WALK, all(kReadWalks, kWriteWalks)},
      {APMU_EVENT_ITLB_WALK, kFetchWalks},
  };
}

// Whatever caused it, a refill of L2 reaches the last level as a read.
std::vector<Row> last_level_misses() {
  return {
      {APMU_EVENT_L3D_CACHE, l2_refills()},           {APMU_EVENT_L3D_CACHE_RD, l2_refills()},
      {APMU_EVENT_LL_CACHE_RD, l2_refills()},         {APMU_EVENT_L3D_CACHE_REFILL, l3_refills()},
      {APMU_EVENT_L3D_CACHE_REFILL_RD, l3_refills()}, {APMU_EVENT_LL_CACHE_MISS_RD, l3_refills()},
  };
}

std::vector<Row> estimates(const LostSlots& lost, int width) {
  const Sum stalled = lost.frontend + lost.backend;
  const Sum issued = lost.wrong_path + kInstructions;
  return {
      {APMU_EVENT_CPU_CYCLES, issued + stalled, width},
      {APMU_EVENT_STALL_FRONTEND, lost.frontend, width},
      {APMU_EVENT_STALL_BACKEND, lost.backend, width},
      {APMU_EVENT_STALL, stalled, width},
      {APMU_EVENT_OP_RETIRED, kInstructions},
      {APMU_EVENT_OP_SPEC, issued},
      {APMU_EVENT_STALL_SLOT_BACKEND, lost.backend},
      {APMU_EVENT_STALL_SLOT_FRONTEND, lost.frontend},
      {APMU_EVENT_STALL_SLOT, stalled},
      {APMU_EVENT_STALL_BACKEND_MEM, lost.memory, width},
      {APMU_EVENT_STALL_FRONTEND_FLUSH, lost.frontend_flush, width},
  };
}

// Those of the events with these names that are the core's own.
std::vector<Row> own_rows(const CoreType& core, std::initializer_list<std::string_view> names,
                          const Sum& sum, int divisor = 1) {
  std::vector<Row> rows;
  for (const std::string_view name : names) {
    if (const auto code = detail::find_own(core.midr, name)) {
      rows.push_back({static_cast<std::uint16_t>(*code), sum, divisor});
    }
  }
  return rows;
}

}  // namespace

std::vector<Formula> formulas_of(const CoreType& core, const Profile& profile) {
  std::vector<Formula> formulas;
  const auto add = [&](Accuracy accuracy, Blame blame, const std::vector<Row>& rows) {
    for (const Row& row : rows) {
      formulas.push_back(
          {row.code, accuracy, blame, row.sum.terms(), static_cast<std::uint64_t>(row.divisor)});
    }
  };
  const LostSlots lost{profile.timing};
  add(Accuracy::exact, Blame::kAny, exact_counts());
  add(Accuracy::exact, Blame::kBranch, exact_branches());
  add(Accuracy::modelled, Blame::kAny, speculated_operations());
  add(Accuracy::modelled, Blame::kBranch, predictions());
  add(Accuracy::modelled, Blame::kLastMiss, misses());
  add(Accuracy::estimated, Blame::kLastMiss, estimates(lost, profile.timing.width));
  if (profile.geometry.l3.size != 0) {
    add(Accuracy::modelled, Blame::kLastMiss, last_level_misses());
  }
  if (profile.is_own) {  // The in-order cores tell the causes of their stalls.
    const auto stalls = [&](std::initializer_list<std::string_view> names, const Sum& slots) {
      add(Accuracy::estimated, Blame::kLastMiss,
          own_rows(core, names, slots, profile.timing.width));
    };
    add(Accuracy::exact, Blame::kBranch,
        own_rows(core, {"BR_COND", "BR_COND_PRED"}, kConditionalBranches));
    add(Accuracy::modelled, Blame::kBranch,
        own_rows(core, {"BR_COND_MISPRED", "BR_COND_MIS_PRED"}, kConditionalMisses));
    stalls({"IC_DEP_STALL", "STALL_FRONTEND_CACHE"}, lost.fetch_cache);
    stalls({"IUTLB_DEP_STALL", "STALL_FRONTEND_TLB"}, lost.fetch_tlb);
    stalls({"LD_DEP_STALL", "STALL_BACKEND_LD"}, lost.loads);
    stalls({"ST_DEP_STALL", "STALL_BACKEND_ST"}, lost.stores);
  }
  return formulas;
}

}  // namespace armpmu::model
