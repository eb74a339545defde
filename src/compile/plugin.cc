// Hone inside stock clang: the points of its pipeline at which a Compilation acts.
#include <llvm/Plugins/PassPlugin.h>

#include "compile/compilation.h"
#include "loops/wraps.h"
#include "prune/prune.h"

namespace hone {
namespace {

// LLVM's hooks are plain function pointers. A clang process compiles one unit.
Compilation& compilation() {
  static Compilation only;
  return only;
}

// An act returns whether it changed the module.
struct Hook : llvm::PassInfoMixin<Hook> {
  std::function<bool(llvm::Module&, llvm::ModuleAnalysisManager&)> act;

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const {
    return act(module, analyses) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

llvm::InlineAdvisor* make_advisor(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                                  llvm::InlineParams params, llvm::InlineContext context) {
  return compilation().make_advisor(module, analyses, params, context);
}

const llvm::Function* function_of(const llvm::Any& unit) {
  if (const auto* loop = llvm::any_cast<const llvm::Loop*>(&unit)) {
    return (*loop)->getHeader()->getParent();
  }
  const auto* function = llvm::any_cast<const llvm::Function*>(&unit);
  return function != nullptr ? *function : nullptr;
}

void register_hooks(llvm::PassBuilder& builder) {
  prune::register_passes(builder);
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& pipeline, llvm::OptimizationLevel level) {
        pipeline.addPass(Hook{{}, [level](llvm::Module& module, llvm::ModuleAnalysisManager&) {
                                return compilation().begin(module, level);
                              }});
      });
  const auto hook = [&builder](auto act) {
    return [&builder, act](llvm::ModulePassManager& pipeline, auto...) {
      pipeline.addPass(
          Hook{{}, [&builder, act](llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
                 return (compilation().*act)(module, Pipelines(builder, module, analyses));
               }});
    };
  };
  builder.registerPipelineEarlySimplificationEPCallback(hook(&Compilation::before_inlining));
  builder.registerOptimizerEarlyEPCallback(hook(&Compilation::after_inlining));
  builder.registerVectorizerStartEPCallback([](llvm::FunctionPassManager& pipeline, auto) {
    pipeline.addPass(loops::VectorizerGuard{{}, [] { return compilation().changes_loops(); }});
  });
  builder.registerAnalysisRegistrationCallback([](llvm::ModuleAnalysisManager& analyses) {
    analyses.registerPass([] { return llvm::PluginInlineAdvisorAnalysis(make_advisor); });
  });
  builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
      [](llvm::StringRef pass, const llvm::Any& unit) {
        return compilation().runs(pass, function_of(unit));
      });
}

bool before_code_generation(llvm::Module& module, llvm::TargetMachine& machine,
                            llvm::CodeGenFileType type, llvm::raw_pwrite_stream& output) {
  return compilation().before_code_generation(module, machine, type, output);
}

}  // namespace
}  // namespace hone

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "hone",
          .PluginVersion = HONE_VERSION,
          .RegisterPassBuilderCallbacks = hone::register_hooks,
          .PreCodeGenCallback = hone::before_code_generation};
}
