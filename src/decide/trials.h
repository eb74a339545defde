// Running a problem on inputs, many at a time.
#pragma once

#include "decide/decide.h"
#include "support/hash.h"

namespace hone::decide {

// On seeded inputs, among them the problem's own constants and pointers close to each other.
std::optional<Assignment> try_some(const term::Problem& problem,
                                   const std::map<Term, uint64_t>& usual, int rounds = 32);

// Of a node's values on such inputs.
struct Fingerprint {
  Hash hash = 0;
  std::optional<uint64_t> only_value;
};

std::vector<Fingerprint> fingerprints(const term::Problem& problem);

// For a problem whose variables have few bits. Unknown if it would not end in time.
std::pair<term::Verdict, Assignment> try_all(const term::Problem& problem, const Effort& effort);

}  // namespace hone::decide
