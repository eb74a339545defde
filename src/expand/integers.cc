// Integers of any width.
#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

unsigned top_bits(unsigned bits) { return ((bits - 1) % 64) + 1; }

// With copies of the sign above its bits.
Parts with_sign(Builder& builder, Parts parts, unsigned bits) {
  const unsigned spare = width_of(container(bits)) - top_bits(bits);
  if (spare == 0) return parts;
  Ref& top = parts.back();
  top = bits == 1
            ? builder.binary(Op::Sub, builder.constant(Kind::Int32, 0), top)
            : builder.with(Op::SignedShiftRight, builder.with(Op::ShiftLeft, top, spare), spare);
  return parts;
}

Parts add_words(Builder& builder, Op op, const Parts& left, const Parts& right) {
  Parts parts;
  Ref carry = 0;
  const auto step = [&](Ref one, Ref other, Ref& carries) {
    const Ref result = builder.binary(op, one, other);
    const Ref truth = builder.compare(Op::Below, op == Op::Add ? result : one, other);
    const Ref flag = builder.convert(Op::ZeroExtend, truth, Kind::Int64);
    carries = carries == 0 ? flag : builder.binary(Op::Or, carries, flag);
    return result;
  };
  for (const auto [one, other] : zip(left, right)) {
    const Ref before = std::exchange(carry, 0);
    const Ref result = step(one, other, carry);
    parts.push_back(before == 0 ? result : step(result, before, carry));
  }
  return parts;
}

Parts shift_words(Builder& builder, Op op, const Parts& words, uint64_t count) {
  const Ref fill =
      op == Op::SignedShiftRight ? builder.with(op, words.back(), 63) : builder.word(0);
  const auto word = [&](int64_t at) {
    return at >= 0 && at < std::ssize(words) ? words[at] : fill;
  };
  const int64_t start = (op == Op::ShiftLeft ? -1 : 1) *
                        static_cast<int64_t>(std::min<uint64_t>(count, 64 * words.size()));
  Parts parts;
  for (int64_t at = start >> 6; parts.size() < words.size(); ++at) {
    const Ref low = builder.with(Op::ShiftRight, word(at), start & 63);
    parts.push_back((start & 63) == 0 ? low
                                      : builder.binary(Op::Or, low,
                                                       builder.with(Op::ShiftLeft, word(at + 1),
                                                                    64 - (start & 63))));
  }
  return parts;
}

// By whole words for each higher bit of the count, and then within them.
Parts shift_words(Expansion& made, Op op, Parts words, Ref count) {
  Builder& builder = made.builder;
  if (const auto known = builder.function.known(count))
    return shift_words(builder, op, words, *known);
  for (int64_t step = 64; step < 64 * std::ssize(words); step *= 2)
    words = choose(made, builder.with(Op::And, count, step), shift_words(builder, op, words, step),
                   words);
  const Ref within = builder.with(Op::And, count, 63);
  const Ref rest = builder.with(Op::Xor, within, 63);
  const bool goes_up = op == Op::ShiftLeft;
  const Op back = goes_up ? Op::ShiftRight : Op::ShiftLeft;
  Parts parts;
  for (size_t at = 0; at < words.size(); ++at) {
    const size_t neighbour = goes_up ? at - 1 : at + 1;
    if (neighbour >= words.size()) {
      parts.push_back(builder.binary(op, words[at], within));
      continue;
    }
    const Ref carried = builder.binary(back, builder.with(back, words[neighbour], 1), rest);
    parts.push_back(builder.binary(
        Op::Or, builder.binary(goes_up ? op : Op::ShiftRight, words[at], within), carried));
  }
  return parts;
}

Parts multiply_words(Builder& builder, const Parts& left, const Parts& right) {
  Ref high = builder.binary(Op::HighProduct, left[0], right[0]);
  for (const size_t at : {0, 1})
    high = builder.binary(Op::Add, high, builder.binary(Op::Mul, left[at], right[1 - at]));
  return {builder.binary(Op::Mul, left[0], right[0]), high};
}

Parts division(Expansion& made, unsigned opcode, const Typed& left, const Typed& right) {
  Builder& builder = made.builder;
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const unsigned bits = std::max(32U, std::bit_ceil(left.bits()));
  Type* type = IntegerType::get(left.type->getContext(), bits);
  const std::array operands = {Typed{resize(builder, left, bits, is_signed), type},
                               Typed{resize(builder, right, bits, is_signed), type}};
  const bool is_rest = opcode == Instruction::URem || opcode == Instruction::SRem;
  const Parts result =
      bits <= 64 ? Parts{divide(made, opcode, operands[0].parts[0], operands[1].parts[0], nullptr)}
                 : call_library(
                       made, formatted("__{}{}ti3", is_signed ? "" : "u", is_rest ? "mod" : "div"),
                       operands, type);
  return resize(builder, {result, type}, left.bits(), false);
}

Op op_of(unsigned opcode) {
  // clang-format off
  switch (opcode) {
    case Instruction::Add: return Op::Add;
    case Instruction::Sub: return Op::Sub;
    case Instruction::Mul: return Op::Mul;
    case Instruction::And: return Op::And;
    case Instruction::Or: return Op::Or;
    case Instruction::Xor: return Op::Xor;
    case Instruction::Shl: return Op::ShiftLeft;
    case Instruction::LShr: return Op::ShiftRight;
    default: return Op::SignedShiftRight;
  }
  // clang-format on
}

}  // namespace

Kind container(unsigned bits) {
  return bits == 8 || bits == 16 ? backend::integer_type(bits)
                                 : backend::integer_type(std::max(bits, 32U));
}

Parts integer_constant(Builder& builder, const APInt& value) {
  Parts parts;
  for (const uint64_t word : ArrayRef(value.getRawData(), value.getNumWords()))
    parts.push_back(builder.constant(container(value.getBitWidth()), static_cast<int64_t>(word)));
  return parts;
}

Parts normal(Builder& builder, Parts parts, unsigned bits) {
  if (top_bits(bits) != width_of(container(bits)))
    parts.back() =
        builder.with(Op::And, parts.back(), static_cast<int64_t>(term::ones(top_bits(bits))));
  return parts;
}

Parts resize(Builder& builder, const Typed& value, unsigned bits, bool is_signed) {
  const bool grows = bits > value.bits();
  Parts parts = is_signed && grows ? with_sign(builder, value.parts, value.bits()) : value.parts;
  if (bits == value.bits()) return parts;
  parts[0] = builder.resize(is_signed ? Op::SignExtend : Op::ZeroExtend, parts[0], container(bits));
  const size_t count = divideCeil(bits, 64);
  parts.resize(count, is_signed && count > parts.size()
                          ? builder.with(Op::SignedShiftRight, parts.back(), 63)
                          : builder.word(0));
  return grows && !is_signed ? parts : normal(builder, parts, bits);
}

Parts arithmetic(Expansion& made, unsigned opcode, const Typed& left, const Typed& right) {
  Builder& builder = made.builder;
  const unsigned bits = left.bits();
  if (bits > 128 && (opcode == Instruction::Mul || Instruction::isIntDivRem(opcode)))
    refuse(*left.type);
  if (Instruction::isIntDivRem(opcode)) return division(made, opcode, left, right);
  const Op op = op_of(opcode);
  Parts parts = op == Op::SignedShiftRight ? with_sign(builder, left.parts, bits) : left.parts;
  if (bits <= 64 || Instruction::isBitwiseLogicOp(opcode)) {
    for (const auto [part, other] : zip(parts, right.parts)) part = builder.binary(op, part, other);
  } else if (Instruction::isShift(opcode)) {
    parts = shift_words(made, op, parts, right.parts[0]);
  } else {
    parts = op == Op::Mul ? multiply_words(builder, parts, right.parts)
                          : add_words(builder, op, parts, right.parts);
  }
  return Instruction::isBitwiseLogicOp(opcode) ? parts : normal(builder, parts, bits);
}

Ref compare_integers(Builder& builder, CmpInst::Predicate predicate, const Typed& left,
                     const Typed& right) {
  constexpr std::array kOps = {Op::Equal, Op::NotEqual,  Op::Above,   Op::NotBelow,
                               Op::Below, Op::NotAbove,  Op::Greater, Op::NotLess,
                               Op::Less,  Op::NotGreater};
  const auto holds = [&](CmpInst::Predicate own, Ref one, Ref other) {
    return builder.flag(builder.compare(kOps[own - CmpInst::ICMP_EQ], one, other));
  };
  const bool is_signed = ICmpInst::isSigned(predicate);
  const Parts first = is_signed ? with_sign(builder, left.parts, left.bits()) : left.parts;
  const Parts second = is_signed ? with_sign(builder, right.parts, left.bits()) : right.parts;
  if (first.size() == 1) return holds(predicate, first[0], second[0]);
  if (ICmpInst::isEquality(predicate)) {
    Ref differences = builder.word(0);
    for (const auto [one, other] : zip(first, second))
      differences = builder.binary(Op::Or, differences, builder.binary(Op::Xor, one, other));
    return holds(predicate, differences, builder.word(0));
  }
  const CmpInst::Predicate plain = ICmpInst::getUnsignedPredicate(predicate);
  Ref result = holds(plain, first[0], second[0]);
  for (size_t at = 1; at < first.size(); ++at) {
    const Ref tied =
        builder.binary(Op::And, holds(CmpInst::ICMP_EQ, first[at], second[at]), result);
    result = builder.binary(
        Op::Or, tied,
        holds(CmpInst::getStrictPredicate(at + 1 == first.size() ? predicate : plain), first[at],
              second[at]));
  }
  return result;
}

}  // namespace hone::expand
