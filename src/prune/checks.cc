#include "prune/checks.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr int kMaxBlocksToFailure = 4;
constexpr int kMaxInstructionsToReport = 12;

// A sanitizer that recovers goes on after its report.
bool reports(const BasicBlock& block) {
  for (int count = 0; const Instruction& instruction : block) {
    if (++count > kMaxInstructionsToReport) break;
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call && !isa<IntrinsicInst>(call) && call->hasMetadata(LLVMContext::MD_nosanitize))
      return true;
  }
  return false;
}

bool is_failure(const BasicBlock* block) {
  if (reports(*block)) return true;
  for (int count = 0; block && count < kMaxBlocksToFailure; ++count) {
    const Instruction* last = block->getTerminator();
    if (const auto* invoke = dyn_cast<InvokeInst>(last)) return invoke->doesNotReturn();
    if (isa<UnreachableInst>(last)) return isa_and_nonnull<CallInst>(last->getPrevNode());
    block = block->getSingleSuccessor();
  }
  return false;
}

}  // namespace

std::optional<bool> failing_outcome(const BranchInst& branch) {
  if (!branch.isConditional()) return {};
  const bool if_true = is_failure(branch.getSuccessor(0));
  if (if_true == is_failure(branch.getSuccessor(1))) return {};
  return if_true;
}

std::optional<Junction> as_junction(Value& condition) {
  using namespace PatternMatch;
  auto* instruction = dyn_cast<Instruction>(&condition);
  if (instruction == nullptr || !match(instruction, m_LogicalOp())) return {};
  const bool is_or = match(instruction, m_LogicalOr());
  const unsigned second = is_or && isa<SelectInst>(instruction) ? 2 : 1;
  return Junction{is_or, {&instruction->getOperandUse(0), &instruction->getOperandUse(second)}};
}

}  // namespace hone::prune
