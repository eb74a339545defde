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

expr operation(const term::Node& node, const std::vector<expr>& earlier) {
  const expr& left = earlier[node.slots[0]];
  const expr& right = earlier[node.slots[1]];
  z3::context& context = left.ctx();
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
    case Op::Choose: return z3::ite(left == 1, right, earlier[node.slots[2]]);
    default: return z3::ite(comparison(node.op, left, right), context.bv_val(1, 1), context.bv_val(0, 1));
  }
  // clang-format on
}

}  // namespace

std::vector<expr> as_bits(const term::Problem& problem, std::span<const term::Term> claims,
                          z3::solver& solver) {
  z3::context& context = solver.ctx();
  std::vector<expr> terms;
  for (const term::Node& node : problem.nodes) {
    if (node.op == Op::Constant) {
      terms.push_back(context.bv_val(node.value, node.width));
    } else if (node.op == Op::Variable) {
      const z3::symbol name = context.int_symbol(static_cast<int>(terms.size()));
      terms.push_back(context.constant(name, context.bv_sort(node.width)));
      solver.add(z3::ule(terms.back() - context.bv_val(node.value, node.width),
                         context.bv_val(node.span, node.width)));
    } else {
      terms.push_back(operation(node, terms));
    }
  }
  std::vector<expr> formulas;
  for (const term::Term claim : claims) formulas.push_back(terms[claim] == 1);
  return formulas;
}

}  // namespace hone::smt
