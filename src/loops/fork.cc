#include "loops/fork.h"

#include <llvm/IR/InlineAsm.h>

namespace hone::loops {

using namespace llvm;

namespace {

constexpr size_t kMaxCopiedInstructions = 1500;

}  // namespace

// Assembly may define a label, which a second copy would define again.
bool may_copy(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call != nullptr &&
      (call->cannotDuplicate() || call->isConvergent() ||
       call->hasFnAttr(Attribute::ReturnsTwice) ||
       (call->isInlineAsm() && !cast<InlineAsm>(call->getCalledOperand())->getAsmString().empty())))
    return false;
  return !isa<AllocaInst, IndirectBrInst, CallBrInst>(instruction) &&
         !instruction.getType()->isTokenTy();
}

bool Fork::is_possible(const Loop& loop) {
  size_t instructions = 0;
  for (const BasicBlock* block : loop.blocks()) {
    instructions += block->size();
    if (block->hasAddressTaken() || isa<InvokeInst>(block->getTerminator()) ||
        !all_of(*block, may_copy))
      return false;
  }
  return instructions <= kMaxCopiedInstructions && loop.isLoopSimplifyForm() &&
         loop.isSafeToClone();
}

Fork::Fork(Loop& loop) : loop_(loop) {
  for (BasicBlock* block : loop.blocks()) {
    copies_[block] = blocks_.emplace_back(CloneBasicBlock(block, copies_, "", block->getParent()));
  }
  remapInstructionsInBlocks(blocks_, copies_);
  SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock* exit : exits) {
    for (PHINode& phi : exit->phis()) {
      for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
        Value* own = copies_.lookup(value);
        results_.emplace_back(&phi, own != nullptr ? own : value.get(),
                              cast<BasicBlock>(copies_[from]));
      }
    }
  }
}

void Fork::replace_in_copy(Value* from, Value* to) const {
  for (BasicBlock* block : blocks_) {
    for (Instruction& instruction : *block) instruction.replaceUsesOfWith(from, to);
  }
}

void Fork::join(BasicBlock* entry, IRBuilder<>& builder, Value* condition) {
  BasicBlock* header = loop_.getHeader();
  BasicBlock* preheader = loop_.getLoopPreheader();
  for (const auto& [phi, value, from] : results_) phi->addIncoming(value, from);
  preheader->getTerminator()->replaceSuccessorWith(header, entry);
  builder.CreateCondBr(condition, header, blocks_[0]);
  header->replacePhiUsesWith(preheader, builder.GetInsertBlock());
  blocks_[0]->replacePhiUsesWith(preheader, builder.GetInsertBlock());
}

}  // namespace hone::loops
