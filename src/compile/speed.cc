#include "compile/speed.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Transforms/IPO/Inliner.h>

#include "compile/branches.h"
#include "compile/nests.h"
#include "loops/loops.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

// Those of clang's own profiles.
constexpr int kEarlyThreshold = 75;
constexpr int kEarlyHintThreshold = 325;

// LLVM would follow a hint to unroll any loop whole.
constexpr std::string_view kUnrollingLimits =
    "pragma-unroll-full-max-iterations=128 pragma-unroll-threshold=8192";

// LLVM warns of a hint that it cannot follow, as if the user had written it.
class HintFilter : public DiagnosticHandler {
 public:
  HintFilter(std::unique_ptr<DiagnosticHandler> next, std::function<bool(StringRef)> hinted)
      : next_(std::move(next)), hinted_(std::move(hinted)) {}

  bool handleDiagnostics(const DiagnosticInfo& info) override {
    const auto* remark = dyn_cast<DiagnosticInfoIROptimization>(&info);
    if (info.getKind() == DK_OptimizationFailure) {
      remark = static_cast<const DiagnosticInfoIROptimization*>(&info);
    }
    const bool forced =
        remark != nullptr && (remark->getPassName().empty() || remark->getSeverity() == DS_Warning);
    return (forced && hinted_(remark->getFunction().getName())) || next_->handleDiagnostics(info);
  }

  bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return next_->isAnalysisRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return next_->isMissedOptRemarkEnabled(pass);
  }
  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return next_->isPassedOptRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override { return next_->isAnyRemarkEnabled(); }

 private:
  std::unique_ptr<DiagnosticHandler> next_;
  std::function<bool(StringRef)> hinted_;
};

}  // namespace

void prepare_for_counts(Module& module, const Pipelines& pipelines) {
  auto manager = pipelines.parse<ModulePassManager>(
      "globalopt,function(mem2reg,instcombine<no-verify-fixpoint>,simplifycfg)");
  InlineParams params;
  params.DefaultThreshold = kEarlyThreshold;
  params.HintThreshold = kEarlyHintThreshold;
  ModuleInlinerWrapperPass inliner(params, /*MandatoryFirst=*/true,
                                   {ThinOrFullLTOPhase::None, InlinePass::EarlyInliner});
  inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(pipelines.parse<FunctionPassManager>(
      "sroa,early-cse,simplifycfg<switch-range-to-icmp>,instcombine<no-verify-fixpoint>")));
  manager.addPass(std::move(inliner));
  manager.addPass(pipelines.parse<ModulePassManager>("globaldce"));
  manager.run(module, pipelines.modules());
}

bool is_tunable_for_speed(const Function& function) {
  return !function.isDeclarationForLinker() && !function.hasOptNone() &&
         !function.hasFnAttribute(Attribute::Naked);
}

// Code that the workload did not run may be what another input needs, so none is made small.
SpeedPipeline::SpeedPipeline(Module& module, const Choices& module_settings)
    : module_options_("pgso=0"), functions_(module.getTargetTriple()) {
  for (const uint16_t index : module_settings) {
    const pool::Setting& setting = pool::module_settings()[index];
    if (setting.group() == "inline") module_options_.set(setting.argument);
  }
  LLVMContext& context = module.getContext();
  context.setDiagnosticHandler(std::make_unique<HintFilter>(
      context.getDiagnosticHandler(), [this](StringRef name) { return hinted_.contains(name); }));
}

bool SpeedPipeline::tune(Function& function, const FunctionRecipe& recipe,
                         const Pipelines& pipelines) {
  if (!recipe.loops.empty()) hinted_.emplace(function.getName());
  mark_loops(function, recipe.loops, pipelines);
  functions_.add(function, recipe.settings);
  bool shaped = shape_branches(function, functions_.admitted(function), pipelines);
  for (const uint16_t index : recipe.passes) {
    const pool::Pass& pass = pool::passes()[index];
    const ScopedOptions options(pass.options);
    pipelines.run(function, pass.pipeline.empty() ? pass.name : pass.pipeline);
  }
  if (pool::has(pool::function_settings(), functions_.admitted(function), "free-maxima")) {
    shaped = loops::compare_magnitudes_as_integers(function) && shaped;
    pipelines.run(function, "adce,instcombine<no-verify-fixpoint>");
  }
  const ScopedOptions limits(kUnrollingLimits);
  const bool reordered = reorder_loops(function, recipe.loops, pipelines);
  pipelines.functions().invalidate(function, PreservedAnalyses::none());
  return shaped && reordered;
}

bool SpeedPipeline::runs(StringRef pass, const Function* function) {
  const StringRef name = function == nullptr ? "" : function->getName();
  hint_options_.restore();
  if (hinted_.contains(name)) {
    // LLVM takes a hint to vectorize as leave to add floating-point numbers in another order.
    if (pass == "LoopVectorizePass") hint_options_.set("hints-allow-reordering=0");
    if (pass == "LoopUnrollPass") hint_options_.set(kUnrollingLimits);
  }
  functions_.enter(name);
  return pass != "ControlHeightReductionPass" && !functions_.skips(pass);
}

void SpeedPipeline::finish() {
  hint_options_.restore();
  functions_.enter("");
}

}  // namespace hone
