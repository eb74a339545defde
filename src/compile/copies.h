// A struct that has just been written field by field is slow to read whole: the processor forwards
// a store only to a load that lies within it.
#pragma once

#include "compile/llvm.h"

namespace hone {

// Copies small structs a field at a time. This comes after all passes on the IR.
void copy_by_fields(llvm::Function& function);

}  // namespace hone
