#include "compile/advisors.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>

#include "compile/inlining.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

// Instructions run in one call.
constexpr double kWorthACall = 250;

// A callee of fewer instructions is one small loop, which can only be grouped within its caller's.
constexpr unsigned kOwnNest = 48;

constexpr int kHotterThreshold = 12000;

// A call that does much work gains little from inlining. Left apart, the callee has the registers
// to itself, and a search of its own.
class SparingAdvisor : public InlineAdvisor {
 public:
  SparingAdvisor(Module& module, FunctionAnalysisManager& analyses, const InlineParams& params,
                 InlineContext context)
      : InlineAdvisor(module, analyses, context), usual_(module, analyses, params, context) {}

 protected:
  std::unique_ptr<InlineAdvice> getAdviceImpl(CallBase& call) override {
    Function& callee = *call.getCalledFunction();
    const auto& frequencies = FAM.getResult<BlockFrequencyAnalysis>(callee);
    double work = 0;
    for (const BasicBlock& block : callee) {
      work += static_cast<double>(frequencies.getBlockFreq(&block).getFrequency()) *
              static_cast<double>(block.size());
    }
    if (callee.hasProfileData() && !callee.hasAvailableExternallyLinkage() &&
        !callee.hasFnAttribute(Attribute::AlwaysInline) &&
        callee.getInstructionCount() >= kOwnNest &&
        work > kWorthACall * static_cast<double>(frequencies.getEntryFreq().getFrequency())) {
      return std::make_unique<InlineAdvice>(this, call, getCallerORE(call), false);
    }
    return usual_.getAdvice(call);
  }

 private:
  DefaultInlineAdvisor usual_;
};

}  // namespace

InlineAdvisor* make_speed_advisor(Module& module, FunctionAnalysisManager& analyses,
                                  InlineParams params, InlineContext context,
                                  const Choices& settings) {
  if (context.Pass == InlinePass::EarlyInliner) {
    // A loop that is inlined before it has been optimized may no longer be known as an idiom.
    return advise_by(module, analyses, context, [&analyses, params](CallBase& call) {
      return analyses.getResult<LoopAnalysis>(*call.getCalledFunction()).empty() &&
             inline_cost(call, params, analyses);
    });
  }
  if (pool::has(pool::module_settings(), settings, "inline=apart"))
    return new SparingAdvisor(module, analyses, params, context);
  if (pool::has(pool::module_settings(), settings, "inline=plain")) {
    params.HotCallSiteThreshold =
        params.LocallyHotCallSiteThreshold.value_or(params.DefaultThreshold);
  } else if (pool::has(pool::module_settings(), settings, "inline=hotter")) {
    params.HotCallSiteThreshold = kHotterThreshold;
  }
  return new DefaultInlineAdvisor(module, analyses, params, context);
}

}  // namespace hone
