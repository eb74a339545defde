#include "prune/transfer.h"

#include <numeric>

#include "term/term.h"

namespace hone::prune {

using namespace llvm;

namespace {

static_assert(unsigned{kNoUnsignedWrap} == OverflowingBinaryOperator::NoUnsignedWrap &&
              unsigned{kNoSignedWrap} == OverflowingBinaryOperator::NoSignedWrap);

Values truth(bool may_be_false, bool may_be_true) {
  if (may_be_false == may_be_true) return may_be_true ? Values::all(1) : Values::none(1);
  return Values::only(1, may_be_true ? 1 : 0);
}

Values within(unsigned width, bool is_signed, Wide low, Wide high) {
  low = std::max(low, lowest(width, is_signed));
  high = std::min(high, highest(width, is_signed));
  return low > high ? Values::none(width) : Values::between(width, low, high);
}

void append(Spans& spans, const ConstantRange& range) {
  if (range.isEmptySet()) return;
  spans.push_back({range.getLower().getZExtValue(), (range.getUpper() - 1).getZExtValue()});
}

KnownBits known_bits(unsigned opcode, const KnownBits& left, const KnownBits& right) {
  // clang-format off
  switch (opcode) {
    case Instruction::Add: return KnownBits::add(left, right);
    case Instruction::Sub: return KnownBits::sub(left, right);
    case Instruction::Mul: return KnownBits::mul(left, right);
    case Instruction::Shl: return KnownBits::shl(left, right);
    case Instruction::LShr: return KnownBits::lshr(left, right);
    case Instruction::AShr: return KnownBits::ashr(left, right);
    case Instruction::URem: return KnownBits::urem(left, right);
    case Instruction::And: return left & right;
    case Instruction::Or: return left | right;
    case Instruction::Xor: return left ^ right;
    default: return {left.getBitWidth()};
  }
  // clang-format on
}

// The least and the greatest result in unbounded integers. Far products are cut off.
std::pair<Wide, Wide> exact_results(unsigned opcode, const Values& left, const Values& right,
                                    bool is_signed) {
  const auto result = [opcode](Wide one, Wide two) {
    if (opcode != Instruction::Mul) return opcode == Instruction::Add ? one + two : one - two;
    Wide product = 0;
    return __builtin_mul_overflow(one, two, &product) ? Wide{1} << 126 : product;
  };
  return std::minmax({result(left.low(is_signed), right.low(is_signed)),
                      result(left.low(is_signed), right.high(is_signed)),
                      result(left.high(is_signed), right.low(is_signed)),
                      result(left.high(is_signed), right.high(is_signed))});
}

// A congruence outlives only arithmetic that does not wrap.
Congruence congruence_of(Operation operation, const Values& left, const Values& right) {
  const Congruence one = left.congruence();
  const Congruence two = right.congruence();
  if (operation.opcode == Instruction::URem && two.modulus == 0 && two.residue != 0) {
    const uint64_t modulus = std::gcd(one.modulus, two.residue);
    return {modulus, one.residue % modulus};
  }
  const bool scales = operation.opcode == Instruction::Mul && two.modulus == 0;
  const bool adds = operation.opcode == Instruction::Add || operation.opcode == Instruction::Sub;
  uint64_t modulus = std::gcd(one.modulus, two.modulus);
  if (scales && __builtin_mul_overflow(one.modulus, two.residue, &modulus)) return {};
  if ((!scales && !adds) || modulus <= 1 || modulus > INT32_MAX) return {};
  Wide step = two.residue;
  if (operation.opcode == Instruction::Add && two.modulus == 0 && right.high(true) < 0 &&
      left.low(false) + right.low(true) >= 0) {
    step = right.low(true);
  } else if ((operation.flags & kNoUnsignedWrap) == 0 &&
             overflows({operation.opcode, kNoUnsignedWrap}, left, right).contains(1)) {
    return {};
  }
  if (operation.opcode == Instruction::Sub) step = -step;
  const Wide residue = scales ? one.residue * step : one.residue + step;
  return {modulus, static_cast<uint64_t>(((residue % modulus) + modulus) % modulus)};
}

Values giving_with_constant(Operation operation, const Values& operand, uint64_t constant,
                            const Values& result) {
  const unsigned width = operand.width();
  const bool shifts = Instruction::isShift(operation.opcode);
  if (shifts ? constant >= width : constant == 0) return operand;
  const Wide factor = shifts ? Wide{1} << constant : Wide{constant};
  const bool is_signed = operation.opcode == Instruction::AShr;
  if (operation.opcode == Instruction::URem) {
    const auto rest = result.single();
    return rest && *rest < constant ? operand.with(Congruence{constant, *rest}) : operand;
  }
  if (operation.opcode == Instruction::Mul || operation.opcode == Instruction::Shl) {
    if ((operation.flags & kNoUnsignedWrap) == 0) return operand;
    return operand.meet(within(width, false, (result.low(false) + factor - 1) / factor,
                               result.high(false) / factor));
  }
  if (!shifts && operation.opcode != Instruction::UDiv) return operand;
  const Wide limit = (Wide{1} << width) / factor;
  return operand.meet(within(width, is_signed, std::min(result.low(is_signed), limit) * factor,
                             ((std::min(result.high(is_signed), limit) + 1) * factor) - 1));
}

Values giving_bitwise(unsigned opcode, const Values& operand, const Values& other,
                      const Values& result) {
  if (opcode == Instruction::Xor) return operand.meet(binary({opcode}, result, other));
  const bool is_and = opcode == Instruction::And;
  KnownBits known = result.bits();
  if (is_and) {
    known.Zero &= other.bits().One;
  } else {
    known.One &= other.bits().Zero;
  }
  return satisfying(is_and ? CmpInst::ICMP_UGE : CmpInst::ICMP_ULE, operand.with(known), result);
}

Values giving_cast(Operation operation, const Values& operand, const Values& result) {
  const unsigned width = operand.width();
  if (operation.opcode != Instruction::Trunc)
    return operand.meet(cast({Instruction::Trunc}, result, width));
  if ((operation.flags & kNoUnsignedWrap) != 0 || operand.high(false) >> result.width() == 0)
    return operand.meet(cast({Instruction::ZExt}, result, width));
  if ((operation.flags & kNoSignedWrap) != 0)
    return operand.meet(cast({Instruction::SExt}, result, width));
  return operand.with(result.bits().anyext(width));
}

}  // namespace

Values binary(Operation operation, const Values& left, const Values& right) {
  const unsigned width = left.width();
  if (left.empty() || right.empty()) return Values::none(width);
  const auto opcode = static_cast<Instruction::BinaryOps>(operation.opcode);
  const unsigned wraps = operation.flags & (kNoUnsignedWrap | kNoSignedWrap);
  const bool adds = opcode == Instruction::Add || opcode == Instruction::Sub;
  if (adds && (left.is_all() || right.is_all()) && wraps == 0) return Values::all(width);
  Spans spans;
  const auto others = right.ranges();
  for (const ConstantRange& one : left.ranges()) {
    for (const ConstantRange& two : others)
      append(spans,
             wraps == 0 ? one.binaryOp(opcode, two) : one.overflowingBinaryOp(opcode, two, wraps));
  }
  return Values::of(width, std::move(spans))
      .with(known_bits(opcode, left.bits(), right.bits()))
      .with(congruence_of(operation, left, right));
}

Values cast(Operation operation, const Values& operand, unsigned width) {
  Values kept = operand;
  const unsigned from = operand.width();
  if ((operation.flags & kSameSign) != 0)
    kept = kept.meet(Values::between(from, 0, highest(from, true)));
  for (const bool is_signed : {false, true}) {
    if ((operation.flags & no_wrap(is_signed)) != 0)
      kept = kept.meet(Values::between(from, lowest(width, is_signed), highest(width, is_signed)));
  }
  if (kept.empty()) return Values::none(width);
  const bool is_signed = operation.opcode == Instruction::SExt;
  const uint64_t sign = term::sign_bit(from);
  Spans spans;
  const auto add = [&](uint64_t first, uint64_t last) {
    if (last - first >= term::ones(width)) last = first - 1;
    const uint64_t extension = is_signed && first >= sign ? ~term::ones(from) : 0;
    spans.push_back(
        {(first | extension) & term::ones(width), (last | extension) & term::ones(width)});
  };
  for (const auto [first, last] : kept.spans()) {
    if (first < sign) add(first, std::min(last, sign - 1));
    if (last >= sign) add(std::max(first, sign), last);
  }
  const Values result =
      Values::of(width, std::move(spans))
          .with(is_signed ? kept.bits().sext(width) : kept.bits().zextOrTrunc(width));
  const bool is_same = is_signed ? kept.has_no_sign() : kept.high(false) <= highest(width, false);
  return is_same ? result.with(kept.congruence()) : result;
}

Values overflows(Operation operation, const Values& left, const Values& right) {
  if (left.empty() || right.empty()) return Values::none(1);
  const bool is_signed = operation.flags == kNoSignedWrap;
  const auto [low, high] = exact_results(operation.opcode, left, right, is_signed);
  const Wide least = lowest(left.width(), is_signed);
  const Wide most = highest(left.width(), is_signed);
  return truth(low <= most && high >= least, low < least || high > most);
}

bool may_pass_end(unsigned opcode, const Values& left, const Values& right, bool is_signed,
                  bool is_upper) {
  if (left.empty() || right.empty()) return false;
  const auto [low, high] = exact_results(opcode, left, right, is_signed);
  return is_upper ? high > highest(left.width(), is_signed) : low < lowest(left.width(), is_signed);
}

Values satisfying(Predicate predicate, const Values& left, const Values& right) {
  const unsigned width = left.width();
  if (predicate == CmpInst::ICMP_EQ || right.empty()) return left.meet(right);
  if (predicate == CmpInst::ICMP_NE) {
    const auto value = right.single();
    return value ? left.meet(Values::between(width, *value + 1, *value - 1)) : left;
  }
  const bool is_signed = CmpInst::isSigned(predicate);
  const int gap = CmpInst::isStrictPredicate(predicate) ? 1 : 0;
  if (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate))
    return left.meet(
        within(width, is_signed, lowest(width, is_signed), right.high(is_signed) - gap));
  return left.meet(within(width, is_signed, right.low(is_signed) + gap, highest(width, is_signed)));
}

Values compare(Predicate predicate, const Values& left, const Values& right) {
  if (left.is_all() && right.is_all()) return Values::all(1);
  return truth(!satisfying(CmpInst::getInversePredicate(predicate), left, right).empty(),
               !satisfying(predicate, left, right).empty());
}

Values giving(Operation operation, bool is_left, const Values& operand, const Values& other,
              const Values& result) {
  if (operand.empty() || other.empty() || result.empty()) return Values::none(operand.width());
  const unsigned opcode = operation.opcode;
  if (Instruction::isCast(opcode)) return giving_cast(operation, operand, result);
  if (Instruction::isBitwiseLogicOp(opcode)) return giving_bitwise(opcode, operand, other, result);
  if (opcode == Instruction::Add)
    return operand.meet(binary({Instruction::Sub, operation.flags}, result, other));
  if (opcode == Instruction::Sub) {
    return operand.meet(is_left ? binary({Instruction::Add, operation.flags}, result, other)
                                : binary(operation, other, result));
  }
  const auto constant = other.single();
  return is_left && constant ? giving_with_constant(operation, operand, *constant, result)
                             : operand;
}

}  // namespace hone::prune
