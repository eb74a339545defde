#include "compile/start.h"

#include "compile/inlining.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

bool inlines_now(CallBase& call, const InlineCost& cost) {
  if (!cost) return false;
  // A body that is only on loan from another unit is gone by the time the search sees the call.
  if (cost.isAlways() || call.getCalledFunction()->hasAvailableExternallyLinkage()) return true;
  return cost.getCost() + cost.getStaticBonusApplied() <= 0;
}

// _FORTIFY_SOURCE and the sanitizers find the sizes of objects through early optimization.
bool asks_object_sizes(const Module& module) {
  return any_of(module, [](const Function& function) {
    return function.getIntrinsicID() == Intrinsic::objectsize;
  });
}

}  // namespace

StartOptions::StartOptions(const Choices& start, const Module& module) {
  const bool may_defer = !asks_object_sizes(module);
  defer_inlining = may_defer && pool::has(pool::starts(), start, "defer-inlining");
  defer_passes = may_defer && pool::has(pool::starts(), start, "defer-passes");
  minsize = pool::has(pool::starts(), start, "minsize");
  merge_functions = pool::has(pool::starts(), start, "merge-functions");
  pack_unwinding = pool::has(pool::starts(), start, "pack-unwinding");
}

void StartOptions::prepare(Module& module) const {
  for (Function& function : module) {
    if (!minsize || function.isDeclaration() || function.hasOptNone()) continue;
    function.addFnAttr(Attribute::MinSize);
    function.addFnAttr(Attribute::OptimizeForSize);
  }
}

bool StartOptions::runs(StringRef pass) const {
  return !defer_passes ||
         !is_contained({"GVNPass", "IndVarSimplifyPass", "JumpThreadingPass", "LICMPass",
                        "LoopRotatePass", "MergedLoadStoreMotionPass", "ReassociatePass"},
                       pass);
}

InlineAdvisor* StartOptions::make_advisor(Module& module, FunctionAnalysisManager& analyses,
                                          const InlineParams& params, InlineContext context) const {
  if (!defer_inlining) return new DefaultInlineAdvisor(module, analyses, params, context);
  return advise_by(module, analyses, context, [&analyses, params](CallBase& call) {
    return inlines_now(call, inline_cost(call, params, analyses));
  });
}

void StartOptions::finish(Module& module, PassRunner& runner) const {
  if (merge_functions) runner.run(module, "mergefunc");
  // Recipes go by names, and the numbers that LLVM would add depend on the module's history.
  for (unsigned count = 0; GlobalValue& global : module.global_values()) {
    if (!global.hasName()) global.setName("unnamed." + Twine(count++));
  }
  for (Function& function : module) order_use_lists(function);
}

}  // namespace hone
