#include "compile/inlining.h"

#include <llvm/Analysis/AssumptionCache.h>

#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

// Bounds the work that a lock file can ask for.
constexpr size_t kMaxCallerInstructions = 30000;

// Calls that LLVM expects to grow the code by more are not offered, unless they are the last.
constexpr int kMaxCost = 400;

// Each direct call, with the number of calls to the same function before it.
std::vector<std::pair<CallBase*, unsigned>> direct_calls(Function& caller) {
  std::vector<std::pair<CallBase*, unsigned>> calls;
  DenseMap<const Function*, unsigned> counts;
  for (Instruction& instruction : instructions(caller)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && !callee->isIntrinsic()) calls.emplace_back(call, counts[callee]++);
  }
  return calls;
}

auto library_info(FunctionAnalysisManager& analyses) {
  return [&](Function& function) -> const TargetLibraryInfo& {
    return analyses.getResult<TargetLibraryAnalysis>(function);
  };
}

bool may_inline(CallBase& call, FunctionAnalysisManager& analyses) {
  Function* callee = call.getCalledFunction();
  if (callee == call.getFunction() || !is_tunable(*callee)) return false;
  const auto decision = getAttributeBasedInliningDecision(
      call, callee, analyses.getResult<TargetIRAnalysis>(*callee), library_info(analyses));
  return (!decision || decision->isSuccess()) && isInlineViable(*callee).isSuccess();
}

// Assembly may define a label, which a second copy would define again.
bool has_assembly(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && call->isInlineAsm();
  });
}

bool is_root(const Function& function) {
  return !function.isDiscardableIfUnused() || any_of(function.users(), [](const User* user) {
    const auto* instruction = dyn_cast<Instruction>(user);
    return instruction == nullptr || !is_tunable(*instruction->getFunction());
  });
}

class RuleAdvisor : public InlineAdvisor {
 public:
  RuleAdvisor(Module& module, FunctionAnalysisManager& analyses, InlineContext context,
              std::function<bool(CallBase&)> rule)
      : InlineAdvisor(module, analyses, context), rule_(std::move(rule)) {}

 protected:
  std::unique_ptr<InlineAdvice> getAdviceImpl(CallBase& call) override {
    return std::make_unique<InlineAdvice>(this, call, getCallerORE(call), rule_(call));
  }

 private:
  std::function<bool(CallBase&)> rule_;
};

}  // namespace

InlineAdvisor* advise_by(Module& module, FunctionAnalysisManager& analyses, InlineContext context,
                         std::function<bool(CallBase&)> rule) {
  return new RuleAdvisor(module, analyses, context, std::move(rule));
}

InlineCost inline_cost(CallBase& call, const InlineParams& params,
                       FunctionAnalysisManager& analyses) {
  const auto assumptions = [&](Function& function) -> AssumptionCache& {
    return analyses.getResult<AssumptionAnalysis>(function);
  };
  return getInlineCost(call, params,
                       analyses.getResult<TargetIRAnalysis>(*call.getCalledFunction()), assumptions,
                       library_info(analyses));
}

void inline_calls(Function& caller, const InlinedCalls& chosen, PassRunner& runner) {
  std::vector<CallBase*> calls;
  size_t size = caller.getInstructionCount();
  for (const auto& [call, ordinal] : direct_calls(caller)) {
    const Function* callee = call->getCalledFunction();
    const auto ordinals = chosen.find(callee->getName().str());
    if (ordinals == chosen.end() || !binary_search(ordinals->second, ordinal)) continue;
    size += callee->getInstructionCount();
    if (size <= kMaxCallerInstructions && may_inline(*call, runner.analyses())) {
      calls.push_back(call);
    }
  }
  runner.forget();
  if (calls.empty()) return;
  for (CallBase* call : calls) {
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/true);
  }
  order_use_lists(caller);
  runner.run(caller, pool::cleanup_after_inlining());
}

std::vector<Function*> callees_first(Module& module) {
  std::vector<Function*> order;
  SmallPtrSet<Function*, 32> entered;
  // The flag says that the function's callees have been pushed.
  std::vector<std::pair<Function*, bool>> stack;
  for (Function& function : reverse(module)) stack.emplace_back(&function, false);
  while (!stack.empty()) {
    const auto [function, finished] = stack.back();
    stack.pop_back();
    if (finished) {
      order.push_back(function);
    } else if (!function->isDeclaration() && entered.insert(function).second) {
      stack.emplace_back(function, true);
      for (const auto& site : direct_calls(*function)) {
        stack.emplace_back(site.first->getCalledFunction(), false);
      }
    }
  }
  return order;
}

Survey survey(Module& module, PassRunner& runner) {
  InlineParams params = getInlineParams(kMaxCost);
  params.OptSizeThreshold = params.OptMinSizeThreshold = kMaxCost;
  params.ColdThreshold = params.ColdCallSiteThreshold = kMaxCost;
  Survey functions;
  DenseMap<const Function*, uint32_t> places;
  DenseSet<const Function*> with_assembly;
  for (Function* function : callees_first(module)) {
    FunctionFacts facts{.name = function->getName().str(),
                        .instructions = function->getInstructionCount(),
                        .root = is_root(*function),
                        .tunable = is_tunable(*function),
                        .uses = function->getNumUses(),
                        .sites = {}};
    if (has_assembly(*function)) with_assembly.insert(function);
    for (const auto& [call, ordinal] : direct_calls(*function)) {
      const Function* callee = call->getCalledFunction();
      const auto place = places.find(callee);
      if (!facts.tunable || place == places.end() || !may_inline(*call, runner.analyses()))
        continue;
      if (with_assembly.contains(callee)) {
        if (!callee->hasLocalLinkage() || !callee->hasOneUse()) continue;
        with_assembly.insert(function);
      }
      const InlineCost cost = inline_cost(*call, params, runner.analyses());
      if (!cost) continue;
      const int growth = cost.isVariable() ? cost.getCost() + cost.getStaticBonusApplied() : 0;
      facts.sites.push_back({.callee = place->second, .ordinal = ordinal, .cost = growth});
    }
    places[function] = functions.size();
    functions.push_back(std::move(facts));
  }
  runner.forget();
  return functions;
}

}  // namespace hone
