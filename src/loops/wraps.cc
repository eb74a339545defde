#include "loops/wraps.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

#include "loops/llvm.h"

namespace hone::loops {

using namespace llvm;

namespace {

// Gathers the widths of the counters that are extended, and so might wrap.
struct NarrowCounters {
  const Loop& loop;
  SmallPtrSet<Type*, 2> types;

  bool follow(const SCEV* part) {
    const auto counts = [&](const SCEV* each) {
      return isa<SCEVAddRecExpr>(each) && cast<SCEVAddRecExpr>(each)->getLoop() == &loop;
    };
    if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(part) &&
        SCEVExprContains(part->operands()[0], counts))
      types.insert(part->operands()[0]->getType());
    return true;
  }
  bool isDone() const { return types.size() > 1; }
};

bool mixes_narrow_counters(const Loop& loop, ScalarEvolution& evolution) {
  NarrowCounters counters = {loop, {}};
  const auto visit = [&](Value* value) {
    if (value && evolution.isSCEVable(value->getType()))
      visitAll(evolution.getSCEV(value), counters);
  };
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      visit(getLoadStorePointerOperand(&instruction));
      if (isa<ICmpInst>(instruction)) for_each(instruction.operand_values(), visit);
    }
  }
  return counters.isDone();
}

}  // namespace

PreservedAnalyses VectorizerGuard::run(Function& function,
                                       FunctionAnalysisManager& analyses) const {
  if (!is_wanted()) return PreservedAnalyses::all();
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() ||
        !mixes_narrow_counters(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function)))
      continue;
    addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  }
  return PreservedAnalyses::all();
}

}  // namespace hone::loops
