// Division at 32 and 64 bits. By a constant it is a product, after Granlund and Montgomery.
#include <llvm/Support/DivisionByConstantInfo.h>

#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

constexpr size_t kLookAhead = 12;

Ref unsigned_quotient(Builder& builder, Ref value, const APInt& divisor) {
  if (divisor.isPowerOf2()) return builder.with(Op::ShiftRight, value, divisor.logBase2());
  const auto magic = UnsignedDivisionByConstantInfo::get(divisor);
  Ref quotient = builder.with(Op::HighProduct, builder.with(Op::ShiftRight, value, magic.PreShift),
                              magic.Magic.getSExtValue());
  if (magic.IsAdd)
    quotient = builder.binary(
        Op::Add, builder.with(Op::ShiftRight, builder.binary(Op::Sub, value, quotient), 1),
        quotient);
  return builder.with(Op::ShiftRight, quotient, magic.PostShift);
}

Ref signed_quotient(Builder& builder, Ref value, const APInt& divisor) {
  const unsigned bits = divisor.getBitWidth();
  if (divisor.abs().isPowerOf2()) {
    const unsigned count = divisor.countr_zero();
    const Ref rounding =
        count == 0
            ? 0
            : builder.with(Op::ShiftRight,
                           builder.with(Op::SignedShiftRight, value, count == 1 ? 0 : bits - 1),
                           bits - count);
    const Ref quotient = count == 0 ? value
                                    : builder.with(Op::SignedShiftRight,
                                                   builder.binary(Op::Add, value, rounding), count);
    return divisor.isNegative()
               ? builder.binary(Op::Sub, builder.constant(builder.type(value), 0), quotient)
               : quotient;
  }
  const auto magic = SignedDivisionByConstantInfo::get(divisor);
  Ref quotient = builder.with(Op::SignedHighProduct, value, magic.Magic.getSExtValue());
  if (divisor.isNegative() != magic.Magic.isNegative())
    quotient = builder.binary(divisor.isNegative() ? Op::Sub : Op::Add, quotient, value);
  quotient = builder.with(Op::SignedShiftRight, quotient, magic.ShiftAmount);
  return builder.binary(Op::Add, quotient, builder.with(Op::ShiftRight, quotient, bits - 1));
}

Ref exact_quotient(Builder& builder, Ref value, const APInt& divisor, bool is_signed) {
  const unsigned count = divisor.countr_zero();
  const APInt odd = is_signed ? divisor.ashr(count) : divisor.lshr(count);
  return builder.with(Op::Mul,
                      builder.with(is_signed ? Op::SignedShiftRight : Op::ShiftRight, value, count),
                      odd.multiplicativeInverse().getSExtValue());
}

bool is_divided_soon(const Instruction* rest, unsigned opcode) {
  const Instruction* next = rest;
  for (size_t count = 0; next != nullptr && count < kLookAhead;
       ++count, next = next->getNextNode()) {
    if (next->getOpcode() == opcode && equal(next->operand_values(), rest->operand_values()))
      return true;
  }
  return false;
}

}  // namespace

// A remainder comes from the quotient where that is wanted too.
Ref divide(Expansion& made, unsigned opcode, Ref left, Ref right, const Instruction* origin) {
  Builder& builder = made.builder;
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const bool is_rest = opcode == Instruction::URem || opcode == Instruction::SRem;
  const Op op = is_signed ? Op::SignedDivide : Op::Divide;
  const unsigned bits = width_of(builder.type(left));
  const APInt divisor(bits, builder.function.known(right).value_or(0), true);
  const bool multiplies =
      !divisor.isZero() &&
      (divisor.isPowerOf2() || !(made.source.hasMinSize() || made.target.is_simulated()));
  if (multiplies && origin != nullptr && !is_rest && origin->isExact())
    return exact_quotient(builder, left, divisor, is_signed);
  Ref& quotient = made.quotients[{op, left, right, builder.current()}];
  if (quotient == 0 && is_rest && !multiplies &&
      !is_divided_soon(origin, is_signed ? Instruction::SDiv : Instruction::UDiv))
    return builder.binary(is_signed ? Op::SignedModulo : Op::Modulo, left, right);
  if (quotient == 0 && !multiplies) quotient = builder.binary(op, left, right);
  if (quotient == 0)
    quotient = is_signed ? signed_quotient(builder, left, divisor)
                         : unsigned_quotient(builder, left, divisor);
  return is_rest ? builder.binary(Op::Sub, left, builder.binary(Op::Mul, quotient, right))
                 : quotient;
}

}  // namespace hone::expand
