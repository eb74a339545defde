// How a program calls the C library.
#pragma once

#include "compile/llvm.h"

namespace hone {

// A call through a function's address takes a byte more, and saves the stub that would look it up
// at its first call. Only the C library's functions are sure to be there when the program starts.
void bind_at_start(llvm::Module& program);

}  // namespace hone
