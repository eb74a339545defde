// Reads each term as an integer, with or without a sign as its users need it. Wrapping becomes a
// choice between a few cases.
#include <optional>

#include "smt/numbers.h"
#include "smt/translation.h"

namespace hone::smt {
namespace {

using term::Node;
using term::Op;
using term::Term;
using z3::expr;

Wide lowest(unsigned width, bool is_signed) { return is_signed ? -(Wide{1} << (width - 1)) : 0; }

class Translation {
 public:
  Translation(const term::Problem& problem, z3::solver& solver)
      : nodes_(problem.nodes),
        context_(solver.ctx()),
        numbers_(solver),
        readings_(nodes_.size()),
        truths_(nodes_.size()) {}

  expr truth(Term term) {
    auto& known = truths_[term];
    if (!known) known = make_truth(term);
    return *known;
  }

 private:
  static bool is_logical(const Node& node) {
    return node.width == 1 && (node.count == 0 || node.op >= Op::And);
  }

  expr make_truth(Term term) {
    const Node& node = nodes_[term];
    const auto [left, right, third] = node.slots;
    if (!is_logical(node)) return read(term, false).formula == 1;
    if (node.count == 0)
      return node.span == 0 ? context_.bool_val(node.value != 0) : numbers_.fresh_truth();
    if (node.op >= Op::Equal && node.op != Op::Choose) return comparison(node);
    const expr first = truth(left);
    const expr second = truth(right);
    if (node.op == Op::And) return first && second;
    if (node.op == Op::Or) return first || second;
    if (node.op == Op::Xor) return second.is_true() ? !first : first != second;
    return z3::ite(first, second, truth(third));
  }

  expr comparison(const Node& node) {
    bool is_signed = node.op == Op::Less || node.op >= Op::AddOverflows;
    if (node.op == Op::Equal) is_signed = has_sign(node.slots[0]) || has_sign(node.slots[1]);
    const Number left = read(node.slots[0], is_signed);
    const Number right = read(node.slots[1], is_signed);
    if (node.op == Op::Equal) return left.formula == right.formula;
    if (node.op <= Op::Less) return numbers_.less(left, right);
    const unsigned width = nodes_[node.slots[0]].width;
    const auto is_outside = [&](const Number& exact) {
      const Wide low = lowest(width, is_signed);
      return numbers_.is_outside(exact, low, low + term::ones(width));
    };
    if (node.op == Op::SubOverflows) return is_outside(Numbers::difference(left, right));
    const bool adds = node.op == Op::AddWraps || node.op == Op::AddOverflows;
    return is_outside(adds ? Numbers::sum(left, right) : numbers_.product(left, right));
  }

  // Whether it has been read with a sign only.
  bool has_sign(Term term) const {
    return nodes_[term].op != Op::Constant && readings_[term][1] && !readings_[term][0];
  }

  // The second reading is made from the first, so that the solver need not find that they agree.
  Number read(Term term, bool is_signed) {
    auto& wanted = readings_[term][is_signed ? 1 : 0];
    const auto& other = readings_[term][is_signed ? 0 : 1];
    const unsigned width = nodes_[term].width;
    if (!wanted) {
      const Number congruent = other ? *other : any_congruent(term, is_signed);
      wanted = numbers_.wrap(congruent, lowest(width, is_signed), width);
      if (wanted->is_constant()) wanted = numbers_.constant(wanted->low);
    }
    return *wanted;
  }

  Number leaf(const Node& node, bool is_signed) {
    Wide first = is_signed ? Wide{term::as_signed(node.value, node.width)} : Wide{node.value};
    if (node.span == term::ones(node.width)) first = lowest(node.width, is_signed);
    return numbers_.fresh(first, first + node.span);
  }

  Number any_congruent(Term term, bool is_signed) {
    const Node& node = nodes_[term];
    const auto [first, second, third] = node.slots;
    if (is_logical(node))
      return Numbers::choose(truth(term), numbers_.constant(1), numbers_.constant(0));
    if (node.count == 0) return leaf(node, is_signed);
    if (node.op == Op::Trunc) return read(first, is_signed);
    if (node.count == 1) return read(first, node.op == Op::SExt);
    if (node.op == Op::Choose) {
      const expr condition = truth(first);
      const Number if_true = read(second, is_signed);
      return Numbers::choose(condition, if_true, read(third, is_signed));
    }
    if (node.op >= Op::And) return bitwise(node, is_signed);
    if (node.op >= Op::UDiv) return quotient_or_shift(node, is_signed);
    const Number left = read(first, is_signed);
    const Number right = read(second, is_signed || nodes_[second].op == Op::Constant);
    if (node.op == Op::Mul) return numbers_.product(left, right);
    return node.op == Op::Add ? Numbers::sum(left, right) : Numbers::difference(left, right);
  }

  Number quotient_or_shift(const Node& node, bool is_signed) {
    const Number left = read(node.slots[0], node.op == Op::Shl ? is_signed : node.op == Op::AShr);
    Number right = read(node.slots[1], false);
    if (node.op >= Op::Shl) right = numbers_.power_of_two(right, node.width);
    if (node.op == Op::Shl) return numbers_.product(left, right);
    if (node.op == Op::AShr && !right.is_constant()) {
      // Complementing commutes with the shift.
      const expr is_negative = numbers_.less(left, numbers_.constant(0));
      const auto flipped = [&](const Number& number) {
        return Numbers::choose(is_negative, Numbers::difference(numbers_.constant(-1), number),
                               number);
      };
      Number positive = flipped(left);
      positive.low = 0;
      return flipped(numbers_.divide(positive, right).first);
    }
    const auto [quotient, rest] = numbers_.divide(left, right);
    if (node.op == Op::URem) return rest;
    return Numbers::choose(numbers_.less(right, numbers_.constant(1)),
                           numbers_.constant(term::ones(node.width)), quotient);
  }

  Number bitwise(const Node& node, bool is_signed) {
    const Node& mask = nodes_[node.slots[1]];
    if (node.op == Op::Xor && mask.op == Op::Constant && mask.value == term::ones(node.width))
      return Numbers::difference(numbers_.constant(-1), read(node.slots[0], is_signed));
    const Number left = read(node.slots[0], false);
    const Number right = read(node.slots[1], false);
    Number shared = numbers_.bitwise_and(left, right, node.width);
    if (node.op == Op::And) return shared;
    Number result = Numbers::difference(Numbers::sum(left, right), shared);
    if (node.op == Op::Xor) result = Numbers::difference(result, shared);
    return {result.formula, 0, std::min<Wide>(left.high + right.high, term::ones(node.width))};
  }

  const std::vector<Node>& nodes_;
  z3::context& context_;
  Numbers numbers_;
  std::vector<std::array<std::optional<Number>, 2>> readings_;
  std::vector<std::optional<expr>> truths_;
};

}  // namespace

std::vector<expr> as_integers(const term::Problem& problem, std::span<const Term> claims,
                              z3::solver& solver) {
  Translation translation(problem, solver);
  std::vector<expr> formulas;
  for (const Term claim : claims) formulas.push_back(translation.truth(claim));
  return formulas;
}

}  // namespace hone::smt
