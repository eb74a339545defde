// Proves rules against the meanings of their instructions.
#pragma once

#include "backend/rules/rules.h"

namespace hone::backend {

struct Proofs {
  size_t rules = 0;
  size_t variants = 0;
  std::vector<std::string> faults = {};  // Each names a rule and says what is wrong.
};

// Of each rule's variants, all or else enough that each alternative of each operand is in one.
Proofs prove_rules(const Rules& rules, bool is_exhaustive, size_t threads);

}  // namespace hone::backend
