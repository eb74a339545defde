#include "compile/start.h"

#include "compile/imports.h"
#include "compile/inlining.h"
#include "compile/protocol.h"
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
  const auto* kind = mdconst::extract_or_null<ConstantInt>(module.getModuleFlag(kProgramFlag));
  is_program = kind != nullptr;
  const Choices admitted = pool::admitted_start(start, module.getTargetTriple().str(), is_program);
  const auto has = [&](std::string_view name) { return pool::has(pool::starts(), admitted, name); };
  const bool may_defer = !asks_object_sizes(module);
  defer_inlining = may_defer && has("defer-inlining");
  defer_passes = may_defer && has("defer-passes");
  minsize = has("minsize");
  merge_functions = has("merge-functions");
  merge_variables = has("merge-variables");
  bind_now = is_program && kind->isOne() && has("bind-now");
  pack_unwinding = has("pack-unwinding");
  recolor = has("recolor");
  short_jumps = has("short-jumps");
  stack_moves = has("stack-moves");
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
  if (merge_variables) runner.run(module, "global-merge<max-offset=256>");
  if (bind_now) bind_at_start(module);
  // Recipes go by names, and the numbers that LLVM would add depend on the module's history.
  for (unsigned count = 0; GlobalValue& global : module.global_values()) {
    if (!global.hasName()) global.setName("unnamed." + Twine(count++));
  }
  for (Function& function : module) order_use_lists(function);
}

}  // namespace hone
