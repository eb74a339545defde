// Two versions of a function mostly compute the same values on the way. Proving those equal one by
// one, from the inputs up, leaves each step small, and makes products of equal factors one term.
#pragma once

#include "decide/decide.h"

namespace hone::decide {

// Whether two terms may differ, as far as earlier sweeps found.
using Findings = std::map<std::pair<Term, Term>, term::Verdict>;

// The same question, with its claims in the same order.
Question sweep(term::Builder& terms, const Question& question, smt::Circuits& circuits,
               Findings& findings, double pair_seconds, Clock::time_point deadline);

}  // namespace hone::decide
