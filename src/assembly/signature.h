// What a function's type in LLVM IR says about its registers and its stack.
#pragma once

#include "assembly/llvm.h"
#include "machine/interface.h"

namespace hone::assembly {

// Undecided for a type or a calling convention that the description does not cover.
Result<machine::Interface> interface_of(const llvm::Function& function,
                                        const machine::Convention& convention);

}  // namespace hone::assembly
