#pragma once

#include "compile/llvm.h"
#include "recipe/recipe.h"

namespace hone {

// The inliner's decisions under a recipe's module settings.
llvm::InlineAdvisor* make_speed_advisor(llvm::Module& module,
                                        llvm::FunctionAnalysisManager& analyses,
                                        llvm::InlineParams params, llvm::InlineContext context,
                                        const Choices& settings);

}  // namespace hone
