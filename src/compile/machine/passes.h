// Hone's own machine passes. They run last, when registers and frames are final. The first two are
// in targets/, for those that have them.
#pragma once

#include <llvm/Pass.h>

#include "compile/settings.h"

namespace hone {

// Moves repeated code into shared functions. LLVM's outliner counts instructions and not bytes
// here, and leaves out calls, stack slots and epilogues.
llvm::Pass* make_outliner();

// LLVM describes the frame at every instruction, even under -fno-asynchronous-unwind-tables. In
// functions built that way, and without debug information, this describes it at calls alone.
llvm::Pass* make_unwind_packer();

// Applies proved rules, after that outliner, whose repeats they would make unlike.
// Reads the description that the rewriter will need, while the optimizer runs.
void prepare_rewriter(const llvm::Triple& triple);

llvm::Pass* make_rewriter(Rewrites rewrites);

}  // namespace hone
