#include "compile/branches.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compile/options.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

// A branch that goes its rarer way this often may be one that the processor cannot foresee.
constexpr double kUnpredictable = 0.08;

constexpr uint32_t kOneSided = 200;

constexpr unsigned kLeastThreadedCases = 12;
constexpr uint64_t kMaxThreadedValues = 512;

constexpr std::string_view kSpeculation =
    "simplifycfg<speculate-unpredictables;hoist-common-insts;sink-common-insts;bonus-inst-"
    "threshold=2>,instcombine<no-verify-fixpoint>";

SmallVector<BasicBlock*> blocks_of(Function& function) {
  return SmallVector<BasicBlock*>(make_pointer_range(function));
}

bool has(const Choices& settings, std::string_view name) {
  return pool::has(pool::function_settings(), settings, name);
}

bool mark_unpredictable(ArrayRef<BasicBlock*> blocks) {
  bool marked = false;
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      uint64_t taken = 0;
      uint64_t other = 0;
      if (!isa<BranchInst, SelectInst>(instruction) ||
          !extractBranchWeights(instruction, taken, other) ||
          static_cast<double>(std::min(taken, other)) <
              kUnpredictable * static_cast<double>(taken + other)) {
        continue;
      }
      instruction.setMetadata(LLVMContext::MD_unpredictable,
                              MDBuilder(block->getContext()).createUnpredictable());
      marked = true;
    }
  }
  return marked;
}

// The code generator makes a branch of a select that it takes to be one-sided.
bool mark_predictable(ArrayRef<BasicBlock*> blocks) {
  bool marked = false;
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      uint64_t taken = 0;
      uint64_t other = 0;
      if (!isa<SelectInst>(instruction) || instruction.getType()->isIntOrIntVectorTy(1) ||
          !extractBranchWeights(instruction, taken, other)) {
        continue;
      }
      setBranchWeights(instruction, {taken > other ? kOneSided : 1, taken > other ? 1 : kOneSided},
                       false);
      marked = true;
    }
  }
  return marked;
}

void align_loops(Function& function, unsigned bytes) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->isInnermost()) addStringMetadataToLoop(loop, "llvm.loop.align", bytes);
  }
}

// The code generator copies a computed jump into each block that leads to it, but not a switch.
void thread_dispatch(SwitchInst& choice) {
  if (choice.getNumCases() < kLeastThreadedCases) return;
  ConstantRange values =
      ConstantRange::getEmpty(choice.getCondition()->getType()->getIntegerBitWidth());
  for (const auto& arm : choice.cases()) values = values.unionWith(arm.getCaseValue()->getValue());
  if (values.isSizeLargerThan(kMaxThreadedValues)) return;
  const APInt lowest =
      values.isFullSet() ? APInt::getZero(values.getBitWidth()) : values.getLower();
  // The last is for all other values.
  const uint64_t size = values.subtract(lowest).getUnsignedMax().getZExtValue() + 1;
  SmallVector<Constant*> labels(size + 1, BlockAddress::get(choice.getDefaultDest()));
  for (const auto& arm : choice.cases()) {
    labels[(arm.getCaseValue()->getValue() - lowest).getZExtValue()] =
        BlockAddress::get(arm.getCaseSuccessor());
  }
  IRBuilder<> builder(&choice);
  auto* type = ArrayType::get(builder.getPtrTy(), labels.size());
  auto* table = new GlobalVariable(*choice.getModule(), type, true, GlobalValue::PrivateLinkage,
                                   ConstantArray::get(type, labels), "hone.labels");
  table->setComdat(choice.getFunction()->getComdat());
  Value* index = choice.getCondition();
  if (!lowest.isZero()) index = builder.CreateSub(index, builder.getInt(lowest));
  index = builder.CreateZExt(index, builder.getInt64Ty());
  if (computeKnownBits(index, choice.getDataLayout()).getMaxValue().ugt(size))
    index = builder.CreateBinaryIntrinsic(Intrinsic::umin, index, builder.getInt64(size));
  IndirectBrInst* jump = builder.CreateIndirectBr(
      builder.CreateLoad(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), table, index)));
  for (BasicBlock* next : successors(&choice)) jump->addDestination(next);
  jump->copyMetadata(choice, LLVMContext::MD_prof);
  choice.eraseFromParent();
}

void thread_dispatches(Function& function) {
  if (function.getFnAttribute("no-jump-tables").getValueAsBool() ||
      function.hasFnAttribute("ptrauth-indirect-gotos")) {
    return;
  }
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (BasicBlock& block : function) {
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (choice != nullptr && loops.getLoopFor(&block) != nullptr &&
        choice->getCondition()->getType()->getIntegerBitWidth() <= 64) {
      thread_dispatch(*choice);
    }
  }
}

}  // namespace

bool shape_branches(Function& function, const Choices& settings, const Pipelines& pipelines) {
  if (has(settings, "weights=none")) {
    function.setMetadata(LLVMContext::MD_prof, nullptr);
    for (Instruction& instruction : instructions(function)) {
      instruction.setMetadata(LLVMContext::MD_prof, nullptr);
    }
  }
  if (has(settings, "weights=unpredictable")) {
    if (!mark_unpredictable(blocks_of(function))) return false;
    const ScopedOptions options(
        "phi-node-folding-threshold=8 two-entry-phi-node-folding-threshold=16 "
        "max-speculation-depth=20");
    pipelines.run(function, kSpeculation);
    mark_unpredictable(blocks_of(function));
  }
  return true;
}

bool shape_branches(Loop& loop, bool fewer, const Pipelines& pipelines) {
  if (!fewer) return mark_predictable(loop.getBlocks());
  if (!mark_unpredictable(loop.getBlocks())) return false;
  pipelines.run(*loop.getHeader()->getParent(), kSpeculation);
  return true;
}

void finish_branches(Function& function, const Choices& settings) {
  if (has(settings, "align-loops=32")) align_loops(function, 32);
  if (has(settings, "align-loops=64")) align_loops(function, 64);
  if (has(settings, "threaded")) thread_dispatches(function);
}

}  // namespace hone
