// A check is a condition on which the program stops with an error: a trap, a panic, a throw, or a
// sanitizer's report.
#pragma once

#include <optional>

#include "prune/llvm.h"

namespace hone::prune {

// The value of the branch's condition that leads to a failure, if just one does.
std::optional<bool> failing_outcome(const llvm::BranchInst& branch);

// An `and` or an `or` of truth values, also where it is written as a select.
struct Junction {
  bool is_or;
  std::array<llvm::Use*, 2> parts;
};

std::optional<Junction> as_junction(llvm::Value& condition);

}  // namespace hone::prune
