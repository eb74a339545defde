// A circuit for a wide product, a quotient or a floating-point operation stalls the solver even
// where its value does not matter. So it first sees a variable instead, and some of its laws.
#pragma once

#include "decide/decide.h"

namespace hone::decide {

enum class Detail : uint8_t { Laws, Exact };

// Every solution of the claims solves the problem. Only the `most` nearest terms are opened.
term::Problem for_solver(term::Builder& terms, std::vector<Term> given, std::span<const Term> doubted,
                         Detail detail, size_t most);

bool is_hard(const term::Builder& terms, Term term);

// True claims about a term, and about two.
std::vector<Term> laws_of(term::Builder& terms, Term term);
std::optional<Term> law_between(term::Builder& terms, Term one, Term other);

}  // namespace hone::decide
