#include "algebra/algebra.h"

#include <algorithm>
#include <bit>
#include <set>

namespace hone::algebra {
namespace {

using term::Node;
using term::Op;
using term::Term;

// Past these a term counts as an unknown.
constexpr size_t kMaxParts = 200;
constexpr size_t kMaxDegree = 6;
constexpr size_t kMaxCoefficientBits = 600;
constexpr int kMaxRuns = 4;
constexpr int kMaxSignedDepth = 2;

bool is_small(const Polynomial& value) {
  return value.parts.size() <= kMaxParts && std::ranges::all_of(value.parts, [](const auto& part) {
           return part.first.size() <= kMaxDegree &&
                  mpz_sizeinbase(part.second.get_mpz_t(), 2) <= kMaxCoefficientBits;
         });
}

bool is_opaque(Op op) { return op == Op::Memory || op == Op::Overlay || op == Op::Float; }

}  // namespace

bool Algebra::are_equal(Term left, Term right) {
  const unsigned width = std::max(terms_.width(left), terms_.width(right));
  const auto value = [&](Term term) {
    return terms_.width(term) < width ? without_sign(term) : congruent(term);
  };
  const Polynomial first = value(left);
  return low_bits(first - value(right), width) == 0;
}

// Operands come first, in order, so that no chain of terms becomes a chain of calls.
const Polynomial& Algebra::congruent(Term term) {
  std::set<Term> needed;
  for (std::vector<Term> waiting = {term}; !waiting.empty();) {
    const Node node = terms_[waiting.back()];
    const bool is_new = !values_.contains(waiting.back()) && needed.insert(waiting.back()).second;
    waiting.pop_back();
    if (is_new && !is_opaque(node.op))
      std::ranges::copy(node.operands(), std::back_inserter(waiting));
  }
  for (const Term next : needed) {
    if (values_.contains(next)) continue;
    const auto value = ring_.work() < most_work_ ? translate(next) : std::nullopt;
    values_.emplace(next, value && is_small(*value) ? *value : unknown(next));
  }
  return values_.at(term);
}

Polynomial Algebra::unknown(Term term) {
  const auto atom = [&](Term meant) {
    unknowns_[ring_.atoms().size()] = meant;
    return ring_.add_atom({grain_ == Grain::Words ? terms_.possible(term) : 1});
  };
  if (grain_ == Grain::Words) return atom(term);
  Polynomial total;
  for (unsigned place = 0; place < terms_.width(term); ++place) {
    if (((terms_.possible(term) >> place) & 1) != 0)
      total = total + (atom(terms_.extract(term, place, 1)) * power_of_two(place));
  }
  return total;
}

Polynomial Algebra::low_bits(const Polynomial& value, unsigned count) {
  const Integer size = power_of_two(count);
  return ring_.within(value - (ring_.floor(value, size) * size), {0, size - 1});
}

Polynomial Algebra::without_sign(Term term) {
  return ring_.within(low_bits(congruent(term), terms_.width(term)), {0, terms_.possible(term)});
}

bool Algebra::fits_signed(const Polynomial& value, unsigned width) const {
  const Range range = ring_.bounds(value);
  return range.low >= -power_of_two(width - 1) && range.high < power_of_two(width - 1);
}

// A sum of signed values that cannot overflow.
std::optional<Polynomial> Algebra::signed_sum(const Node& node, int depth) {
  if ((node.op != Op::Add && node.op != Op::Sub) || depth == kMaxSignedDepth) return {};
  const Polynomial left = with_sign(node.slots[0], depth + 1);
  const Polynomial total =
      ring_.sum(left, with_sign(node.slots[1], depth + 1) * (node.op == Op::Add ? 1 : -1));
  return fits_signed(total, node.width) ? std::optional(total) : std::nullopt;
}

Polynomial Algebra::with_sign(Term term, int depth) {
  if (fits_signed(congruent(term), terms_.width(term))) return congruent(term);
  if (auto total = signed_sum(terms_[term], depth)) return *total;
  const Integer half = power_of_two(terms_.width(term) - 1);
  const Polynomial plain = without_sign(term);
  return ring_.within(plain - (ring_.floor(plain, half) * (2 * half)), {-half, half - 1});
}

// The form with the smallest range, since a shift of it divides an exact value.
Polynomial Algebra::nearest(Term term) {
  const auto size = [&](const Polynomial& value) -> Integer {
    const Range range = ring_.bounds(value);
    return range.high - range.low;
  };
  const auto total = signed_sum(terms_[term], 0);
  return total && size(*total) < size(congruent(term)) ? *total : congruent(term);
}

std::optional<Polynomial> Algebra::product(const Polynomial& left, const Polynomial& right) {
  if (left.parts.size() * right.parts.size() > 4 * kMaxParts) return {};
  return ring_.product(left, right);
}

// Exact, and without a sign.
std::optional<Polynomial> Algebra::conjunction(Term left, Term right) {
  const unsigned width = terms_.width(left);
  if (const auto mask = terms_.known(right)) {
    if (std::popcount(*mask & ~(*mask << 1)) > kMaxRuns) return {};
    Polynomial result;
    for (uint64_t rest = *mask; rest != 0; rest &= rest + (rest & -rest)) {
      const int low = std::countr_zero(rest);
      const Polynomial run =
          low_bits(ring_.floor(congruent(left), power_of_two(low)), std::countr_one(rest >> low));
      result = ring_.sum(result, run * power_of_two(low));
    }
    return result;
  }
  for (const auto& [one, other] : {std::pair(left, right), std::pair(right, left)}) {
    const Node node = terms_[one];
    if (width == 1 || (node.op == Op::SExt && terms_.width(node.slots[0]) == 1))
      return product(without_sign(width == 1 ? one : node.slots[0]), without_sign(other));
  }
  return {};
}

std::optional<Polynomial> Algebra::disjunction(const Node& node) {
  const auto [left, right, third] = node.slots;
  if (node.op == Op::Xor && terms_.is(right, term::ones(node.width)))
    return Polynomial(node.width == 1 ? 1 : -1) - congruent(left);
  if ((terms_.possible(left) & terms_.possible(right)) == 0)
    return ring_.sum(congruent(left), congruent(right));
  const Polynomial first = without_sign(left);
  Polynomial total = ring_.sum(first, without_sign(right));
  if (ring_.bounds(total).high <= 1) return total;
  const Term shared = terms_.both(left, right);
  if (terms_[shared].op != Op::And) return {};
  return ring_.within(total - (without_sign(shared) * (node.op == Op::Or ? 1 : 2)),
                      {0, terms_.possible(left) | terms_.possible(right)});
}

std::optional<Polynomial> Algebra::division(const Node& node) {
  const auto [left, right, third] = node.slots;
  const uint64_t divisor = terms_.known(right).value_or(0);
  const bool is_signed = node.op == Op::SDiv || node.op == Op::SRem;
  if (node.op == Op::URem || node.op == Op::SRem) {
    const auto read = [&](Term term) { return is_signed ? with_sign(term) : without_sign(term); };
    const Polynomial whole = read(terms_.apply(is_signed ? Op::SDiv : Op::UDiv, left, right));
    const auto taken = product(whole, read(right));
    return taken ? std::optional(read(left) - *taken) : std::nullopt;
  }
  if (divisor == 0) return {};
  if (!is_signed) return ring_.floor(without_sign(left), divisor);
  const Integer by = term::as_signed(divisor, node.width);
  return ring_.towards_zero(with_sign(left), abs(by)) * sgn(by);
}

std::optional<Polynomial> Algebra::choice(const Node& node) {
  const Polynomial& if_true = congruent(node.slots[1]);
  const Polynomial& if_false = congruent(node.slots[2]);
  const auto change = product(without_sign(node.slots[0]), if_true - if_false);
  if (!change) return {};
  // An arm that is the very difference that was tested has a sign.
  const auto tested = negative_if(node.slots[0]);
  const auto bounds = [&](const Polynomial& arm, bool is_negative) {
    Range range = ring_.bounds(arm);
    for (const int sign : {1, -1}) {
      const Polynomial rest = arm - (tested.value_or(0) * sign);
      if (!tested || !rest.is_constant()) continue;
      const Integer edge = rest.constant() - (is_negative ? sign : 0);
      if (is_negative == (sign > 0)) {
        range.high = std::min(range.high, edge);
      } else {
        range.low = std::max(range.low, edge);
      }
    }
    return range;
  };
  const Range one = bounds(if_true, true);
  const Range other = bounds(if_false, false);
  return ring_.within(if_false + *change,
                      {std::min(one.low, other.low), std::max(one.high, other.high)});
}

// What is negative exactly if the condition holds.
std::optional<Polynomial> Algebra::negative_if(Term condition) {
  const Node node = terms_[condition];
  const auto [left, right, third] = node.slots;
  if (node.op == Op::Extract && node.value + 1 == terms_.width(left)) return with_sign(left);
  if (node.op != Op::Below && node.op != Op::Less) return {};
  const Polynomial first = node.op == Op::Less ? with_sign(left) : without_sign(left);
  return ring_.sum(first, (node.op == Op::Less ? with_sign(right) : without_sign(right)) * -1);
}

std::optional<Polynomial> Algebra::translate(Term term) {
  const Node node = terms_[term];
  const auto [left, right, third] = node.slots;
  const auto high_half = [&](const std::optional<Polynomial>& whole) {
    return whole ? std::optional(ring_.floor(*whole, power_of_two(node.width))) : std::nullopt;
  };
  const auto joined = [&](Term low, Term high) {
    return ring_.sum(without_sign(low), congruent(high) * power_of_two(terms_.width(low)));
  };
  if (grain_ == Grain::Bits && node.op == Op::Popcount) return from_bits(left, true);
  if (grain_ == Grain::Bits && node.op >= Op::And && node.op <= Op::Xor)
    return from_bits(term, false);
  // clang-format off
  switch (node.op) {
    case Op::Constant: return Integer(term::as_signed(node.value, std::max<unsigned>(2, node.width)));
    case Op::ZExt: return without_sign(left);
    case Op::SExt: return with_sign(left);
    case Op::Extract: return ring_.floor(node.value == 0 ? congruent(left) : nearest(left), power_of_two(node.value));
    case Op::Concat: return joined(left, right);
    case Op::Add: return ring_.sum(congruent(left), congruent(right));
    case Op::Sub: return ring_.sum(congruent(left), congruent(right) * -1);
    case Op::Mul: return product(congruent(left), congruent(right));
    case Op::MulHigh: return high_half(product(without_sign(left), without_sign(right)));
    case Op::MulHighSigned: return high_half(product(with_sign(left), with_sign(right)));
    case Op::UDiv: case Op::URem: case Op::SDiv: case Op::SRem: return division(node);
    case Op::And: return conjunction(left, right);
    case Op::Or: case Op::Xor: return disjunction(node);
    case Op::Below: case Op::Less: return ring_.is_negative(negative_if(term).value_or(0));
    case Op::Equal: return ring_.is_negative(low_bits(congruent(left) - congruent(right), terms_.width(left)) - 1);
    case Op::Choose: return choice(node);
    default: break;
  }
  // clang-format on
  if (node.op == Op::Shl && terms_.known(right).value_or(node.width) < node.width)
    return congruent(left) * power_of_two(terms_[right].value);
  // Loads of any size then agree on what they share.
  if ((node.op == Op::Memory || node.op == Op::Overlay) && node.width > 8) {
    const Term low = terms_.extract(term, 0, 8);
    const Term high = terms_.extract(term, 8, node.width - 8);
    if (terms_[low].op == node.op && terms_[high].op == node.op) return joined(low, high);
  }
  return {};
}

}  // namespace hone::algebra
