#pragma once

#include "loops/stretch.h"

namespace hone::loops {

// Writes the loop's body for all lanes of a group.
void emit_body(Lanes& lanes, const Outcomes& outcomes);

}  // namespace hone::loops
