#include "compile/replay.h"

#include "compile/inlining.h"

namespace hone {

void apply_recipe(llvm::Module& module, const Recipe& recipe, PassRunner& runner,
                  CodegenSettings& settings) {
  const FunctionRecipe nothing;
  const auto recipe_of = [&](const llvm::Function& function) -> const FunctionRecipe& {
    const auto found = recipe.functions.find(function.getName().str());
    return found != recipe.functions.end() && is_tunable(function) ? found->second : nothing;
  };

  for (llvm::Function* function : callees_first(module)) {
    const InlinedCalls& calls = recipe_of(*function).inlined;
    if (!calls.empty()) inline_calls(*function, calls, runner);
  }
  runner.run(module, "globaldce");
  for (llvm::Function* function : callees_first(module)) {
    runner.run(*function, recipe_of(*function).passes);
  }
  runner.run(module, "globaldce,constmerge,rel-lookup-table-converter");

  settings.set_module(module, recipe.settings);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) settings.set_function(function, recipe_of(function).settings);
  }
}

}  // namespace hone
