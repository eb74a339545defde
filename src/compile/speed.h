// A recipe for speed, within clang's pipeline. The profile comes in before inlining. Functions get
// their own recipes after it, ahead of the vectorizers.
#pragma once

#include "compile/pipelines.h"
#include "compile/settings.h"

namespace hone {

// Inlines small functions, so that each caller has counts of its own for them. Whatever counts or
// uses counts runs this first.
void prepare_for_counts(llvm::Module& module, const Pipelines& pipelines);

bool is_tunable_for_speed(const llvm::Function& function);

class SpeedPipeline {
 public:
  SpeedPipeline(llvm::Module& module, const Choices& module_settings);

  // False if some setting could not be applied.
  bool tune(llvm::Function& function, const FunctionRecipe& recipe, const Pipelines& pipelines);

  // Asked before each pass that may be left out. The function is null for a module's pass.
  bool runs(llvm::StringRef pass, const llvm::Function* function);

  void finish();

 private:
  ScopedOptions module_options_;
  FunctionSettings functions_;
  ScopedOptions hint_options_;
  std::set<std::string, std::less<>> hinted_;
};

}  // namespace hone
