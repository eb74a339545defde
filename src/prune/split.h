// Message splitting. Where a branch's outcome depends on the way into an earlier merge, the blocks
// between the two are copied for the ways that decide it.
#pragma once

#include "prune/report.h"

namespace hone::prune {

// True if the function changed. In one that is optimized for size, no instruction is copied that
// stays.
bool split_paths(llvm::Function& function, Knowledge& known, const Report& report);

}  // namespace hone::prune
