// The search for a straight piece of code, given what is live around it.
#pragma once

#include "machine/liveness.h"
#include "superopt/search.h"

namespace hone::superopt {

// The best replacement that is proved, if there is a better one. Of `writable`, it changes only
// what is dead or what the code writes.
std::optional<Proved> improve_region(const Repertoire& repertoire, const Instructions& code,
                                     const machine::Bits& live, Cells writable,
                                     const Limits& limits, std::span<Workspace> workspaces,
                                     Tally& tally);

// Whether the replacement leaves the same in memory and in what is live, and reaches no further.
bool replaces(const Repertoire& repertoire, const Instructions& code,
              const Instructions& replacement, const machine::Bits& live, Workspace& workspace,
              double seconds);

}  // namespace hone::superopt
