// Runs between LLVM's allocator and its rewriter, and changes only which register each value gets.
// Values in two registers that overlap in time form chains, and the two can swap along any chain.
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/LiveRegMatrix.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/VirtRegMap.h>

#include <bitset>

#include "compile/machine/passes.h"
#include "register_costs.h"

namespace hone::x86 {

using namespace llvm;

namespace {

constexpr int kSweeps = 4;

class Coloring {
 public:
  Coloring(MachineFunction& function, LiveIntervals& intervals, LiveRegMatrix& fixed,
           VirtRegMap& map)
      : registers_(function.getRegInfo()),
        intervals_(intervals),
        fixed_(fixed),
        map_(map),
        costs_(function, map) {
    for (const auto [value, number] : enumerate(costs_.values())) {
      for (const LiveRange::Segment& each : intervals.getInterval(number))
        spans_[costs_.color(value)].push_back({each.start, each.end, static_cast<unsigned>(value)});
    }
    for (auto& spans : spans_) std::ranges::sort(spans, {}, &Span::start);
  }

  bool sweep() {
    const auto changed = std::exchange(changed_, {});
    for (Color first = 0; first < kColors; ++first) {
      for (Color second = 0; second < first; ++second) {
        if ((changed[first] || changed[second]) && costs_.may_gain(first, second) &&
            improve(first, second))
          changed_.set(first).set(second);
      }
    }
    return changed_.any();
  }

  void assign() {
    for (const auto [value, number] : enumerate(costs_.values())) {
      const MCRegister chosen = register_for(value, costs_.color(value));
      if (!chosen.isValid()) continue;
      map_.clearVirt(number);
      map_.assignVirt2Phys(number, chosen);
    }
  }

 private:
  struct Span {
    SlotIndex start;
    SlotIndex end;
    unsigned value;
  };

  // None for a value in a high byte, which stays where it is.
  MCRegister register_for(unsigned value, Color color) const {
    return costs_.like(map_.getPhys(costs_.values()[value]), color);
  }

  // The matrix is asked only about what is fixed: it does not see every value that spilling made.
  bool fits(unsigned value, Color color) {
    const auto [known, is_new] = fits_.try_emplace((value * kColors) + color);
    if (!is_new) return known->second;
    const Register number = costs_.values()[value];
    const MCRegister wanted = register_for(value, color);
    const LiveInterval& life = intervals_.getInterval(number);
    known->second = wanted.isValid() && registers_.isAllocatable(wanted) &&
                    registers_.getRegClass(number)->contains(wanted) &&
                    !fixed_.checkRegMaskInterference(life, wanted) &&
                    !fixed_.checkRegUnitInterference(life, wanted);
    return known->second;
  }

  // `spans` are in order. Each chain is a run of them with no gap, joined by values in several.
  static std::vector<SmallVector<unsigned>> chains_of(ArrayRef<Span> spans) {
    SmallDenseMap<unsigned, unsigned, 32> first_runs;
    SmallVector<unsigned> values;
    IntEqClasses runs;
    unsigned count = 0;
    for (SlotIndex end; const Span& span : spans) {
      if (count == 0 || end <= span.start) {
        runs.grow(++count);
        end = span.end;
      }
      end = std::max(end, span.end);
      const auto [first, is_new] = first_runs.try_emplace(span.value, count - 1);
      if (is_new) values.push_back(span.value);
      runs.join(first->second, count - 1);
    }
    runs.compress();
    std::vector<SmallVector<unsigned>> chains(runs.getNumClasses());
    for (const unsigned value : values) chains[runs[first_runs[value]]].push_back(value);
    return chains;
  }

  bool improve(Color first, Color second) {
    std::vector<Span> spans;
    std::ranges::merge(spans_[first], spans_[second], std::back_inserter(spans), {}, &Span::start,
                       &Span::start);
    const auto may_swap = [&](ArrayRef<unsigned> chain) {
      return all_of(
          chain, [&](unsigned value) { return fits(value, first + second - costs_.color(value)); });
    };
    auto chains = chains_of(spans);
    bool has_gained = false;
    for (const auto& chain : chains)
      has_gained |= costs_.swap_if_shorter(chain, first, second, [&] { return may_swap(chain); });
    // Only all of them together can free a register that has to be saved.
    SmallVector<unsigned> all;
    for (const auto& chain : chains) {
      if (chains.size() > 1 && may_swap(chain)) all.append(chain);
    }
    has_gained |= costs_.swap_if_shorter(all, first, second, [] { return true; });
    if (!has_gained) return false;
    spans_[first].clear();
    spans_[second].clear();
    for (const Span& span : spans) spans_[costs_.color(span.value)].push_back(span);
    return true;
  }

  const MachineRegisterInfo& registers_;
  LiveIntervals& intervals_;
  LiveRegMatrix& fixed_;
  VirtRegMap& map_;
  RegisterCosts costs_;
  std::array<std::vector<Span>, kColors> spans_;
  std::bitset<kColors> changed_ = ~0U;  // Since the last sweep began.
  DenseMap<unsigned, bool> fits_;
};

class Recoloring : public MachineFunctionPass {
 public:
  static inline char ID = 0;  // NOLINT(readability-identifier-naming): LLVM's registry reads it.

  Recoloring() : MachineFunctionPass(ID) {}

 protected:
  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.addRequired<LiveIntervalsWrapperPass>();
    usage.addRequired<LiveRegMatrixWrapperLegacy>();
    usage.addRequired<VirtRegMapWrapperLegacy>();
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction& function) override {
    if (!may_compact(function)) return false;
    LiveRegMatrix& matrix = getAnalysis<LiveRegMatrixWrapperLegacy>().getLRM();
    matrix.invalidateVirtRegs();
    Coloring coloring(function, getAnalysis<LiveIntervalsWrapperPass>().getLIS(), matrix,
                      getAnalysis<VirtRegMapWrapperLegacy>().getVRM());
    for (int sweep = 0; sweep < kSweeps && coloring.sweep();) ++sweep;
    coloring.assign();
    return true;
  }
};

}  // namespace

}  // namespace hone::x86

llvm::AnalysisID hone::recoloring() {
  static const llvm::RegisterPass<x86::Recoloring> entry("hone-recolor", "Hone: recolor");
  return entry.getTypeInfo();
}
