#include "algebra/ring.h"

#include <algorithm>
#include <utility>

namespace hone::algebra {
namespace {

constexpr int kMaxRelaxations = 6;
constexpr int kMaxSteps = 40;

Integer rounded_up(const Integer& dividend, const Integer& divisor) {
  return -quotient(-dividend, divisor);
}
Integer rest_of(const Integer& dividend, const Integer& divisor) {
  return dividend - (quotient(dividend, divisor) * divisor);
}

Range times(const Range& range, const Integer& factor) {
  if (factor < 0) return {range.high * factor, range.low * factor};
  return {range.low * factor, range.high * factor};
}

// The integers whose multiples lie in the range.
Range over(const Range& range, const Integer& factor) {
  if (factor < 0) return over(times(range, -1), -factor);
  return {rounded_up(range.low, factor), quotient(range.high, factor)};
}

Range plus(const Range& left, const Range& right) {
  return {left.low + right.low, left.high + right.high};
}

void narrow(Range& range, const Range& other) {
  range = {std::max(range.low, other.low), std::min(range.high, other.high)};
}

// A value is factor * primitive + its constant, and the primitive's first coefficient is positive.
std::pair<Polynomial, Integer> primitive(Polynomial value) {
  value.parts.erase(Monomial{});
  const Integer factor = value.content() * sgn(value.parts.begin()->second);
  return {value.over(factor), factor};
}

Polynomial without(Polynomial value, const Monomial& monomial) {
  value.parts.erase(monomial);
  return value;
}

// What to divide so that the quotient is `sign` times that of the dividend.
Polynomial times_sign(const Polynomial& dividend, const Integer& divisor, const Integer& sign) {
  return sign > 0 ? dividend : Polynomial(Integer(divisor - 1)) - dividend;
}

// The least power of two, p, that has the range within -p to p - 1.
Integer cover(const Range& range) {
  const Integer largest = std::max<Integer>(-range.low - 1, range.high);
  return largest <= 0 ? 1 : power_of_two(mpz_sizeinbase(largest.get_mpz_t(), 2));
}

// Whether floor((g x + c) / n) is floor((p x - s) / d) for every x in a range.
struct Reciprocal {
  Integer g, c, n, p, d;

  // With r the rest of the second division, d (g x + c) exceeds d n times that quotient by this.
  bool fits(const Integer& x, const Integer& r, int s) const {
    const Integer excess = (n * (r + s)) + (((g * d) - (p * n)) * x) + (c * d);
    return excess >= 0 && excess < n * d;
  }

  bool holds(const Range& range, int s) const {
    const auto& [low, high] = range;
    if (p != 1)
      return fits(low, 0, s) && fits(high, 0, s) && fits(low, d - 1, s) && fits(high, d - 1, s);
    // The excess is linear between multiples of d, and linear from one multiple to the next.
    const Integer first = low + rest_of(s - low, d);
    const Integer last = high - rest_of(high - s, d);
    const Integer corners[] = {low,           high, first,    first - 1,
                               first + d - 1, last, last - 1, last - d};
    return std::ranges::all_of(corners, [&](const Integer& x) {
      return x < range.low || x > range.high || fits(x, rest_of(x - s, d), s);
    });
  }
};

}  // namespace

Polynomial Ring::add_atom(Atom atom) {
  Polynomial result;
  result.add({static_cast<uint32_t>(atoms_.size())}, 1);
  atoms_.push_back(std::move(atom));
  return result;
}

Polynomial Ring::within(Polynomial value, const Range& range) {
  if (value.is_constant()) return value;
  const auto [key, factor] = primitive(value);
  const Range known = over(plus(range, {-value.constant(), -value.constant()}), factor);
  narrow(ranges_.try_emplace(key, known).first->second, known);
  return value;
}

Range Ring::plain_bounds(const Polynomial& value) const {
  const Range constant = {value.constant(), value.constant()};
  Range range = constant;
  if (value.is_constant()) return range;
  work_ += value.parts.size();
  for (const auto& [monomial, coefficient] : value.parts) {
    Integer largest = monomial.empty() ? 0 : 1;
    for (const uint32_t atom : monomial) largest *= atoms_[atom].largest;
    range = plus(range, times({0, largest}, coefficient));
  }
  const auto [key, factor] = primitive(value);
  if (const auto known = ranges_.find(key); known != ranges_.end())
    narrow(range, plus(times(known->second, factor), constant));
  return range;
}

// Writes the newest quotient as its exact fraction, less what rounding takes off.
Range Ring::relaxed_bounds(const Polynomial& value, int depth) const {
  Range range = plain_bounds(value);
  const auto newest =
      std::ranges::find_if(value.parts.rbegin(), value.parts.rend(), [&](const auto& part) {
        return part.first.size() == 1 && atoms_[part.first[0]].divisor != 0;
      });
  if (depth == 0 || newest == value.parts.rend()) return range;
  const auto& [monomial, coefficient] = *newest;
  const Atom& atom = atoms_[monomial[0]];
  const Range exact = relaxed_bounds(
      (atom.dividend * coefficient) + (without(value, monomial) * atom.divisor), depth - 1);
  narrow(range, over(plus(exact, times({1 - atom.divisor, 0}, coefficient)), atom.divisor));
  return range;
}

Range Ring::bounds(const Polynomial& value) const { return relaxed_bounds(value, kMaxRelaxations); }

Polynomial Ring::sum(const Polynomial& left, const Polynomial& right) {
  return within(left + right, plus(plain_bounds(left), plain_bounds(right)));
}

Polynomial Ring::product(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const auto& [first, first_factor] : left.parts) {
    for (const auto& [second, second_factor] : right.parts) {
      Monomial both;
      std::ranges::merge(first, second, std::back_inserter(both));
      const auto is_bit_squared = [&](uint32_t a, uint32_t b) {
        return a == b && atoms_[a].largest == 1;
      };
      both.erase(std::ranges::unique(both, is_bit_squared).begin(), both.end());
      result.add(both, first_factor * second_factor);
    }
  }
  const Range one = bounds(left);
  const Range other = bounds(right);
  const Range lower = times(one, other.low);
  const Range upper = times(one, other.high);
  return within(result, {std::min(lower.low, upper.low), std::max(lower.high, upper.high)});
}

Polynomial Ring::is_negative(const Polynomial& value) {
  return floor(value, cover(bounds(value))) * -1;
}

// The rest has the smallest coefficients that it can, and the first with a choice is positive.
Ring::Split Ring::split(const Polynomial& dividend, const Integer& divisor) {
  Split result = {{}, 1, {}};
  bool has_sign = false;
  for (const auto& [monomial, coefficient] : dividend.parts) {
    Integer rest = rest_of(coefficient, divisor);
    if (!monomial.empty() && 2 * rest > divisor) rest -= divisor;
    if (rest < 0 && !has_sign) {
      result = split(times_sign(dividend, divisor, -1), divisor);
      return {result.whole * -1, -1, result.rest};
    }
    has_sign = has_sign || (!monomial.empty() && rest != 0 && 2 * rest != divisor);
    result.rest.add(monomial, rest);
    result.whole.add(monomial, (coefficient - rest) / divisor);
  }
  return result;
}

Polynomial Ring::floor(const Polynomial& dividend, const Integer& divisor) {
  if (divisor == 1 || dividend.is_constant()) return dividend.over(divisor);
  const Range range = bounds(dividend);
  const Range result = {quotient(range.low, divisor), quotient(range.high, divisor)};
  if (result.low != result.high) {
    // The rules can lead back to where they started.
    steps_ = depth_++ == 0 ? 0 : steps_ + 1;
    const Polynomial value =
        steps_ < kMaxSteps ? varying_floor(dividend, divisor, range) : reduced(dividend, divisor);
    --depth_;
    return within(value, result);
  }
  const auto [whole, sign, rest] = split(dividend, divisor);
  floors_.try_emplace({rest, divisor}, (Polynomial(result.low) - whole) * sign);
  return result.low;
}

Polynomial Ring::varying_floor(const Polynomial& dividend, const Integer& divisor,
                               const Range& range) {
  const Integer content = dividend.content();
  // A test of the sign depends on no scale.
  if (range.low >= -divisor && range.high < divisor && (content != 1 || cover(range) != divisor)) {
    const Polynomial plain = within(dividend.over(content),
                                    {quotient(range.low, content), quotient(range.high, content)});
    return is_negative(plain) * -1;
  }
  if (const Integer common = gcd(content, divisor); common != 1)
    return floor(dividend.over(common), divisor / common);
  if (auto division = as_division(dividend, divisor)) return *division;
  if (auto merged = unnested(dividend, divisor, range)) return *merged;
  return reduced(dividend, divisor);
}

// floor((floor(a / m) + b) / n) is floor((a + m b) / (m n)). Single bits stay, as carries do.
std::optional<Polynomial> Ring::unnested(const Polynomial& dividend, const Integer& divisor,
                                         const Range& range) {
  const auto nested =
      std::ranges::find_if(dividend.parts.rbegin(), dividend.parts.rend(), [&](const auto& part) {
        return part.first.size() == 1 && abs(part.second) == 1 &&
               atoms_[part.first[0]].divisor != 0 && atoms_[part.first[0]].largest > 1;
      });
  if (nested == dividend.parts.rend()) return {};
  const Atom inner = atoms_[nested->first[0]];
  const Polynomial lifted = times_sign(inner.dividend, inner.divisor, nested->second) +
                            (without(dividend, nested->first) * inner.divisor);
  const size_t known = atoms_.size();
  const Range lifted_range = plus(times(range, inner.divisor), {0, inner.divisor - 1});
  return keeping_form(known, floor(within(lifted, lifted_range), inner.divisor * divisor), dividend,
                      divisor);
}

// An atom that is new in a quotient keeps the form that it was asked for in. That may be a step on
// the way to a division, which the next step completes.
Polynomial Ring::keeping_form(size_t known, Polynomial result, const Polynomial& dividend,
                              const Integer& divisor) {
  const auto newest = result.parts.find({static_cast<uint32_t>(atoms_.size() - 1)});
  if (atoms_.size() > known && newest != result.parts.end() && abs(newest->second) == 1) {
    atoms_.back().dividend =
        times_sign(dividend - (without(result, newest->first) * divisor), divisor, newest->second);
    atoms_.back().divisor = divisor;
  }
  return result;
}

Polynomial Ring::towards_zero(const Polynomial& dividend, const Integer& divisor) {
  if (!dividend.is_constant() && primitive(dividend).second < 0)
    return towards_zero(dividend * -1, divisor) * -1;
  const Polynomial negative = is_negative(dividend);
  const Range range = bounds(dividend);
  return within(floor(sum(dividend, negative * -1), divisor) + negative,
                {range.low / divisor, range.high / divisor});
}

// Tries the convergents of content / divisor, simplest first.
std::optional<Polynomial> Ring::as_division(const Polynomial& dividend, const Integer& divisor) {
  Reciprocal guess = {dividend.content(), dividend.constant(), divisor, 1, 0};
  if (guess.g == 1) return {};
  const Polynomial x = (dividend - guess.c).over(guess.g);
  const Range range = bounds(x);
  Integer earlier_p = 0;
  Integer earlier_d = 1;
  for (Integer top = guess.g, bottom = divisor; top % bottom != 0;) {
    const Integer step = top / bottom;
    top = std::exchange(bottom, Integer(top % bottom));
    earlier_p = std::exchange(guess.p, Integer((step * guess.p) + earlier_p));
    earlier_d = std::exchange(guess.d, Integer((step * guess.d) + earlier_d));
    if (guess.p == 0) continue;
    const bool is_plain = guess.holds(range, 0);
    if (!is_plain && (range.low >= 0 || range.high < 0 || !guess.holds({range.low, -1}, 1) ||
                      !guess.holds({0, range.high}, 0)))
      continue;
    const Polynomial negative = is_plain ? 0 : is_negative(x);
    const size_t known = atoms_.size();
    const Polynomial result =
        is_plain ? floor(x * guess.p, guess.d) : towards_zero(x * guess.p, guess.d) - negative;
    return guess.p == 1 ? result : keeping_form(known, result, dividend, divisor);
  }
  return {};
}

Polynomial Ring::reduced(const Polynomial& dividend, const Integer& divisor) {
  const auto [whole, sign, rest] = split(dividend, divisor);
  auto known = floors_.find({rest, divisor});
  if (known == floors_.end()) {
    const Range range = bounds(rest);
    const Integer low = quotient(range.low, divisor);
    const Integer largest = quotient(range.high, divisor) - low;
    Polynomial value = low;
    if (const Integer common = gcd(rest.content(), divisor); common != 1) {
      value = floor(rest.over(common), divisor / common);
    } else if (largest != 0) {
      value = value + add_atom({largest, rest - Integer(low * divisor), divisor});
    }
    known = floors_.try_emplace({rest, divisor}, value).first;
  }
  return whole + (known->second * sign);
}

}  // namespace hone::algebra
