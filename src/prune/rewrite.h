// Changes to the function itself.
#pragma once

#include "prune/form.h"

namespace hone::prune {

// Gathers outcomes while the form is valid, and then removes what they make dead.
class Rewriter {
 public:
  explicit Rewriter(llvm::Function& function) : function_(function) {}

  // With `copies`, the outcome is that of the test's copy.
  void settle(const Form& form, const Test& test, bool outcome,
              const llvm::ValueToValueMapTy* copies = nullptr);

  // True if anything was settled.
  bool finish();

 private:
  llvm::Function& function_;
  llvm::SmallVector<llvm::WeakTrackingVH> users_;
  llvm::SmallVector<llvm::WeakTrackingVH> unused_;
  llvm::SmallVector<llvm::WeakTrackingVH> exact_;  // Arithmetic that is known not to overflow.
  llvm::MapVector<llvm::SwitchInst*, llvm::SmallPtrSet<llvm::BasicBlock*, 4>> dead_targets_;
  llvm::SmallSetVector<llvm::BasicBlock*, 8> blocks_;
};

// How many instructions a copy of the blocks would have, if there may be one.
std::optional<size_t> cost_of_copy(llvm::ArrayRef<llvm::BasicBlock*> region);

// Copies blocks of which the first dominates the others, and heads no loop. The `entries`, some of
// its predecessors, go on to the copy.
void copy_region(llvm::ArrayRef<llvm::BasicBlock*> region,
                 llvm::ArrayRef<llvm::BasicBlock*> entries, llvm::ValueToValueMapTy& copies);

}  // namespace hone::prune
