#include "algebra/polynomial.h"

namespace hone::algebra {

Integer quotient(const Integer& dividend, const Integer& divisor) {
  Integer result;
  mpz_fdiv_q(result.get_mpz_t(), dividend.get_mpz_t(), divisor.get_mpz_t());
  return result;
}

void Polynomial::add(const Monomial& monomial, const Integer& coefficient) {
  const auto place = parts.try_emplace(monomial).first;
  place->second += coefficient;
  if (place->second == 0) parts.erase(place);
}

Integer Polynomial::constant() const { return parts.contains({}) ? parts.begin()->second : 0; }

Integer Polynomial::content() const {
  Integer result = 0;
  for (const auto& [monomial, coefficient] : parts) {
    if (!monomial.empty()) result = gcd(result, coefficient);
  }
  return result;
}

Polynomial Polynomial::over(const Integer& divisor) const {
  Polynomial result;
  for (const auto& [monomial, coefficient] : parts)
    result.add(monomial, quotient(coefficient, divisor));
  return result;
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
  for (const auto& [monomial, coefficient] : right.parts) left.add(monomial, coefficient);
  return left;
}

Polynomial operator-(Polynomial left, const Polynomial& right) {
  for (const auto& [monomial, coefficient] : right.parts) left.add(monomial, -coefficient);
  return left;
}

Polynomial operator*(Polynomial left, const Integer& factor) {
  if (factor == 0) return {};
  for (auto& [monomial, coefficient] : left.parts) coefficient *= factor;
  return left;
}

}  // namespace hone::algebra
