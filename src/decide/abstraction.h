// A circuit for a wide product, a quotient or a floating-point operation stalls the solver even
// where its value does not matter. So it first sees a variable instead, and some of its laws.
#pragma once

#include "decide/decide.h"

namespace hone::decide {

enum class Detail : uint8_t { Laws, Exact };

// Every solution of the claims solves the problem.
term::Problem for_solver(term::Builder& terms, std::vector<Term> given,
                         std::span<const Term> doubted, Detail detail);

// Gives the solver only those required claims that one of its solutions has broken.
smt::Solution solve_lazily(smt::Circuits& circuits, term::Problem problem,
                           Clock::time_point deadline);

}  // namespace hone::decide
