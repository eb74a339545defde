#pragma once

#include "prune/llvm.h"

namespace hone::test {

inline constexpr unsigned kInputBits = 12;

// A function of loops, checks and narrow integers, with every flag that makes poison. Its variables
// are still in memory, and its arguments have kInputBits together.
llvm::Function& write_program(llvm::Module& module, uint64_t seed);

}  // namespace hone::test
