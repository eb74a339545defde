#include "smt/numbers.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/format.h"

namespace hone::smt {
namespace {

using z3::expr;
using z3::implies;

constexpr Wide kFar = Wide{1} << 120;
// Laws relate each pair of products, so only this many get them.
constexpr size_t kRelatedProducts = 8;
constexpr int kMaxRuns = 3;

Wide times(Wide left, Wide right) {
  Wide result = 0;
  if (__builtin_mul_overflow(left, right, &result)) return (left < 0) == (right < 0) ? kFar : -kFar;
  return std::clamp(result, -kFar, kFar);
}

Wide rounded_down(Wide dividend, Wide divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

bool is_far(const Number& number) { return number.low <= -kFar || number.high >= kFar; }

}  // namespace

expr Numbers::numeral(Wide value) const {
  if (value >= INT64_MIN && value <= INT64_MAX)
    return context_.int_val(static_cast<int64_t>(value));
  if (value >> 64 == 0) return context_.int_val(static_cast<uint64_t>(value));
  return context_.int_val(formatted("{}", value).c_str());
}

expr Numbers::unknown() {
  return context_.constant(context_.int_symbol(names_++), context_.int_sort());
}

expr Numbers::fresh_truth() {
  return context_.constant(context_.int_symbol(names_++), context_.bool_sort());
}

Number Numbers::fresh(Wide low, Wide high) {
  if (low == high) return constant(low);
  const expr variable = unknown();
  solver_.add(variable >= numeral(low));
  solver_.add(variable <= numeral(high));
  return {variable, low, high};
}

Number Numbers::sum(const Number& left, const Number& right) {
  return {left.formula + right.formula, left.low + right.low, left.high + right.high};
}

Number Numbers::difference(const Number& left, const Number& right) {
  return {left.formula - right.formula, left.low - right.high, left.high - right.low};
}

Number Numbers::choose(const expr& condition, const Number& if_true, const Number& if_false) {
  if (condition.is_true()) return if_true;
  if (condition.is_false()) return if_false;
  return {z3::ite(condition, if_true.formula, if_false.formula),
          std::min(if_true.low, if_false.low), std::max(if_true.high, if_false.high)};
}

expr Numbers::less(const Number& left, const Number& right) const {
  if (left.high < right.low || left.low >= right.high)
    return context_.bool_val(left.high < right.low);
  return left.formula < right.formula;
}

expr Numbers::is_outside(const Number& number, Wide low, Wide high) const {
  return less(number, constant(low)) || less(constant(high), number);
}

Number Numbers::product(const Number& left, const Number& right) {
  const auto [low, high] = std::minmax({times(left.low, right.low), times(left.low, right.high),
                                        times(left.high, right.low), times(left.high, right.high)});
  // Bounds that were cut off must not make it look like a constant.
  const auto result = [&](const expr& formula) {
    return Number{formula, std::min(low, kFar - 1), std::max(high, 1 - kFar)};
  };
  if (left.is_constant()) return result(numeral(left.low) * right.formula);
  if (right.is_constant()) return result(numeral(right.low) * left.formula);
  for (const Product& known : products_) {
    if ((eq(known.left.formula, left.formula) && eq(known.right.formula, right.formula)) ||
        (eq(known.left.formula, right.formula) && eq(known.right.formula, left.formula))) {
      return known.result;
    }
  }
  const Product made = {left, right, result(unknown())};
  const Product turned = {right, left, made.result};
  bound_by_corners(made);
  for (size_t at = 0; products_.size() < kRelatedProducts && at < products_.size(); ++at) {
    const Product& known = products_[at];
    for (const Product& other : {known, Product{known.right, known.left, known.result}}) {
      relate(made, other);
      relate(turned, other);
    }
  }
  products_.push_back(made);
  stands_for_.emplace(made.result.formula.id(), made);
  if (!std::exchange(is_regrouping_, true)) {
    regroup(made);
    regroup(turned);
    is_regrouping_ = false;
  }
  return made.result;
}

// (a * b) * c is (a * c) * b, and (b * c) * a.
void Numbers::regroup(const Product& outer) {
  const auto known = stands_for_.find(outer.left.formula.id());
  if (known == stands_for_.end() || products_.size() >= kRelatedProducts) return;
  const auto& [first, second, result] = known->second;
  for (const auto& [inner, last] : {std::pair(first, second), std::pair(second, first)}) {
    const Number part = product(inner, outer.right);
    solver_.add(implies(outer.left.formula == result.formula,
                        outer.result.formula == product(part, last).formula));
  }
}

// (left - a) * (right - b) has the sign that its factors give it, at each corner and at 0 and 1.
void Numbers::bound_by_corners(const Product& product) {
  const expr& left = product.left.formula;
  const expr& right = product.right.formula;
  const auto at = [&](Wide a, Wide b) {
    const expr x = numeral(a);
    const expr y = numeral(b);
    const expr offset = product.result.formula - (x * right) - (y * left) + (x * y);
    solver_.add(implies((left >= x && right >= y) || (left <= x && right <= y), offset >= 0));
    solver_.add(implies((left >= x && right <= y) || (left <= x && right >= y), offset <= 0));
  };
  at(0, 0);
  at(1, 1);
  at(2, 2);
  for (const Wide a : {product.left.low, product.left.high}) {
    for (const Wide b : {product.right.low, product.right.high}) {
      if ((a != 0 || b != 0) && !is_far(product.left) && !is_far(product.right)) at(a, b);
    }
  }
}

// How two products compare when their left factors do.
void Numbers::relate(const Product& one, const Product& other) {
  const expr& factor = one.right.formula;
  const expr step = one.left.formula - other.left.formula;
  const expr gain = one.result.formula - other.result.formula;
  const expr is_shared = factor == other.right.formula;
  solver_.add(implies(is_shared && step == 0, gain == 0));
  solver_.add(implies(is_shared && step == 1, gain == factor));
  solver_.add(implies(is_shared && step == -1, gain == -factor));
  const expr has_no_sign =
      one.left.formula >= 0 && other.left.formula >= 0 && factor >= 0 && other.right.formula >= 0;
  const expr is_larger = has_no_sign && factor >= other.right.formula;
  const expr is_smaller = has_no_sign && factor <= other.right.formula;
  solver_.add(implies(is_larger && step >= 0, gain >= 0));
  solver_.add(implies(is_larger && step >= 1, gain >= factor));
  solver_.add(implies(is_smaller && step <= 0, gain <= 0));
  solver_.add(implies(is_smaller && step <= -1, gain <= -other.right.formula));
}

std::pair<Number, Number> Numbers::divide(const Number& dividend, const Number& divisor) {
  if (divisor.high == 0) return {constant(0), dividend};
  const std::pair key(dividend.formula.id(), divisor.formula.id());
  if (const auto known = divisions_.find(key); known != divisions_.end()) return known->second;
  held_.insert(held_.end(), {dividend.formula, divisor.formula});
  const Number quotient = fresh(rounded_down(dividend.low, divisor.high),
                                rounded_down(dividend.high, std::max(divisor.low, Wide{1})));
  Number rest = difference(dividend, product(quotient, divisor));
  solver_.add(rest.formula >= 0);
  solver_.add(rest.formula < divisor.formula || divisor.formula == 0);
  rest.low = quotient.is_constant() ? std::max(rest.low, Wide{0}) : 0;
  rest.high = std::min(rest.high, divisor.low > 0 ? divisor.high - 1 : dividend.high);
  return divisions_.emplace(key, std::pair(quotient, rest)).first->second;
}

Number Numbers::wrap(const Number& number, Wide low, unsigned width) {
  const Wide size = Wide{1} << width;
  const Wide high = low + size - 1;
  const Wide first = (number.low - low) >> width;
  const Wide last = (number.high - low) >> width;
  const auto lowered = [&](Wide turns) {
    return turns == 0 ? number : difference(number, constant(turns * size));
  };
  if (is_far(number) || last - first > 2) {
    Number result = fresh(low, high);
    solver_.add(number.formula == result.formula + (numeral(size) * unknown()));
    solver_.add(is_outside(number, low, high) || result.formula == number.formula);
    if (const auto known = stands_for_.find(number.formula.id()); known != stands_for_.end())
      stands_for_.emplace(result.formula.id(), known->second);
    return result;
  }
  Number result = lowered(first);
  if (first == last) return result;
  for (Wide turns = first + 1; turns <= last; ++turns)
    result = choose(less(number, constant(low + (turns * size))), result, lowered(turns));
  return {result.formula, low, high};
}

Number Numbers::power_of_two(const Number& exponent, unsigned most) {
  const std::pair key(exponent.formula.id(), most);
  if (const auto known = powers_.find(key); known != powers_.end()) return known->second;
  held_.push_back(exponent.formula);
  const auto first = static_cast<int>(std::min<Wide>(exponent.low, most));
  const auto last = static_cast<int>(std::min<Wide>(exponent.high, most));
  const Number power = fresh(Wide{1} << first, Wide{1} << last);
  for (int each = first; each < last; ++each) {
    solver_.add(z3::ite(exponent.formula <= each, power.formula <= numeral(Wide{1} << each),
                        power.formula >= numeral(Wide{2} << each)));
  }
  return powers_.emplace(key, power).first->second;
}

Number Numbers::low_bits(const Number& number, unsigned count) {
  if (count == 0) return constant(0);
  return number.high >> count == 0 ? number : divide(number, constant(Wide{1} << count)).second;
}

Number Numbers::bitwise_and(const Number& left, const Number& right, unsigned width) {
  const auto mask = static_cast<uint64_t>(right.low);
  if (right.is_constant() && std::popcount(mask & ~(mask << 1)) <= kMaxRuns) {
    Number result = constant(0);
    for (unsigned at = 0; at < width && mask >> at != 0;) {
      const unsigned start = at + std::countr_zero(mask >> at);
      at = start + std::countr_one(mask >> start);
      result = sum(result, difference(low_bits(left, at), low_bits(left, start)));
    }
    return {result.formula, 0, std::min(left.high, right.high)};
  }
  const std::pair key(left.formula.id(), right.formula.id());
  if (const auto known = conjunctions_.find(key); known != conjunctions_.end())
    return known->second;
  held_.insert(held_.end(), {left.formula, right.formula});
  const Number result = fresh(0, std::min(left.high, right.high));
  const auto largest = static_cast<uint64_t>(std::max(left.high, right.high));
  const Wide all = (Wide{1} << std::bit_width(largest)) - 1;
  solver_.add(result.formula <= left.formula && result.formula <= right.formula);
  solver_.add(left.formula + right.formula - result.formula <= numeral(all));
  // The top bit is a sign, and so is often tested.
  const expr half = numeral((all + 1) / 2);
  solver_.add(implies(left.formula >= half && right.formula >= half, result.formula >= half));
  solver_.add(implies(left.formula < half && right.formula < half,
                      left.formula + right.formula - result.formula < half));
  return conjunctions_.emplace(key, result).first->second;
}

}  // namespace hone::smt
