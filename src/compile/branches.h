// The settings for speed that change a function's branches, or what LLVM believes of them.
#pragma once

#include "compile/pipelines.h"
#include "recipe/recipe.h"

namespace hone {

// False if a setting found nothing to work on.
bool shape_branches(llvm::Function& function, const Choices& settings, const Pipelines& pipelines);

// Turns a loop's branches into selects, or its selects into branches.
bool shape_branches(llvm::Loop& loop, bool fewer, const Pipelines& pipelines);

// These come after all passes on the IR.
void finish_branches(llvm::Function& function, const Choices& settings);

}  // namespace hone
