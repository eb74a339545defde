// Exact integer arithmetic on bounded unknowns, with division by constants rounded down. A quotient
// that does not simplify becomes an atom. Its form is chosen so that the usual ways to compute one
// value meet: carries from limb to limb add up, and a multiplication by a reciprocal is a division.
#pragma once

#include <optional>

#include "algebra/polynomial.h"

namespace hone::algebra {

struct Range {
  Integer low;
  Integer high;
};

// From 0 to `largest`. It is an unknown if the divisor is 0.
struct Atom {
  Integer largest;
  Polynomial dividend = {};
  Integer divisor = 0;
};

class Ring {
 public:
  const std::vector<Atom>& atoms() const { return atoms_; }
  uint64_t work() const { return work_; }

  Polynomial add_atom(Atom atom);

  // These remember the result's range, which its parts may no longer show.
  Polynomial sum(const Polynomial& left, const Polynomial& right);
  Polynomial product(const Polynomial& left, const Polynomial& right);
  Polynomial floor(const Polynomial& dividend, const Integer& divisor);
  Polynomial towards_zero(const Polynomial& dividend, const Integer& divisor);

  // 1 or 0.
  Polynomial is_negative(const Polynomial& value);

  Range bounds(const Polynomial& value) const;

  // The caller vouches for the range.
  Polynomial within(Polynomial value, const Range& range);

 private:
  // The quotient is `whole` + `sign` * floor(`rest` / divisor).
  struct Split {
    Polynomial whole;
    int sign;
    Polynomial rest;
  };

  static Split split(const Polynomial& dividend, const Integer& divisor);
  Range plain_bounds(const Polynomial& value) const;
  Range relaxed_bounds(const Polynomial& value, int depth) const;
  Polynomial varying_floor(const Polynomial& dividend, const Integer& divisor, const Range& range);
  std::optional<Polynomial> as_division(const Polynomial& dividend, const Integer& divisor);
  std::optional<Polynomial> unnested(const Polynomial& dividend, const Integer& divisor,
                                     const Range& range);
  Polynomial keeping_form(size_t known, Polynomial result, const Polynomial& dividend,
                          const Integer& divisor);
  Polynomial reduced(const Polynomial& dividend, const Integer& divisor);

  std::vector<Atom> atoms_;
  std::map<Polynomial, Range> ranges_;  // Without a constant or a common factor.
  std::map<std::pair<Polynomial, Integer>, Polynomial> floors_;
  mutable uint64_t work_ = 0;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace hone::algebra
