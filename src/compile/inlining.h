// Inlining, decided for each call site.
#pragma once

#include "compile/passes.h"
#include "compile/protocol.h"

namespace hone {

// Inlines the chosen calls where that is legal, and cleans up if there were any. The callees should
// have had their own turn.
void inline_calls(llvm::Function& caller, const InlinedCalls& chosen, PassRunner& runner);

// The module's functions, each after those that it calls, as far as recursion allows.
std::vector<llvm::Function*> callees_first(llvm::Module& module);

Survey survey(llvm::Module& module, PassRunner& runner);

// LLVM's view of a call, as its own inliner would take it.
llvm::InlineCost inline_cost(llvm::CallBase& call, const llvm::InlineParams& params,
                             llvm::FunctionAnalysisManager& analyses);

// Tells LLVM's inliner to inline the calls that a rule chooses.
llvm::InlineAdvisor* advise_by(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                               llvm::InlineContext context,
                               std::function<bool(llvm::CallBase&)> rule);

}  // namespace hone
