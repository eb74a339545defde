// An offset of one byte is three bytes shorter than a long one, or than a variable's address.
#pragma once

#include "compile/llvm.h"

namespace hone {

// Where many accesses lie close together and far from their base, gives them a base among them.
void move_bases(llvm::Function& function);

}  // namespace hone
