// Terms bit by bit. An exclusive or is a sum's lowest bit, so that any order of them is one form.
#include "algebra/algebra.h"

namespace hone::algebra {

using term::Op;
using term::Term;

constexpr size_t kMaxFactorParts = 16;

Polynomial Algebra::from_bits(Term term, bool are_counted) {
  Polynomial total;
  for (unsigned place = 0; place < terms_.width(term); ++place)
    total = total + (bit(term, place) * power_of_two(are_counted ? 0 : place));
  return ring_.within(total, {0, are_counted ? terms_.width(term) : terms_.possible(term)});
}

const Polynomial& Algebra::bit(Term term, unsigned place) {
  const auto known = bits_.find({term, place});
  if (known != bits_.end()) return known->second;
  return bits_.emplace(std::pair(term, place), ring_.within(make_bit(term, place), {0, 1}))
      .first->second;
}

Polynomial Algebra::make_bit(Term term, unsigned place) {
  if (((terms_.possible(term) >> place) & 1) == 0) return 0;
  const term::Node node = terms_[term];
  const auto [left, right, third] = node.slots;
  const unsigned seam = terms_.width(left);
  if (node.op == Op::Extract) return bit(left, node.value + place);
  if (node.op == Op::ZExt || node.op == Op::SExt) return bit(left, std::min(place, seam - 1));
  if (node.op == Op::Concat) return place < seam ? bit(left, place) : bit(right, place - seam);
  if (const auto shift = terms_.known(right); shift && node.op == Op::Shl && *shift <= place)
    return bit(left, place - *shift);
  if (node.op < Op::And || node.op > Op::Xor) {
    const Polynomial above = ring_.floor(congruent(term), power_of_two(place + 1));
    return ring_.floor(congruent(term), power_of_two(place)) - (above * 2);
  }
  const Polynomial& first = bit(left, place);
  const Polynomial& second = bit(right, place);
  const Polynomial total = ring_.sum(first, second);
  if (node.op == Op::Xor) return low_bits(total, 1);
  const bool is_small = first.is_constant() || second.is_constant() ||
                        first.parts.size() * second.parts.size() <= kMaxFactorParts;
  const Polynomial both = is_small ? ring_.product(first, second) : ring_.floor(total, 2);
  return node.op == Op::And ? both : total - both;
}

}  // namespace hone::algebra
