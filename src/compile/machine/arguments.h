// The instructions before a call can often come in any order. The outliner finds more if calls to
// one function end in the same ones.
#pragma once

#include "compile/machine/instructions.h"
#include "compile/machine/repeats.h"

namespace hone {

using Piece = llvm::SmallVector<llvm::MachineInstr*, 2>;  // The instructions of one token.

void order_arguments(llvm::ArrayRef<Token> tokens, llvm::ArrayRef<Piece> pieces);

}  // namespace hone
