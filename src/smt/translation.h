// Problems in Z3's terms.
#pragma once

#include <z3++.h>

#include "term/problem.h"

namespace hone::smt {

inline unsigned width_of(const z3::expr& bits) { return bits.get_sort().bv_size(); }

// Each returns a formula for every claim, and adds to the solver what defines their parts.
std::vector<z3::expr> as_integers(const term::Problem& problem, std::span<const term::Term> claims,
                                  z3::solver& solver);
std::vector<z3::expr> as_bits(const term::Problem& problem, std::span<const term::Term> claims,
                              z3::solver& solver);

// A bit vector for every node. Variables are not held to their ranges.
std::vector<z3::expr> as_vectors(const term::Problem& problem, z3::context& context);

z3::expr floating(const term::Node& node, const std::vector<z3::expr>& operands);

}  // namespace hone::smt
