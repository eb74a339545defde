// Hone's own machine passes for x86-64 ELF. They run last, when registers and frames are final.
#pragma once

#include <llvm/Pass.h>

#include "compile/settings.h"

namespace hone::x86 {

// Moves repeated code into shared functions. LLVM's outliner counts instructions and not bytes
// here, and leaves out calls, stack slots and epilogues.
llvm::Pass* make_outliner();

// LLVM describes the frame at every instruction, even under -fno-asynchronous-unwind-tables. In
// functions built that way, and without debug information, this describes it at calls alone.
llvm::Pass* make_unwind_packer();

// Applies proved rules, after the outliner, whose repeats they would make unlike.
llvm::Pass* make_rewriter(Rewrites rewrites);

}  // namespace hone::x86
