// Polynomials with integer coefficients of any size.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <map>
#include <vector>

namespace hone::algebra {

using Integer = mpz_class;

// The numbers of its atoms, in order.
using Monomial = std::vector<uint32_t>;

inline Integer power_of_two(size_t exponent) { return Integer(1) << exponent; }

// Rounded down.
Integer quotient(const Integer& dividend, const Integer& divisor);

struct Polynomial {
  std::map<Monomial, Integer> parts;  // No coefficient is 0.

  Polynomial() = default;
  Polynomial(const Integer& constant) { add({}, constant); }
  Polynomial(int constant) : Polynomial(Integer(constant)) {}

  void add(const Monomial& monomial, const Integer& coefficient);
  Integer constant() const;
  bool is_constant() const { return parts.size() == parts.count({}); }

  // The greatest common divisor of the coefficients other than the constant.
  Integer content() const;

  // With each coefficient divided, rounding down.
  Polynomial over(const Integer& divisor) const;

  bool operator==(const Polynomial& other) const { return parts == other.parts; }
  bool operator<(const Polynomial& other) const { return parts < other.parts; }
};

Polynomial operator+(Polynomial left, const Polynomial& right);
Polynomial operator-(Polynomial left, const Polynomial& right);
Polynomial operator*(Polynomial left, const Integer& factor);

}  // namespace hone::algebra
