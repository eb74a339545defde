// Profiles: code that counts branches and the targets of calls, and the use of those counts. Both
// come at one point of the pipeline, so that they see the same code.
#pragma once

#include "compile/llvm.h"
#include "compile/protocol.h"
#include "recipe/profile.h"

namespace hone {

// The program counts in the file `counts`, if that is there when it starts, and adds a list of
// what it has mapped to the file `maps`.
CounterLayout add_counters(llvm::Module& module, const std::string& counts,
                           const std::string& maps);

void apply_profile(llvm::Module& module, const Profile& profile);

}  // namespace hone
