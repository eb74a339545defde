#include "decide/laws.h"

#include <algorithm>
#include <bit>

namespace hone::decide {
namespace {

using term::Builder;
using term::kMaxWidth;
using term::Node;
using term::Op;
using term::Real;

constexpr int kEasyBits = 10;
constexpr unsigned kLowBits = 4;
constexpr int kEasyRuns = 2;

bool divides(Op op) { return op == Op::UDiv || op == Op::URem; }
bool divides_signed(Op op) { return op == Op::SDiv || op == Op::SRem; }
Real real_of(const Node& node) { return static_cast<Real>(node.value & ~term::kAnyNan); }

bool resizes(const Node& node) { return node.op == Op::Float && real_of(node) == Real::Resize; }

bool widens(const Builder& terms, Term term) {
  return resizes(terms[term]) && terms.width(term) > terms.width(terms[term].slots[0]);
}

uint64_t inverse(uint64_t odd) {
  uint64_t result = odd;
  for (int step = 0; step < 5; ++step) result *= 2 - (odd * result);
  return result;
}

// Multiplying by the inverse maps the multiples of an odd number to the smallest numbers, and the
// rotation moves what is left of an even one to the top.
Term is_multiple(Builder& terms, Term value, uint64_t divisor, bool is_signed) {
  const unsigned width = terms.width(value);
  const unsigned twos = std::countr_zero(divisor);
  const uint64_t odd = divisor >> twos;
  const uint64_t bias = is_signed ? (term::ones(width - 1) / odd) >> twos << twos : 0;
  const uint64_t largest = is_signed ? (2 * bias) >> twos : term::ones(width) / divisor;
  Term mapped =
      terms.with_constant(Op::Add, terms.with_constant(Op::Mul, value, inverse(odd)), bias);
  mapped = terms.either(terms.with_constant(Op::Shl, mapped, width - twos),
                        terms.with_constant(Op::LShr, mapped, twos));
  return terms.with_constant(Op::Below, mapped, largest + 1);
}

std::vector<Term> laws_of_division(Builder& terms, Term result, const Node& node) {
  const auto [a, b, third] = node.slots;
  const bool is_rest = node.op == Op::URem;
  const Term mask = terms.with_constant(Op::Add, b, -1);
  const Term is_zero = terms.with_constant(Op::Equal, b, 0);
  const Term is_power =
      terms.both(terms.negate(is_zero), terms.with_constant(Op::Equal, terms.both(b, mask), 0));
  const Term shifted =
      is_rest ? terms.both(a, mask) : terms.apply(Op::LShr, a, terms.apply(Op::TrailingZeros, b));
  const Term is_small = terms.apply(Op::Below, a, b);
  return {terms.implies(is_power, terms.equal(result, shifted)),
          terms.either(is_zero, terms.negate(terms.apply(Op::Below, a, result))),
          terms.either(is_zero, is_rest ? terms.apply(Op::Below, result, b) : terms.truth(true)),
          terms.equal(is_small, is_rest ? terms.both(terms.negate(is_zero), terms.equal(result, a))
                                        : terms.with_constant(Op::Equal, result, 0))};
}

// By shifting, since the Builder would turn the low bits of a product into another product.
Term have_same_low_bits(Builder& terms, Term one, Term other) {
  const auto [narrow, wide] = std::minmax({terms.width(one), terms.width(other)});
  const auto moved = [&](Term term) {
    return terms.with_constant(Op::Shl, terms.extend(Op::ZExt, term, wide), wide - narrow);
  };
  const Term first = moved(one);
  return terms.equal(first, moved(other));
}

// The same division of the sizes, with the sign put back.
Term by_sizes(Builder& terms, const Node& node) {
  const auto [a, b, third] = node.slots;
  const auto opposite_if = [&](Term condition, Term value) {
    return terms.choose(condition, terms.apply(Op::Sub, terms.constant(node.width, 0), value),
                        value);
  };
  const Term dividend = opposite_if(terms.sign(a), a);
  const Term size = terms.apply(node.op == Op::SDiv ? Op::UDiv : Op::URem, dividend,
                                opposite_if(terms.sign(b), b));
  return opposite_if(
      node.op == Op::SDiv ? terms.apply(Op::Xor, terms.sign(a), terms.sign(b)) : terms.sign(a),
      size);
}

// A quotient is the largest factor whose product with the divisor does not pass the dividend.
std::optional<Term> quotient_and_product(Builder& terms, Term quotient, Term product) {
  const auto [a, b, third] = terms[quotient].slots;
  const Node node = terms[product];
  if (node.width < terms.width(b)) return {};
  const Term first = terms.extract(node.slots[0], 0, terms.width(b));
  const Term second = terms.extract(node.slots[1], 0, terms.width(b));
  if (first != b && second != b) return {};
  const Term factor = first == b ? second : first;
  const Term low = terms.apply(Op::Mul, b, factor);
  const Term fits = terms.with_constant(Op::Equal, terms.apply(Op::MulHigh, b, factor), 0);
  const Term is_within = terms.both(fits, terms.negate(terms.apply(Op::Below, a, low)));
  const Term is_bound =
      terms.equal(is_within, terms.negate(terms.apply(Op::Below, quotient, factor)));
  const Term is_exact =
      terms.implies(terms.both(fits, terms.equal(low, a)), terms.equal(quotient, factor));
  return terms.either(terms.with_constant(Op::Equal, b, 0), terms.both(is_bound, is_exact));
}

// Compilers move a minus sign through products and quotients, and into a sum.
std::optional<Term> but_for_signs(Builder& terms, Term one, Term other) {
  const Node first = terms[one];
  const Node second = terms[other];
  const uint64_t minus = term::sign_bit(first.width);
  const auto differs_by = [&](Term a, Term b, Term flips) {
    const Term turns = terms.both(flips, terms.negate(terms.is_nan(a)));
    return terms.equal(b, terms.choose(turns, terms.with_constant(Op::Xor, a, minus), a));
  };
  const bool scales = real_of(first) == real_of(second) &&
                      (real_of(first) == Real::Mul || real_of(first) == Real::Div);
  if (!scales && (real_of(first) != Real::Sub || real_of(second) != Real::Add)) return {};
  const auto [a, b, third] = first.slots;
  Term law = terms.truth(true);
  for (size_t order = 0; order < (real_of(first) == Real::Div ? 1U : 2U); ++order) {
    const Term c = second.slots[order];
    const Term d = second.slots[1 - order];
    const Term left = scales ? terms.sign(terms.apply(Op::Xor, a, c)) : terms.truth(false);
    const Term right = scales ? terms.sign(terms.apply(Op::Xor, b, d)) : terms.truth(true);
    const bool is_any_nan = (first.value & term::kAnyNan) != 0 && real_of(first) == Real::Mul;
    const bool chooses_alike = first.value == second.value && (order == 0 || is_any_nan);
    Term given = terms.either(terms.truth(chooses_alike),
                              terms.negate(terms.both(terms.is_nan(a), terms.is_nan(b))));
    given = terms.both(terms.both(given, differs_by(a, c, left)), differs_by(b, d, right));
    law = terms.both(
        law, terms.implies(
                 given, differs_by(one, other, scales ? terms.apply(Op::Xor, left, right) : left)));
  }
  return law;
}

// A float comes back from the double that it was made.
Term round_trip(Builder& terms, Term narrowed, Term widened) {
  const Term start = terms[widened].slots[0];
  return terms.implies(
      terms.both(terms.equal(terms[narrowed].slots[0], widened), terms.negate(terms.is_nan(start))),
      terms.equal(narrowed, start));
}

Term size_of(Builder& terms, Term real) { return terms.extract(real, 0, terms.width(real) - 1); }

// Widening keeps the order of sizes.
Term same_order(Builder& terms, Term one, Term other) {
  const Term a = terms[one].slots[0];
  const Term b = terms[other].slots[0];
  const auto is_below = [&](Term left, Term right) {
    return terms.apply(Op::Below, size_of(terms, left), size_of(terms, right));
  };
  return terms.either(terms.either(terms.is_nan(a), terms.is_nan(b)),
                      terms.both(terms.equal(is_below(a, b), is_below(one, other)),
                                 terms.equal(is_below(b, a), is_below(other, one))));
}

// Equal operands give equal results.
std::optional<Term> congruence(Builder& terms, Term one, Term other) {
  const Node first = terms[one];
  const Node second = terms[other];
  if (first.op != second.op || first.value != second.value) return {};
  if (first.op == Op::Memory) {
    term::Sum distance = terms.sum(first.slots[0]);
    distance.add(terms.sum(second.slots[0]), -1);
    return terms.equal(one, terms.overlay(one, other, terms.total(distance, kMaxWidth)));
  }
  // A product's low bits depend on the factors' low bits alone, and a quotient on no width.
  const bool is_flexible = first.op == Op::Mul || divides(first.op);
  if (!is_flexible &&
      (first.width != second.width || terms.width(first.slots[0]) != terms.width(second.slots[0])))
    return {};
  const auto same = [&](Term a, Term b) {
    const auto [narrow, wide] = std::minmax({terms.width(a), terms.width(b)});
    const Term left = terms.extend(Op::ZExt, a, first.op == Op::Mul ? narrow : wide);
    return terms.equal(left, terms.extend(Op::ZExt, b, terms.width(left)));
  };
  Term agree =
      terms.both(same(first.slots[0], second.slots[0]),
                 first.count > 1 ? same(first.slots[1], second.slots[1]) : terms.truth(true));
  const Real real = real_of(first);
  if (commutes(first.op) || (first.op == Op::Float && first.value >= term::kAnyNan &&
                             (real == Real::Add || real == Real::Mul || real == Real::Fma))) {
    const Term crossed = same(first.slots[0], second.slots[1]);
    agree = terms.either(agree, terms.both(crossed, same(first.slots[1], second.slots[0])));
  }
  if (first.count == 3) agree = terms.both(agree, same(first.slots[2], second.slots[2]));
  if (first.op == Op::UDiv)
    agree = terms.both(agree, terms.negate(terms.with_constant(Op::Equal, first.slots[1], 0)));
  return terms.implies(
      agree, first.op == Op::Mul ? have_same_low_bits(terms, one, other) : same(one, other));
}

}  // namespace

bool is_hard(const Builder& terms, Term term) {
  const Node node = terms[term];
  const auto is_easy = [&](Term operand) {
    const uint64_t bits = terms.possible(operand);
    return std::popcount(bits) <= kEasyBits && !terms.known(operand);
  };
  if (divides(node.op) || divides_signed(node.op)) return !is_easy(node.slots[0]);
  if (node.op != Op::Mul) {
    return node.op == Op::MulHigh || node.op == Op::MulHighSigned || node.op == Op::LongDivide ||
           node.op == Op::Float;
  }
  if (const auto factor = terms.known(node.slots[1]))
    return std::popcount(*factor & ~(*factor << 1)) > kEasyRuns && !is_easy(node.slots[0]);
  return node.width > kLowBits && terms.possible(node.slots[0]) > 3 &&
         terms.possible(node.slots[1]) > 3;
}

std::vector<Term> laws_of(Builder& terms, Term term) {
  const Node node = terms[term];
  const auto [a, b, third] = node.slots;
  std::vector<Term> laws;
  if (divides(node.op)) laws = laws_of_division(terms, term, node);
  if (divides_signed(node.op)) laws = {terms.equal(term, by_sizes(terms, node))};
  uint64_t divisor = node.op == Op::URem || node.op == Op::SRem ? terms.known(b).value_or(0) : 0;
  if (node.op == Op::SRem && divisor >= term::sign_bit(node.width))
    divisor = -divisor & term::ones(node.width);
  if (std::popcount(divisor) > 1) {
    laws.push_back(terms.equal(terms.with_constant(Op::Equal, term, 0),
                               is_multiple(terms, a, divisor, node.op == Op::SRem)));
  }
  if (node.op == Op::Mul && node.width > kLowBits) {
    const Term low = terms.extract(a, 0, kLowBits);
    laws.push_back(
        have_same_low_bits(terms, term, terms.apply(Op::Mul, low, terms.extract(b, 0, kLowBits))));
  }
  if (resizes(node))
    laws = {terms.equal(terms.is_nan(term), terms.is_nan(a)),
            terms.equal(terms.sign(term), terms.sign(a))};
  if (widens(terms, term))
    laws.push_back(terms.equal(terms.with_constant(Op::Equal, size_of(terms, term), 0),
                               terms.with_constant(Op::Equal, size_of(terms, a), 0)));
  if (node.op == Op::MulHigh) {
    const Term is_small =
        terms.either(terms.with_constant(Op::Below, a, 2), terms.with_constant(Op::Below, b, 2));
    laws.push_back(terms.implies(is_small, terms.with_constant(Op::Equal, term, 0)));
  }
  if (node.op == Op::Mul && !terms.known(b)) {
    for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)}) {
      const Term small =
          terms.both(terms.extend(Op::SExt, terms.extract(one, 0, 1), node.width), other);
      laws.push_back(
          terms.implies(terms.with_constant(Op::Below, one, 2), terms.equal(term, small)));
    }
  }
  return laws;
}

std::optional<Term> law_between(Builder& terms, Term one, Term other) {
  const auto rank = [&](Term term) {
    return std::tuple(terms[term].op != Op::UDiv, real_of(terms[term]) != Real::Sub,
                      widens(terms, term));
  };
  if (rank(other) < rank(one)) std::swap(one, other);
  const Op first = terms[one].op;
  const Op second = terms[other].op;
  if (first == Op::UDiv && (second == Op::Mul || second == Op::MulHigh))
    return quotient_and_product(terms, one, other);
  if (resizes(terms[one]) && widens(terms, other) && terms.width(one) < kMaxWidth &&
      terms.width(terms[one].slots[0]) == kMaxWidth)
    return round_trip(terms, one, other);
  const std::optional<Term> same = congruence(terms, one, other);
  if (widens(terms, one) && widens(terms, other))
    return terms.both(same_order(terms, one, other), same.value_or(terms.truth(true)));
  if (first != Op::Float || second != Op::Float || terms.width(one) != terms.width(other))
    return same;
  const std::optional<Term> signs = but_for_signs(terms, one, other);
  return signs ? terms.both(*signs, same.value_or(terms.truth(true))) : same;
}

}  // namespace hone::decide
