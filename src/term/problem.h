// A question about terms, cut loose from their pool: are there values for the variables that make
// every required claim true, and at least one of the doubted claims, if there are any, false?
#pragma once

#include "term/term.h"

namespace hone::term {

struct Problem {
  std::vector<Node> nodes;
  std::vector<Term> required;
  std::vector<Term> doubted;
  std::vector<Term> origins = {};  // For each node, the term in the pool.
};

// Keeps the `most` subterms nearest to the claims, and makes variables of those that lie beyond.
// That can only add solutions.
Problem pose(const Pool& pool, std::span<const Term> required, std::span<const Term> doubted,
             size_t most);

enum class Verdict : uint8_t { Possible, Impossible, Unknown };

struct Answer {
  Verdict verdict = Verdict::Unknown;
  std::vector<bool> refuted = {};  // For each doubted claim, whether a solution makes it false.
  uint64_t work = 0;               // Counted, not timed. A unit takes about a microsecond.
};

// Looks for solutions by a seeded local search, which never answers Impossible. Most problems that
// have a solution have many, and this finds one in a small part of a solver's time.
Answer find_witness(const Problem& problem);

}  // namespace hone::term
