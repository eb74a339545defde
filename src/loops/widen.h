// One instruction for all lanes at once.
#pragma once

#include "loops/lanes.h"

namespace hone::loops {

bool can_widen(const Nest& nest, const llvm::Instruction& instruction);

// Not for phis and branches. A null mask stands for all lanes.
void widen(Lanes& lanes, llvm::Instruction& instruction, llvm::Value* mask);

}  // namespace hone::loops
