// Code that the lanes go through in turn.
#pragma once

#include "loops/lanes.h"

namespace hone::loops {

// For each of the header's phis and each phi at the loop's exit, the variable that holds its value
// after the lanes so far.
using Outcomes = llvm::MapVector<const llvm::PHINode*, llvm::AllocaInst*>;

// Computes the leading phis for all lanes.
void emit_leading(Lanes& lanes, const Outcomes& outcomes);

// Leaves the phis that vary set for wherever the stretch leads. The shared ones, and the branch,
// are the caller's.
void emit_stretch(Lanes& lanes, const Stretch& stretch);

void emit_tail(Lanes& lanes, const Outcomes& outcomes);

}  // namespace hone::loops
