#pragma once

#include "compile/passes.h"
#include "compile/settings.h"

namespace hone {

// Applies all of a recipe that comes after its start, and leaves the module ready for code
// generation under `settings`. Builds and trials share this, so they agree.
void apply_recipe(llvm::Module& module, const Recipe& recipe, PassRunner& runner,
                  CodegenSettings& settings);

}  // namespace hone
