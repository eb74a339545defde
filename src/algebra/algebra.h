// Proves terms equal by writing them as polynomials. That settles wide products, carry chains and
// divisions by constants, on which a solver that works bit by bit does not finish.
#pragma once

#include "algebra/ring.h"
#include "term/builder.h"

namespace hone::algebra {

// With Bits, each bit of an unknown is an atom. That is slower, and settles sums and parities of
// bits.
enum class Grain : uint8_t { Words, Bits };

class Algebra {
 public:
  // After `most_work`, in units of about a microsecond, further terms count as unknowns.
  explicit Algebra(term::Builder& terms, uint64_t most_work = UINT64_MAX,
                   Grain grain = Grain::Words)
      : terms_(terms), most_work_(most_work), grain_(grain) {}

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
  Polynomial with_sign(term::Term term, int depth = 0);
  Polynomial nearest(term::Term term);
  bool fits_signed(const Polynomial& value, unsigned width) const;
  std::optional<Polynomial> signed_sum(const term::Node& node, int depth);
  Polynomial low_bits(const Polynomial& value, unsigned count);
  std::optional<Polynomial> product(const Polynomial& left, const Polynomial& right);
  std::optional<Polynomial> translate(term::Term term);
  std::optional<Polynomial> conjunction(term::Term left, term::Term right);
  std::optional<Polynomial> disjunction(const term::Node& node);
  std::optional<Polynomial> division(const term::Node& node);
  std::optional<Polynomial> choice(const term::Node& node);
  std::optional<Polynomial> negative_if(term::Term condition);
  Polynomial from_bits(term::Term term, bool are_counted);
  const Polynomial& bit(term::Term term, unsigned place);
  Polynomial make_bit(term::Term term, unsigned place);

  term::Builder& terms_;
  uint64_t most_work_;
  Grain grain_;
  Ring ring_;
  std::map<std::pair<term::Term, unsigned>, Polynomial> bits_;
  std::unordered_map<term::Term, Polynomial> values_;
  std::map<uint32_t, term::Term> unknowns_;
};

}  // namespace hone::algebra
