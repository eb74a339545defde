// The values that each name can have, and the blocks that can be reached: intersection at pi-nodes,
// union at phis, widening and then narrowing in loops.
#pragma once

#include "prune/form.h"

namespace hone::prune {

class Ranges {
 public:
  explicit Ranges(const Form& form);

  const Values& operator[](Id node) const { return values_[node]; }
  bool reaches(Id block) const { return reached_[block]; }

  // The outcome, if only one is possible.
  std::optional<bool> decide(const Test& test) const;

 private:
  friend class Propagation;

  std::vector<Values> values_;
  llvm::BitVector reached_;
};

// The values of a node that is no phi, from those of its operands.
Values evaluate(const Form& form, const Node& node, llvm::function_ref<const Values&(Id)> values);

}  // namespace hone::prune
