// Loads from fixed places, made once before a loop as if nothing in it changed those places. The
// caller must check that nothing does.
#pragma once

#include "loops/nest.h"

namespace hone::loops {

struct EarlyLoads {
  llvm::DenseSet<const llvm::Instruction*> loads{0};  // They stay in the loop, with no uses.
  llvm::Value* valid = nullptr;                       // The loop may now run only if this is true.
};

EarlyLoads load_early(const Nest& nest);

}  // namespace hone::loops
