// Proves rules against the meanings of their instructions.
#pragma once

#include "backend/rules/rules.h"

namespace hone::backend {

struct Proofs {
  size_t rules = 0;
  size_t variants = 0;
  std::vector<std::string> faults = {};  // Each names a rule and says what is wrong.
};

struct Scope {
  // Of each rule's variants, all or else enough that each alternative of each operand is in one.
  bool is_exhaustive = false;
  std::string only = {};  // A part of the rules' names.
  double seconds = 20;    // For each variant.
};

Proofs prove_rules(const Rules& rules, const Scope& scope, size_t threads);

}  // namespace hone::backend
