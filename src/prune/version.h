// A check that cannot be proved may still be ruled out, for all rounds of its loop, by a test
// before the loop. The loop then gets a copy without it, and the original runs when the test fails.
// So each failure happens as and when it did.
#pragma once

#include "prune/report.h"

namespace hone::prune {

// The weights on the branch between the two.
inline constexpr std::array<uint32_t, 2> kVersionWeights = {1021, 61};

// Gives a preheader to each loop that has checks of its own. False if there is no such loop.
bool prepare_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

// Copies loops of which none holds another, and takes their size from the budget. True if any.
bool version_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                   Knowledge& known, size_t& budget, const Report& report);

// Whether the branch is in the original of a loop that has been copied.
bool is_fallback(const llvm::BranchInst& branch);

}  // namespace hone::prune
