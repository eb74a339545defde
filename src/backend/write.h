// The last stage: the frame, and each action as instructions.
#pragma once

#include "backend/abi.h"
#include "backend/layout.h"

namespace hone::backend {

// Takes the function's symbols and places.
Code write(Function& function, Selection& code, const Layout& layout, int64_t spill_bytes,
           const Rules& rules, const Abi& abi, Writer& writer);

}  // namespace hone::backend
