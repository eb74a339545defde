// What the solver is told about the operations that it does not see.
#pragma once

#include "decide/decide.h"

namespace hone::decide {

bool is_hard(const term::Builder& terms, Term term);

// True claims about a term, and about two that are hard or read memory.
std::vector<Term> laws_of(term::Builder& terms, Term term);
std::optional<Term> law_between(term::Builder& terms, Term one, Term other);

}  // namespace hone::decide
