// Proves terms equal by writing them as polynomials. That settles wide products, carry chains and
// divisions by constants, on which a solver that works bit by bit does not finish.
#pragma once

#include "algebra/ring.h"
#include "term/builder.h"

namespace hone::algebra {

class Algebra {
 public:
  explicit Algebra(term::Builder& terms) : terms_(terms) {}

  // As numbers without a sign, so the widths may differ. False means only that it is not shown.
  bool are_equal(term::Term left, term::Term right);

  // Equal to the term, or different by a multiple of 2 to the power of its width.
  const Polynomial& congruent(term::Term term);

  const Ring& ring() const { return ring_; }

  // The term that each of the ring's unknowns stands for.
  const std::map<uint32_t, term::Term>& unknowns() const { return unknowns_; }

 private:
  Polynomial unknown(term::Term term);
  Polynomial without_sign(term::Term term);
  Polynomial with_sign(term::Term term);
  Polynomial low_bits(const Polynomial& value, unsigned count);
  std::optional<Polynomial> product(const Polynomial& left, const Polynomial& right);
  std::optional<Polynomial> translate(term::Term term);
  std::optional<Polynomial> conjunction(term::Term left, term::Term right);
  std::optional<Polynomial> disjunction(const term::Node& node);
  std::optional<Polynomial> division(const term::Node& node);
  std::optional<Polynomial> choice(const term::Node& node);

  term::Builder& terms_;
  Ring ring_;
  std::unordered_map<term::Term, Polynomial> values_;
  std::map<uint32_t, term::Term> unknowns_;
};

}  // namespace hone::algebra
