// The Builder's rules. Each keeps the value for every input.
#include <algorithm>
#include <bit>

#include "term/builder.h"

namespace hone::term {
namespace {

using Simpler = std::optional<Term>;

bool is_bitwise(Op op) { return op == Op::And || op == Op::Or || op == Op::Xor; }

Simpler denied(const Builder& terms, Term claim) {
  const Node node = terms[claim];
  if (node.op == Op::Xor && terms.is(node.slots[1], ones(node.width))) return node.slots[0];
  return {};
}

Simpler extract_of_pieces(Builder& terms, const Node& whole, unsigned low, unsigned width) {
  const auto [first, second, third] = whole.slots;
  const unsigned seam = terms.width(first);
  if (low + width <= seam) return terms.extract(first, low, width);
  if (whole.op != Op::Concat) {
    const unsigned start = std::min(low, seam - 1);
    return terms.extend(whole.op, terms.extract(first, start, seam - start), width);
  }
  if (low >= seam) return terms.extract(second, low - seam, width);
  const Term below = terms.extract(first, low, seam - low);
  return terms.concat(below, terms.extract(second, 0, low + width - seam));
}

Simpler extract_of_bytes(Builder& terms, const Node& whole, unsigned low, unsigned width) {
  if (low % 8 != 0 || width % 8 != 0) return {};
  Node part = whole;
  part.width = width;
  Term& position = part.slots[whole.op == Op::Memory ? 0 : 2];
  position = terms.with_constant(Op::Add, position, low / 8);
  if (whole.op == Op::Overlay) part.slots[0] = terms.extract(part.slots[0], low, width);
  return terms.make(part);
}

Simpler extract(Builder& terms, Term operand, unsigned low, unsigned width) {
  if (((terms.possible(operand) >> low) & ones(width)) == 0) return terms.constant(width, 0);
  const Node whole = terms[operand];
  const auto [first, second, third] = whole.slots;
  const auto part = [&](Term term) { return terms.extract(term, low, width); };
  const auto of_parts = [&] {
    const Term left = part(first);
    return terms.apply(whole.op, left, part(second));
  };
  // Elsewhere the value stays whole, so that algebra sees how its pieces are related.
  const bool is_at_seam = ((terms.seams(operand) >> low) & (1 | (sign_bit(width) << 1))) != 0;
  if (is_bitwise(whole.op)) return is_at_seam ? Simpler(of_parts()) : Simpler();
  switch (whole.op) {
    case Op::Extract:
      return terms.extract(first, whole.value + low, width);
    case Op::ZExt:
    case Op::SExt:
    case Op::Concat:
      return extract_of_pieces(terms, whole, low, width);
    case Op::Memory:
    case Op::Overlay:
      return extract_of_bytes(terms, whole, low, width);
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
      return low == 0 && (is_at_seam || width == kMaxWidth / 2) ? Simpler(of_parts()) : Simpler();
    case Op::Choose: {
      if (!is_at_seam && !terms.known(second) && !terms.known(third)) return {};
      const Term if_true = part(second);
      return terms.choose(first, if_true, part(third));
    }
    case Op::Shl: {
      const auto shift = terms.known(second);
      if (!shift) return {};
      if (*shift <= low) return terms.extract(first, low - *shift, width);
      return terms.with_constant(Op::Shl, terms.extract(first, 0, width), *shift - low);
    }
    default:
      return {};
  }
}

// The one term that two neighbouring pieces were cut from.
Simpler rejoined(Builder& terms, Term low, Term high) {
  const Node upper = terms[high];
  const unsigned seam = terms.width(low);
  const auto width = static_cast<uint8_t>(seam + upper.width);
  const auto is_cut_from = [&](Term whole) { return terms.extract(whole, 0, seam) == low; };
  if (upper.op == Op::Constant && terms.known(low)) return terms.concat(low, high);
  if (upper.op == Op::Extract && upper.value >= seam &&
      terms.extract(upper.slots[0], upper.value - seam, seam) == low)
    return terms.extract(upper.slots[0], upper.value - seam, width);
  if (upper.op == Op::Memory && terms[low].op == Op::Memory) {
    const Term address = terms.with_constant(Op::Add, upper.slots[0], -uint64_t{seam / 8});
    const Term whole = terms.make({Op::Memory, width, 2, {address, upper.slots[1]}});
    if (is_cut_from(whole)) return whole;
  }
  const Term bit = upper.op == Op::SExt ? upper.slots[0] : high;
  if (terms.width(bit) == 1 && bit == terms.sign(low)) return terms.extend(Op::SExt, low, width);
  return {};
}

Simpler concat(Builder& terms, Term low, Term high, unsigned width) {
  const Node lower = terms[low];
  const Node upper = terms[high];
  if (terms.is(high, 0)) return terms.extend(Op::ZExt, low, width);
  if (upper.op == Op::ZExt) return terms.extend(Op::ZExt, terms.concat(low, upper.slots[0]), width);
  if (lower.op == Op::Concat)
    return terms.concat(lower.slots[0], terms.concat(lower.slots[1], high));
  if (upper.op != Op::Concat) return rejoined(terms, low, high);
  const Simpler joined = rejoined(terms, low, upper.slots[0]);
  return joined ? Simpler(terms.concat(*joined, upper.slots[1])) : Simpler();
}

Simpler extend(Builder& terms, const Node& node) {
  const Node inner = terms[node.slots[0]];
  if (inner.op == Op::ZExt || inner.op == node.op)
    return terms.extend(inner.op, inner.slots[0], node.width);
  if (node.op == Op::SExt && terms.possible(node.slots[0]) < sign_bit(inner.width))
    return terms.extend(Op::ZExt, node.slots[0], node.width);
  return {};
}

Simpler masked(Builder& terms, Term left, uint64_t mask) {
  const Node inner = terms[left];
  const uint64_t possible = terms.possible(left);
  if ((possible & ~mask) == 0) return left;
  if (std::has_single_bit(mask + 1))
    return terms.extend(Op::ZExt, terms.extract(left, 0, std::countr_one(mask)), inner.width);
  // Aligning an offset from an aligned base.
  const uint64_t cleared = ~mask & ones(inner.width);
  if (inner.op == Op::Add && terms.known(inner.slots[1]) && std::has_single_bit(cleared + 1) &&
      (terms.possible(inner.slots[0]) & cleared) == 0)
    return terms.apply(Op::Add, inner.slots[0], terms.with_constant(Op::And, inner.slots[1], mask));
  return {};
}

Simpler equal_to(Builder& terms, Term left, uint64_t right) {
  const Node inner = terms[left];
  const auto [first, second, third] = inner.slots;
  if ((right & ~terms.possible(left)) != 0) return terms.truth(false);
  if (inner.op == Op::ZExt) return terms.with_constant(Op::Equal, first, right);
  if ((inner.op == Op::Sub || inner.op == Op::Xor) && right == 0 && inner.width > 1)
    return terms.equal(first, second);
  if (const auto added = terms.known(second); added && inner.op == Op::Add)
    return terms.with_constant(Op::Equal, first, right - *added);
  if (const auto start = terms.known(first); start && inner.op == Op::Sub)
    return terms.with_constant(Op::Equal, second, *start - right);
  return {};
}

Simpler with_known_right(Builder& terms, Op op, Term left, uint64_t right) {
  const unsigned width = terms.width(left);
  const bool is_power = std::has_single_bit(right);
  const auto shifted_down = [&](Op fill, unsigned shift) {
    return terms.extend(fill, terms.extract(left, shift, width - shift), width);
  };
  // clang-format off
  switch (op) {
    case Op::Shl: return right >= width ? terms.constant(width, 0) : Simpler();
    case Op::LShr: return right >= width ? terms.constant(width, 0) : shifted_down(Op::ZExt, right);
    case Op::AShr: return shifted_down(Op::SExt, std::min<uint64_t>(right, width - 1));
    case Op::Mul: return is_power ? terms.with_constant(Op::Shl, left, std::countr_zero(right)) : Simpler();
    case Op::UDiv: return is_power ? shifted_down(Op::ZExt, std::countr_zero(right)) : Simpler();
    case Op::URem: return is_power ? terms.with_constant(Op::And, left, right - 1) : Simpler();
    case Op::And: return right == 0 ? Simpler() : masked(terms, left, right);
    case Op::Equal: return equal_to(terms, left, right);
    case Op::Below: return terms.possible(left) < right ? terms.truth(true) : Simpler();
    case Op::Less: return right == 0 ? terms.sign(left) : Simpler();
    default: return {};
  }
  // clang-format on
}

// With `right` made from `left`.
Simpler cancelled(Builder& terms, Op op, Term left, Term right) {
  const Node outer = terms[right];
  if (is_bitwise(op) && denied(terms, right) == left)
    return terms.constant(outer.width, op == Op::And ? 0 : ~uint64_t{0});
  if (op == Op::Add && outer.op == Op::Sub && outer.slots[1] == left) return outer.slots[0];
  if (op == Op::Xor && outer.op == Op::Xor && outer.slots[0] == left) return outer.slots[1];
  if (op == Op::Xor && outer.op == Op::Xor && outer.slots[1] == left) return outer.slots[0];
  return {};
}

Simpler binary(Builder& terms, const Node& node) {
  const auto [left, right, third] = node.slots;
  const bool is_signed = node.op == Op::MulHighSigned;
  if ((node.op == Op::MulHigh || is_signed) && 2U * node.width <= kMaxWidth) {
    const auto wide = [&](Term term) {
      return terms.extend(is_signed ? Op::SExt : Op::ZExt, term, kMaxWidth);
    };
    const Term first = wide(left);
    return terms.extract(terms.apply(Op::Mul, first, wide(right)), node.width, node.width);
  }
  if (const auto known = terms.known(right)) return with_known_right(terms, node.op, left, *known);
  return cancelled(terms, node.op, left, right);
}

Simpler choose(Builder& terms, Term condition, Term if_true, Term if_false) {
  if (const Simpler opposite = denied(terms, condition))
    return terms.make({Op::Choose, terms[if_true].width, 3, {*opposite, if_false, if_true}});
  const Node first = terms[if_true];
  const Node second = terms[if_false];
  if (first.op == Op::Choose && first.slots[0] == condition)
    return terms.choose(condition, first.slots[1], if_false);
  if (second.op == Op::Choose && second.slots[0] == condition)
    return terms.choose(condition, if_true, second.slots[2]);
  return {};
}

Simpler long_divide(Builder& terms, const Node& node) {
  const auto [high, low, divisor] = node.slots;
  const auto kind = static_cast<Division>(node.value);
  const unsigned width = terms.width(low);
  const bool is_short = kind <= Division::Rest
                            ? terms.is(high, 0)
                            : high == terms.with_constant(Op::AShr, low, width - 1);
  if (!is_short) return {};
  if (kind != Division::SignedFails) {
    constexpr Op kShort[] = {Op::UDiv, Op::URem, Op::SDiv, Op::SRem};
    return terms.apply(kShort[node.value], low, divisor);
  }
  const Term is_lowest = terms.with_constant(Op::Equal, low, sign_bit(width));
  const Term overflows =
      terms.both(is_lowest, terms.with_constant(Op::Equal, divisor, ones(width)));
  return terms.either(overflows, terms.with_constant(Op::Equal, divisor, 0));
}

// Pieces that can only meet exactly, or not at all.
Simpler aligned_overlay(Builder& terms, Term old, Term value, Term distance) {
  const unsigned piece = std::min(terms.width(old), terms.width(value));
  const bool divides =
      std::has_single_bit(terms.width(old)) && std::has_single_bit(terms.width(value));
  if (!divides || piece == 8 || (terms.possible(distance) & ((piece / 8) - 1)) != 0) return {};
  Term result = old;
  for (unsigned to = 0; to < terms.width(old); to += piece) {
    Term part = terms.extract(old, to, piece);
    for (unsigned from = 0; from < terms.width(value); from += piece) {
      const Term meets = terms.with_constant(Op::Equal, distance, (int64_t{from} - to) / 8);
      part = terms.choose(meets, terms.extract(value, from, piece), part);
    }
    result = terms.insert(result, to, part);
  }
  return result;
}

Simpler overlay(Builder& terms, const Node& node) {
  const auto [old, value, distance] = node.slots;
  const auto known = terms.known(distance);
  if (!known) return aligned_overlay(terms, old, value, distance);
  const int64_t shift = 8 * std::clamp<int64_t>(static_cast<int64_t>(*known), -8, 8);
  const int64_t low = std::max<int64_t>(0, -shift);
  const int64_t end = std::min<int64_t>(node.width, terms.width(value) - shift);
  return low >= end ? old : terms.insert(old, low, terms.extract(value, low + shift, end - low));
}

// What compilers do without leave to relax floating point.
Simpler floating(Builder& terms, Node node) {
  const auto real = static_cast<Real>(node.value & ~kAnyNan);
  auto& [left, right, third] = node.slots;
  if (real > Real::Div && real != Real::Fma) return {};
  const auto as = [&](Real other, Term second) {
    return terms.make({Op::Float,
                       node.width,
                       2,
                       {left, second},
                       (node.value & kAnyNan) | static_cast<uint64_t>(other)});
  };
  const auto number = [&](Term term) {
    const auto known = terms.known(term);
    return known && (*known & ones(node.width - 1)) <= infinity(node.width) ? known : std::nullopt;
  };
  const bool is_unordered = (node.value & kAnyNan) != 0 && left > right && !number(right);
  if (real != Real::Sub && real != Real::Div && (number(left) ? !number(right) : is_unordered)) {
    std::swap(left, right);
    return terms.make(node);
  }
  const auto known = number(right);
  if (!known) return {};
  const uint64_t unit = 2 * quiet_bit(node.width);
  const uint64_t two = sign_bit(node.width) >> 1;
  const uint64_t size = *known & ones(node.width - 1);
  if (real == Real::Sub) return as(Real::Add, terms.constant(node.width, *known ^ (2 * two)));
  if (real == Real::Mul && *known == two) return as(Real::Add, left);
  if (real == Real::Div && size % unit == 0 && size != 0 && size < 2 * (two - unit))
    return as(Real::Mul, terms.constant(node.width, *known - size + (2 * (two - unit)) - size));
  return {};
}

}  // namespace

std::optional<Term> simplify(Builder& terms, const Node& node) {
  const auto [first, second, third] = node.slots;
  // clang-format off
  switch (node.op) {
    case Op::Extract: return extract(terms, first, node.value, node.width);
    case Op::Concat: return concat(terms, first, second, node.width);
    case Op::ZExt:
    case Op::SExt: return extend(terms, node);
    case Op::Choose: return choose(terms, first, second, third);
    case Op::LongDivide: return long_divide(terms, node);
    case Op::Overlay: return overlay(terms, node);
    case Op::Float: return floating(terms, node);
    case Op::Memory: return {};
    default: return node.count == 2 ? binary(terms, node) : Simpler();
  }
  // clang-format on
}

}  // namespace hone::term
