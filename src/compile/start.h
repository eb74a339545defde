// A recipe's start: how clang's own pipeline is changed. It always runs, since it holds the passes
// that are mandatory and those that work across functions. A start can leave decisions to the
// search.
#pragma once

#include "compile/passes.h"

namespace hone {

struct StartOptions {
  bool minsize = false;         // Functions are marked as -Oz marks them, whatever the level.
  bool defer_inlining = false;  // Only calls that plainly shrink the caller are inlined.
  bool defer_passes = false;    // Passes that often grow code are left out.
  bool merge_functions = false;
  bool pack_unwinding = false;   // Where the user has asked for no asynchronous tables.
  bool merge_variables = false;  // So that one base can serve several.
  bool bind_now = false;
  bool recolor = false;
  bool short_jumps = false;
  bool stack_moves = false;
  bool is_program = false;  // The module is all of a link's bitcode.

  StartOptions() = default;
  StartOptions(const Choices& start, const llvm::Module& module);

  // Comes before clang's pipeline.
  void prepare(llvm::Module& module) const;

  bool runs(llvm::StringRef pass) const;
  llvm::InlineAdvisor* make_advisor(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                                    const llvm::InlineParams& params,
                                    llvm::InlineContext context) const;

  // Takes the module from the end of clang's pipeline to the state that function recipes apply to.
  void finish(llvm::Module& module, PassRunner& runner) const;
};

}  // namespace hone
