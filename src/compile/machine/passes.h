// Hone's own machine passes. All but recoloring run once registers and frames are final. The
// rewriter and the orderer serve several targets, and the others are in targets/x86-64/passes.
#pragma once

#include <llvm/Pass.h>

#include "compile/settings.h"

namespace hone {

// Moves repeated code into shared functions. LLVM's outliner counts instructions and not bytes
// here, and leaves out calls, stack slots and epilogues.
llvm::Pass* make_outliner();

// Comes before LLVM's outliner, so that it finds more.
llvm::Pass* make_argument_orderer();

// LLVM describes the frame at every instruction, even under -fno-asynchronous-unwind-tables. In
// functions built that way, and without debug information, this describes it at calls alone.
llvm::Pass* make_unwind_packer();

// Swaps the registers that LLVM chose where others give shorter code. LLVM makes one for each
// round of allocation, so this is the pass's ID.
llvm::AnalysisID recoloring();

// Turns moves into a push and a pop, where those are shorter.
llvm::Pass* make_stack_mover();

// Orders blocks so that more jumps are short, and sends long ones by way of others nearby.
llvm::Pass* make_jump_shortener(bool is_program);

// Reads the description that the rewriter will need, while the optimizer runs.
void prepare_rewriter(const llvm::Triple& triple);

// Applies proved rules, after the outliner, whose repeats they would make unlike.
llvm::Pass* make_rewriter(Rewrites rewrites);

}  // namespace hone
