// Branches whose labels are further off than their instructions can say.
#pragma once

#include "backend/code.h"

namespace hone::backend {

// In the writer's code, each such branch goes to a jump just after it.
void extend_branches(Writer& writer);

}  // namespace hone::backend
