#include <bit>

#include "smt/translation.h"

namespace hone::smt {
namespace {

using term::Op;
using z3::expr;

// Whether the exact result needs more bits than the operands have.
expr differs_when_wide(const expr& left, const expr& right, Op op, bool is_signed) {
  const unsigned width = left.get_sort().bv_size();
  const unsigned extra = op == Op::Mul ? width : 1;
  const auto widen = [&](const expr& narrow) {
    return is_signed ? z3::sext(narrow, extra) : z3::zext(narrow, extra);
  };
  const expr addend = op == Op::Sub ? -widen(right) : widen(right);
  const expr exact = op == Op::Mul ? widen(left) * addend : widen(left) + addend;
  return exact != widen(exact.extract(width - 1, 0));
}

expr comparison(Op op, const expr& left, const expr& right) {
  // clang-format off
  switch (op) {
    case Op::Equal: return left == right;
    case Op::Below: return z3::ult(left, right);
    case Op::Less: return left < right;
    case Op::AddWraps: return differs_when_wide(left, right, Op::Add, false);
    case Op::MulWraps: return differs_when_wide(left, right, Op::Mul, false);
    case Op::AddOverflows: return differs_when_wide(left, right, Op::Add, true);
    case Op::SubOverflows: return differs_when_wide(left, right, Op::Sub, true);
    default: return differs_when_wide(left, right, Op::Mul, true);
  }
  // clang-format on
}

expr bit(const expr& bits, unsigned at) { return bits.extract(at, at); }

expr truth(const expr& holds) {
  return z3::ite(holds, holds.ctx().bv_val(1, 1), holds.ctx().bv_val(0, 1));
}

expr resized(const expr& bits, unsigned width) {
  return width_of(bits) < width ? z3::zext(bits, width - width_of(bits))
                                : bits.extract(width - 1, 0);
}

// A tree of sums, as code that counts bits builds too.
expr popcount(const expr& bits) {
  const unsigned width = width_of(bits);
  if (width == 1) return bits;
  const unsigned size = std::bit_width(width);
  return resized(popcount(bits.extract((width / 2) - 1, 0)), size) +
         resized(popcount(bits.extract(width - 1, width / 2)), size);
}

expr zeros(const expr& bits, bool are_leading, unsigned count = 0) {
  const unsigned width = width_of(bits);
  expr known = bits.ctx().bv_val(count, width);
  if (count == width) return known;
  return z3::ite(bit(bits, are_leading ? width - 1 - count : count) == 1, known,
                 zeros(bits, are_leading, count + 1));
}

expr deposit(const expr& bits, const expr& places) {
  const unsigned width = width_of(bits);
  expr lowest = bit(bits, 0) & bit(places, 0);
  if (width == 1) return lowest;
  const expr rest =
      z3::ite(bit(places, 0) == 1, bits.extract(width - 1, 1), bits.extract(width - 2, 0));
  return z3::concat(deposit(rest, places.extract(width - 1, 1)), lowest);
}

expr gather(const expr& bits, const expr& places) {
  const unsigned width = width_of(bits);
  if (width == 1) return bits & places;
  const expr rest = gather(bits.extract(width - 1, 1), places.extract(width - 1, 1));
  return z3::ite(bit(places, 0) == 1, z3::concat(rest, bit(bits, 0)), z3::zext(rest, 1));
}

expr high_product(const expr& left, const expr& right, expr (*widen)(const expr&, unsigned)) {
  const unsigned width = width_of(left);
  return (widen(left, width) * widen(right, width)).extract((2 * width) - 1, width);
}

expr long_divide(term::Division kind, const expr& high, const expr& low, const expr& divisor) {
  using term::Division;
  const unsigned width = width_of(low);
  const expr dividend = z3::concat(high, low);
  const expr by = kind <= Division::Rest ? z3::zext(divisor, width) : z3::sext(divisor, width);
  // clang-format off
  switch (kind) {
    case Division::Quotient: return resized(z3::udiv(dividend, by), width);
    case Division::Rest: return resized(z3::urem(dividend, by), width);
    case Division::SignedQuotient: return resized(dividend / by, width);
    case Division::SignedRest: return resized(z3::srem(dividend, by), width);
    default: return truth(divisor == 0 || dividend / by != z3::sext(resized(dividend / by, width), width));
  }
  // clang-format on
}

// Distances that differ by a constant, or in their sign, are compared through the same term.
expr equals(const expr& distance, uint64_t value) {
  const Z3_decl_kind kind = distance.decl().decl_kind();
  if (kind == Z3_OP_BADD && distance.arg(1).is_numeral())
    return equals(distance.arg(0), value - distance.arg(1).get_numeral_uint64());
  if (kind == Z3_OP_BSUB && distance.arg(0).is_numeral())
    return equals(distance.arg(1), distance.arg(0).get_numeral_uint64() - value);
  const auto agree = [&](unsigned high, unsigned low) {
    return distance.extract(high, low) ==
           distance.ctx().bv_val((value >> low) & term::ones(high + 1 - low), high + 1 - low);
  };
  return agree(term::kMaxWidth - 1, 6) && agree(5, 0);
}

expr overlay(const expr& old, const expr& value, const expr& distance) {
  z3::expr_vector bytes(old.ctx());
  for (unsigned at = width_of(old) / 8; at-- > 0;) {
    std::vector<expr> choices = {old.extract((8 * at) + 7, 8 * at)};
    for (unsigned from = 0; from < width_of(value) / 8; ++from) {
      choices.push_back(z3::ite(equals(distance, uint64_t{from} - at),
                                value.extract((8 * from) + 7, 8 * from), choices.back()));
    }
    bytes.push_back(choices.back());
  }
  return z3::concat(bytes);
}

expr operation(const term::Node& node, const std::vector<expr>& earlier) {
  const expr& left = earlier[node.slots[0]];
  const expr& right = earlier[node.slots[1]];
  const expr& third = earlier[node.slots[2]];
  std::vector<expr> operands;
  for (const term::Term operand : node.operands()) operands.push_back(earlier[operand]);
  // clang-format off
  switch (node.op) {
    case Op::ZExt: return z3::zext(left, node.width - left.get_sort().bv_size());
    case Op::SExt: return z3::sext(left, node.width - left.get_sort().bv_size());
    case Op::Trunc: return left.extract(node.width - 1, 0);
    case Op::Add: return left + right;
    case Op::Sub: return left - right;
    case Op::Mul: return left * right;
    case Op::UDiv: return z3::udiv(left, right);
    case Op::URem: return z3::urem(left, right);
    case Op::Shl: return z3::shl(left, right);
    case Op::LShr: return z3::lshr(left, right);
    case Op::AShr: return z3::ashr(left, right);
    case Op::And: return left & right;
    case Op::Or: return left | right;
    case Op::Xor: return left ^ right;
    case Op::Choose: return z3::ite(left == 1, right, third);
    case Op::Extract: return left.extract(node.value + node.width - 1, node.value);
    case Op::Concat: return z3::concat(right, left);
    case Op::Popcount: return resized(popcount(left), node.width);
    case Op::LeadingZeros: return zeros(left, true);
    case Op::TrailingZeros: return zeros(left, false);
    case Op::Deposit: return deposit(left, right);
    case Op::Gather: return gather(left, right);
    case Op::MulHigh: return high_product(left, right, z3::zext);
    case Op::MulHighSigned: return high_product(left, right, z3::sext);
    case Op::SDiv: return left / right;
    case Op::SRem: return z3::srem(left, right);
    case Op::LongDivide: return long_divide(static_cast<term::Division>(node.value), operands[0], operands[1], third);
    case Op::Overlay: return overlay(left, right, third);
    case Op::Float: return floating(node, operands);
    default: return truth(comparison(node.op, left, right));
  }
  // clang-format on
}

}  // namespace

std::vector<expr> as_vectors(const term::Problem& problem, z3::context& context) {
  std::vector<expr> terms;
  for (const term::Node& node : problem.nodes) {
    if (node.op == Op::Constant) {
      terms.push_back(context.bv_val(node.value, node.width));
    } else if (node.op == Op::Variable || node.op == Op::Memory) {
      const z3::symbol name = context.int_symbol(static_cast<int>(terms.size()));
      terms.push_back(context.constant(name, context.bv_sort(node.width)));
    } else {
      terms.push_back(operation(node, terms));
    }
  }
  return terms;
}

std::vector<expr> as_bits(const term::Problem& problem, std::span<const term::Term> claims,
                          z3::solver& solver) {
  z3::context& context = solver.ctx();
  const std::vector<expr> terms = as_vectors(problem, context);
  for (size_t at = 0; at < terms.size(); ++at) {
    const term::Node& node = problem.nodes[at];
    if (node.op != Op::Variable) continue;
    solver.add(z3::ule(terms[at] - context.bv_val(node.value, node.width),
                       context.bv_val(node.span, node.width)));
  }
  std::vector<expr> formulas;
  for (const term::Term claim : claims) formulas.push_back(terms[claim] == 1);
  return formulas;
}

}  // namespace hone::smt
