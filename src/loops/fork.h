// A loop in two versions, of which a test ahead of them chooses one.
#pragma once

#include "loops/llvm.h"

namespace hone::loops {

bool may_copy(const llvm::Instruction& instruction);

class Fork {
 public:
  // Copies the loop, which must be in simplified and LCSSA form. Nothing leads to the copy yet, so
  // the loop's analyses stay good.
  explicit Fork(llvm::Loop& loop);

  static bool is_possible(const llvm::Loop& loop);

  // Ends the builder's block with a branch to the loop if the condition holds, and else to the
  // copy. The old preheader now leads to `entry`, from which that block is reached.
  void join(llvm::BasicBlock* entry, llvm::IRBuilder<>& builder, llvm::Value* condition);

  template <class Part>
  Part* copy_of(Part* original) const {
    return llvm::cast<Part>(copies_.lookup(original));
  }

  // Makes the copy, and not the loop, use another value.
  void replace_in_copy(llvm::Value* from, llvm::Value* to) const;

 private:
  llvm::Loop& loop_;
  llvm::ValueToValueMapTy copies_;
  llvm::SmallVector<llvm::BasicBlock*> blocks_;
  // For each edge out of the copy: a phi at its end, the value, and the block that it leaves.
  llvm::SmallVector<std::tuple<llvm::PHINode*, llvm::Value*, llvm::BasicBlock*>> results_;
};

}  // namespace hone::loops
