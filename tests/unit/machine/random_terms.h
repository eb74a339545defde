// Seeded random terms, each made twice: by a Builder, and as a plain node that no rule touches.
#pragma once

#include <algorithm>

#include "decide/decide.h"
#include "term/batch.h"

namespace hone::test {

using term::Op;
using term::Term;

class RandomTerms {
 public:
  RandomTerms(uint64_t seed, std::vector<Op> ops, std::vector<unsigned> widths)
      : random(seed), ops_(std::move(ops)), widths_(std::move(widths)) {
    for (int count = 0; count < 14; ++count) grow(random.pick(ops_));
  }

  // The values of the plain nodes, and of the variables in the Builder.
  std::pair<std::vector<uint64_t>, decide::Assignment> sample() {
    std::vector<uint64_t> values(plain.size());
    decide::Assignment assignment;
    for (size_t at = 0; at < plain.size(); ++at) {
      const term::Node& node = plain[at];
      if (node.op == Op::Variable) {
        values[at] = assignment.values[built[at]] = term::corner_value(random, node.width);
      } else {
        values[at] = evaluate(node, plain[node.slots[0]].width, values);
      }
    }
    return {values, assignment};
  }

  uint64_t value_of(Term term, decide::Assignment& assignment) const {
    return assignment.evaluate(decide::whole(terms, {&term, 1})).back();
  }

  Random random;
  term::Builder terms;
  std::vector<term::Node> plain;
  std::vector<Term> built;

 private:
  Term add(term::Node node) {
    plain.push_back(node);
    for (size_t at = 0; at < node.count; ++at) node.slots[at] = built[node.slots[at]];
    built.push_back(node.op == Op::Variable ? terms.variable(node.width) : terms.make(node));
    return plain.size() - 1;
  }

  Term constant(uint8_t width, uint64_t value) {
    return add({Op::Constant, width, 0, {}, value & term::ones(width)});
  }

  // Mostly a recent term, resized if need be.
  Term operand(uint8_t width) {
    if (plain.empty() || random.chance(0.12)) return add({Op::Variable, width});
    if (random.chance(0.2))
      return constant(
          width, random.chance(0.5) ? random.below(width + 2) : term::corner_value(random, width));
    const Term old = plain.size() - 1 -
                     random.below(std::min<size_t>(plain.size(), random.chance(0.5) ? 4 : 40));
    const uint8_t from = plain[old].width;
    if (from < width) return add({random.chance(0.5) ? Op::ZExt : Op::SExt, width, 1, {old}});
    if (from == width) return old;
    const uint64_t lows[] = {0, static_cast<uint64_t>(from - width),
                             random.below(from - width + 1)};
    return add({Op::Extract, width, 1, {old}, random.pick(lows)});
  }

  Term with_operands(term::Node node, std::initializer_list<unsigned> widths) {
    for (const unsigned width : widths) node.slots[node.count++] = operand(width);
    return add(node);
  }

  Term grow_float() {
    const auto real =
        static_cast<term::Real>(random.below(static_cast<size_t>(term::Real::ToSigned) + 1));
    const uint8_t width = 32 << random.below(2);
    const term::Node node = {
        Op::Float,
        width,
        0,
        {},
        static_cast<uint64_t>(real) | (random.chance(0.5) ? term::kAnyNan : 0)};
    if (real == term::Real::Fma) return with_operands(node, {width, width, width});
    if (real <= term::Real::Div) return with_operands(node, {width, width});
    return with_operands(node, {real >= term::Real::Resize ? 32U << random.below(2) : width});
  }

  Term grow(Op op) {
    const uint8_t width = random.pick(widths_);
    const uint8_t other = random.pick(widths_);
    if (op == Op::Float) return grow_float();
    if (op == Op::Choose) return with_operands({op, width}, {1, width, width});
    if (op >= Op::Popcount && op <= Op::TrailingZeros) return with_operands({op, width}, {width});
    if (op == Op::Concat) {
      const uint8_t low = std::min<uint8_t>(width, 32);
      const uint8_t high = std::min<uint8_t>(other, 32);
      return with_operands({op, static_cast<uint8_t>(low + high)}, {low, high});
    }
    if (op == Op::Overlay) {
      const unsigned bytes = 1 << random.below(4);
      const uint8_t old = 8 << random.below(4);
      const Term step = add(
          {Op::Shl, 64, 2, {add({Op::SExt, 64, 1, {operand(3)}}), constant(64, random.below(3))}});
      return add({op, old, 3, {operand(old), operand(8 * bytes), step}, bytes});
    }
    if (op == Op::LongDivide) {
      const Term low = operand(width);
      const Term highs[] = {operand(width), constant(width, 0),
                            add({Op::AShr, width, 2, {low, constant(width, width - 1)}})};
      const uint64_t kind = random.below(5);
      const Term divisor = operand(width);
      return add({op, kind == 4 ? uint8_t{1} : width, 3, {random.pick(highs), low, divisor}, kind});
    }
    return with_operands({op, op >= Op::Equal && op < Op::Choose ? uint8_t{1} : width},
                         {width, width});
  }

  std::vector<Op> ops_;
  std::vector<unsigned> widths_;
};

inline std::vector<Op> arithmetic() {
  return {Op::Add,  Op::Add,    Op::Sub,    Op::Mul,     Op::Mul,          Op::UDiv,
          Op::URem, Op::SDiv,   Op::SRem,   Op::Shl,     Op::LShr,         Op::LShr,
          Op::AShr, Op::And,    Op::Or,     Op::Xor,     Op::Equal,        Op::Below,
          Op::Less, Op::Choose, Op::Concat, Op::MulHigh, Op::MulHighSigned};
}

inline std::vector<Op> all_operations() {
  std::vector<Op> ops = arithmetic();
  ops.insert(ops.end(), {Op::Popcount, Op::LeadingZeros, Op::TrailingZeros, Op::Deposit, Op::Gather,
                         Op::LongDivide, Op::Overlay, Op::Float, Op::Float});
  return ops;
}

// HONE_SOAK=100 makes the seeded tests a hundred times as long.
inline uint64_t seeds(uint64_t usual) {
  const char* times = std::getenv("HONE_SOAK");
  return usual * (times ? std::stoull(times) : 1);
}

}  // namespace hone::test
