#include "prune/rewrite.h"

#include <llvm/Analysis/InstructionSimplify.h>

namespace hone::prune {

using namespace llvm;

namespace {

// The arithmetic, if the branch follows wherever it has run.
WithOverflowInst* checked_by(Value* condition, Instruction& branch) {
  auto* flag = dyn_cast<ExtractValueInst>(condition);
  auto* call = flag ? dyn_cast<WithOverflowInst>(flag->getAggregateOperand()) : nullptr;
  const bool follows =
      call != nullptr && flag->getIndices()[0] == 1 && call->getParent() == branch.getParent() &&
      isGuaranteedToTransferExecutionToSuccessor(call->getIterator(), branch.getIterator());
  return follows ? call : nullptr;
}

// Later passes gain from the flag, and could not find it again.
void make_exact(WithOverflowInst& call, SmallVectorImpl<WeakTrackingVH>& unused) {
  auto* result = BinaryOperator::Create(call.getBinaryOp(), call.getLHS(), call.getRHS(), "",
                                        call.getIterator());
  result->setDebugLoc(call.getDebugLoc());
  result->setHasNoSignedWrap(call.isSigned());
  result->setHasNoUnsignedWrap(!call.isSigned());
  unused.emplace_back(result);
  for (User* user : call.users()) {
    auto* part = dyn_cast<ExtractValueInst>(user);
    if (part == nullptr || part->getIndices()[0] != 0) continue;
    part->replaceAllUsesWith(result);
    unused.emplace_back(part);
  }
}

void remove_cases(SwitchInst& branch, const SmallPtrSetImpl<BasicBlock*>& dead) {
  BasicBlock* block = branch.getParent();
  SwitchInstProfUpdateWrapper weighted(branch);
  for (auto each = branch.case_begin(); each != branch.case_end();) {
    if (dead.contains(each->getCaseSuccessor())) {
      each->getCaseSuccessor()->removePredecessor(block, /*KeepOneInputPHIs=*/true);
      each = weighted.removeCase(each);
    } else {
      ++each;
    }
  }
  if (!dead.contains(branch.getDefaultDest())) return;
  branch.getDefaultDest()->removePredecessor(block, /*KeepOneInputPHIs=*/true);
  branch.setDefaultDest(
      BasicBlock::Create(block->getContext(), "", block->getParent(), branch.getDefaultDest()));
  IRBuilder<>(branch.getDefaultDest()).CreateUnreachable();
}

}  // namespace

void Rewriter::settle(const Form& form, const Test& test, bool outcome,
                      const ValueToValueMapTy* copies) {
  const auto counterpart = [&](Value* value) {
    return llvm::cast<Instruction>(copies ? &*copies->lookup(value) : value);
  };
  Instruction* place = counterpart(test.user);
  blocks_.insert(place->getParent());
  if (test.role == Test::Role::Case) {
    dead_targets_[llvm::cast<SwitchInst>(place)].insert(form.blocks[test.edges[1]].target);
    return;
  }
  Instruction* user = counterpart(test.use->getUser());
  Use& use = user->getOperandUse(test.use->getOperandNo());
  if (test.fails_if == true && !outcome) exact_.emplace_back(checked_by(use, *place));
  unused_.emplace_back(use.get());
  use.set(ConstantInt::getBool(function_.getContext(), outcome));
  if (!user->isTerminator()) users_.emplace_back(user);
}

bool Rewriter::finish() {
  for (Value* call : exact_) {
    if (call) make_exact(*llvm::cast<WithOverflowInst>(call), unused_);
  }
  for (const auto& [branch, dead] : dead_targets_) remove_cases(*branch, dead);
  while (!users_.empty()) {
    auto* user = dyn_cast_or_null<Instruction>(users_.pop_back_val());
    Value* simpler = user ? simplifyInstruction(user, function_.getDataLayout()) : nullptr;
    if (!simpler || user->use_empty()) continue;
    if (user->hasOneUse()) users_.emplace_back(user->user_back());
    user->replaceAllUsesWith(simpler);
    unused_.emplace_back(user);
  }
  for (BasicBlock* block : blocks_) ConstantFoldTerminator(block, /*DeleteDeadConditions=*/true);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused_);
  if (!blocks_.empty()) EliminateUnreachableBlocks(function_);
  return !blocks_.empty();
}

}  // namespace hone::prune
