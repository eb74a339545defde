// Unbounded integers in linear arithmetic. What is not linear becomes a fresh variable, bound by
// laws that the true result obeys.
#pragma once

#include <z3++.h>

#include <map>
#include <vector>

namespace hone::smt {

using Wide = __int128;

// A bound of 2^120 in size stands for any beyond it. Only products have those.
struct Number {
  z3::expr formula;
  Wide low;
  Wide high;

  bool is_constant() const { return low == high; }
};

class Numbers {
 public:
  explicit Numbers(z3::solver& solver) : solver_(solver), context_(solver.ctx()) {}

  Number constant(Wide value) const { return {numeral(value), value, value}; }
  Number fresh(Wide low, Wide high);
  z3::expr fresh_truth();

  static Number sum(const Number& left, const Number& right);
  static Number difference(const Number& left, const Number& right);
  static Number choose(const z3::expr& condition, const Number& if_true, const Number& if_false);
  z3::expr less(const Number& left, const Number& right) const;
  z3::expr is_outside(const Number& number, Wide low, Wide high) const;

  Number product(const Number& left, const Number& right);

  // The quotient, rounded down, and the remainder. Only with a constant divisor may the dividend be
  // negative. With a divisor of 0 the remainder is the dividend, and the quotient means nothing.
  std::pair<Number, Number> divide(const Number& dividend, const Number& divisor);

  // The one from `low` to `low + 2^width - 1` that is congruent.
  Number wrap(const Number& number, Wide low, unsigned width);

  // Exponents above `most` count as `most`.
  Number power_of_two(const Number& exponent, unsigned most);

  // Both have `width` bits and no sign.
  Number bitwise_and(const Number& left, const Number& right, unsigned width);

 private:
  struct Product {
    Number left;
    Number right;
    Number result;
  };

  z3::expr numeral(Wide value) const;
  z3::expr unknown();
  Number low_bits(const Number& number, unsigned count);
  void bound_by_corners(const Product& product);
  void regroup(const Product& outer);
  void relate(const Product& one, const Product& other);

  z3::solver& solver_;
  z3::context& context_;
  int names_ = 0;
  std::vector<Product> products_;
  std::map<unsigned, Product> stands_for_;  // By a formula that is the product, unless it wraps.
  bool is_regrouping_ = false;
  // The keys are held, since Z3 uses the identity of a formula again when it is gone.
  std::vector<z3::expr> held_;
  std::map<std::pair<unsigned, unsigned>, std::pair<Number, Number>> divisions_;
  std::map<std::pair<unsigned, unsigned>, Number> conjunctions_;
  std::map<std::pair<unsigned, unsigned>, Number> powers_;
};

}  // namespace hone::smt
