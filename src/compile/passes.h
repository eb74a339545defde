// Runs the pool's passes. What a pass does depends on the function's text alone: analyses are
// dropped and use lists put in order after each. That is what lets a hash of the text stand for the
// state.
#pragma once

#include "compile/llvm.h"
#include "recipe/recipe.h"

namespace hone {

class PassRunner {
 public:
  explicit PassRunner(llvm::TargetMachine& machine);

  void run(llvm::Function& function, uint16_t pass);
  void run(llvm::Function& function, const Choices& passes);
  void run(llvm::Module& module, llvm::StringRef pipeline);

  // Results must be dropped with `forget` before their function changes or goes.
  llvm::FunctionAnalysisManager& analyses() { return functions_; }
  void forget();

 private:
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager components_;
  llvm::ModuleAnalysisManager modules_;
  std::vector<llvm::FunctionPassManager> pipelines_;  // Parsed when first used.
};

void order_use_lists(llvm::Function& function);

// Whether a recipe may change this function.
bool is_tunable(const llvm::Function& function);

}  // namespace hone
