// The simplifier looks at each transfer through a window that follows its operands to their
// definitions. It propagates constants, applies algebra, and drops what has no effect. It leaves
// the counts and marks by which the matcher decides what may be substituted forward.
#pragma once

#include "backend/trace.h"

namespace hone::backend {

// The trace may be null.
void simplify(Function& function, Trace* trace);

}  // namespace hone::backend
