// The passes as a plugin for stock clang and opt. Loading it adds them to the optimizing pipelines.
#include <llvm/Plugins/PassPlugin.h>

#include "loops/wraps.h"
#include "prune/prune.h"

namespace {

using namespace llvm;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how LLVM learns of an option.
hone::prune::StagesOption stages(hone::kStagesOption, cl::desc(hone::kStagesHelp));

// After inlining, which brings checks and their guards together, and before the vectorizer.
void register_hooks(PassBuilder& builder) {
  hone::prune::register_passes(builder);
  builder.registerOptimizerEarlyEPCallback(
      [&builder](ModulePassManager& pipeline, OptimizationLevel level, auto) {
        if (level == OptimizationLevel::O0) return;
        std::string list = stages;
        std::ranges::replace(list, ',', ';');
        if (auto error = builder.parsePassPipeline(pipeline, "function(hone-prune<" + list + ">)"))
          reportFatalUsageError(std::move(error));
        pipeline.addPass(createModuleToFunctionPassAdaptor(hone::loops::VectorizerGuard()));
      });
}

}  // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "hone-prune",
          .PluginVersion = HONE_VERSION,
          .RegisterPassBuilderCallbacks = register_hooks};
}
