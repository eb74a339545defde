// The intrinsics on integers, for any width that their arithmetic has.
#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

class Integers {
 public:
  Integers(Expansion& made, Type* type)
      : made_(made), builder_(made.builder), type_(type), bits_(type->getIntegerBitWidth()) {}

  Typed constant(const APInt& value) const { return {integer_constant(builder_, value), type_}; }
  Typed number(uint64_t value) const { return constant(APInt(bits_, value, false, true)); }
  Typed apply(unsigned opcode, const Typed& left, const Typed& right) const {
    return {arithmetic(made_, opcode, left, right), type_};
  }
  Ref holds(CmpInst::Predicate predicate, const Typed& left, const Typed& right) const {
    return compare_integers(builder_, predicate, left, right);
  }
  Ref is_negative(const Typed& value) const { return holds(CmpInst::ICMP_SLT, value, number(0)); }
  Typed pick(Ref flag, const Typed& if_true, const Typed& if_false) const {
    return {choose(made_, flag, if_true.parts, if_false.parts), type_};
  }

  Typed at_width(const Typed& value, unsigned bits, bool is_signed = false) const {
    return {resize(builder_, value, bits, is_signed), IntegerType::get(type_->getContext(), bits)};
  }

  // The result, and whether it overflowed.
  std::pair<Typed, Ref> checked(unsigned opcode, bool is_signed, const Typed& left,
                                const Typed& right) const {
    if (opcode == Instruction::Mul || (is_signed && bits_ <= 32)) {
      const unsigned bits = bits_ <= 32 ? 64 : 2 * std::bit_ceil(bits_);
      const Typed wide = {arithmetic(made_, opcode, at_width(left, bits, is_signed),
                                     at_width(right, bits, is_signed)),
                          IntegerType::get(type_->getContext(), bits)};
      const Typed result = at_width(wide, bits_);
      return {result, holds(CmpInst::ICMP_NE, wide, at_width(result, bits, is_signed))};
    }
    const Typed result = apply(opcode, left, right);
    const bool adds = opcode == Instruction::Add;
    if (!is_signed) return {result, holds(CmpInst::ICMP_ULT, adds ? result : left, right)};
    const Typed other = apply(Instruction::Xor, adds ? result : left, right);
    return {result,
            is_negative(apply(Instruction::And, apply(Instruction::Xor, left, result), other))};
  }

  Typed saturated(unsigned opcode, bool is_signed, const Typed& left, const Typed& right) const {
    const auto [result, overflows] = checked(opcode, is_signed, left, right);
    if (!is_signed)
      return pick(overflows,
                  opcode == Instruction::Add ? constant(APInt::getAllOnes(bits_)) : number(0),
                  result);
    const Typed sign = apply(Instruction::AShr, left, number(bits_ - 1));
    return pick(overflows, apply(Instruction::Xor, sign, constant(APInt::getSignedMaxValue(bits_))),
                result);
  }

  Typed funnel(bool goes_up, const Typed& high, const Typed& low, const Typed& amount) const {
    const Kind kind = builder_.type(high.parts[0]);
    if (high.parts == low.parts && width_of(kind) == bits_) {
      const auto known = builder_.function.known(amount.parts[0]);
      Ref count = goes_up ? amount.parts[0]
                          : builder_.binary(Op::Sub, builder_.constant(kind, 0), amount.parts[0]);
      if (known) count = builder_.constant(kind, (goes_up ? *known : -(*known & 63)) & (bits_ - 1));
      return {{builder_.binary(Op::RotateLeft, high.parts[0], count)}, type_};
    }
    if (bits_ == 1) return goes_up ? high : low;
    const auto known = builder_.function.known(amount.parts[0]);
    if (known && amount.parts.size() == 1 && *known > 0 && std::cmp_less(*known, bits_)) {
      const unsigned up = goes_up ? *known : bits_ - *known;
      const Typed upper = apply(Instruction::Shl, high, number(up));
      return apply(Instruction::Or, upper, apply(Instruction::LShr, low, number(bits_ - up)));
    }
    const Typed count = std::has_single_bit(bits_)
                            ? apply(Instruction::And, amount, number(bits_ - 1))
                            : apply(Instruction::URem, amount, number(bits_));
    const Typed rest = apply(Instruction::Sub, number(bits_ - 1), count);
    const unsigned back = goes_up ? Instruction::LShr : Instruction::Shl;
    const Typed moved =
        apply(goes_up ? Instruction::Shl : Instruction::LShr, goes_up ? high : low, count);
    return apply(Instruction::Or, moved,
                 apply(back, apply(back, goes_up ? low : high, number(1)), rest));
  }

  // Word by word, at 32 bits or more.
  Typed count(Op op, const Typed& value, bool is_nonzero) const {
    const unsigned bits = bits_ <= 32 ? 32 : alignTo(bits_, 64);
    Parts words = at_width(value, bits).parts;
    if (op == Op::TrailingZeros && bits != bits_)
      words.back() =
          builder_.with(Op::Or, words.back(), static_cast<int64_t>(uint64_t{1} << (bits_ % 64)));
    if (op == Op::TrailingZeros) std::ranges::reverse(words);
    const Op plain =
        op == Op::LeadingZeros ? Op::LeadingZerosOfNonzero : Op::TrailingZerosOfNonzero;
    Ref total = builder_.unary(is_nonzero && words.size() == 1 ? plain : op, words[0]);
    for (const Ref word : drop_begin(words)) {
      const Ref own = builder_.unary(op, word);
      total = op == Op::Popcount
                  ? builder_.binary(Op::Add, total, own)
                  : builder_.choose(builder_.is_set(word), own, builder_.with(Op::Add, total, 64));
    }
    if (op == Op::LeadingZeros) total = builder_.with(Op::Sub, total, bits - bits_);
    return at_width({{total}, IntegerType::get(type_->getContext(), std::min(bits, 64U))}, bits_);
  }

  Typed reversed(const Typed& value, bool by_bits) const {
    const unsigned bits = bits_ <= 32 ? std::max(16U, std::bit_ceil(bits_)) : alignTo(bits_, 64);
    Typed wide = at_width(value, bits);
    std::ranges::reverse(wide.parts);
    for (Ref& word : wide.parts) {
      word = builder_.unary(Op::ByteSwap, word);
      for (unsigned step = 1; by_bits && step < 8; step *= 2) {
        const auto mask = static_cast<int64_t>(~uint64_t{0} / ((1U << step) + 1));
        const Ref up = builder_.with(Op::ShiftLeft, builder_.with(Op::And, word, mask), step);
        word = builder_.binary(
            Op::Or, up, builder_.with(Op::And, builder_.with(Op::ShiftRight, word, step), mask));
      }
    }
    const Typed spare = {integer_constant(builder_, APInt(bits, bits - bits_)), wide.type};
    return at_width({arithmetic(made_, Instruction::LShr, wide, spare), wide.type}, bits_);
  }

  Parts order(bool is_signed, const Typed& left, const Typed& right, unsigned bits) const {
    const Ref above = holds(is_signed ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT, left, right);
    const Ref sign = builder_.binary(
        Op::Sub, above, holds(is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, left, right));
    return at_width({{sign}, Type::getInt32Ty(type_->getContext())}, bits, true).parts;
  }

 private:
  Expansion& made_;
  Builder& builder_;
  Type* type_;
  unsigned bits_;
};

}  // namespace

Parts integer_intrinsic(Expansion& made, Intrinsic::ID id, std::span<const Typed> arguments,
                        Type* type) {
  if (arguments.empty() || !arguments[0].type->isIntegerTy()) return {};
  const Integers on(made, arguments[0].type);
  const Typed& first = arguments[0];
  const Typed& last = arguments.back();
  const auto checked = [&](unsigned opcode, bool is_signed) {
    auto [result, overflows] = on.checked(opcode, is_signed, first, last);
    result.parts.push_back(overflows);
    return result.parts;
  };
  const bool is_flagged = made.builder.function.known(last.parts[0]) == 1;
  // clang-format off
  switch (id) {
    case Intrinsic::abs: return on.pick(on.is_negative(first), on.apply(Instruction::Sub, on.number(0), first), first).parts;
    case Intrinsic::smin: case Intrinsic::smax: case Intrinsic::umin: case Intrinsic::umax:
      return on.pick(on.holds(MinMaxIntrinsic::getPredicate(id), last, first), last, first).parts;
    case Intrinsic::scmp: case Intrinsic::ucmp: return on.order(id == Intrinsic::scmp, first, last, type->getIntegerBitWidth());
    case Intrinsic::sadd_with_overflow: return checked(Instruction::Add, true);
    case Intrinsic::uadd_with_overflow: return checked(Instruction::Add, false);
    case Intrinsic::ssub_with_overflow: return checked(Instruction::Sub, true);
    case Intrinsic::usub_with_overflow: return checked(Instruction::Sub, false);
    case Intrinsic::smul_with_overflow: return checked(Instruction::Mul, true);
    case Intrinsic::umul_with_overflow: return checked(Instruction::Mul, false);
    case Intrinsic::sadd_sat: case Intrinsic::uadd_sat: return on.saturated(Instruction::Add, id == Intrinsic::sadd_sat, first, last).parts;
    case Intrinsic::ssub_sat: case Intrinsic::usub_sat: return on.saturated(Instruction::Sub, id == Intrinsic::ssub_sat, first, last).parts;
    case Intrinsic::fshl: case Intrinsic::fshr: return on.funnel(id == Intrinsic::fshl, first, arguments[1], last).parts;
    case Intrinsic::ctpop: return on.count(Op::Popcount, first, false).parts;
    case Intrinsic::ctlz: return on.count(Op::LeadingZeros, first, is_flagged).parts;
    case Intrinsic::cttz: return on.count(Op::TrailingZeros, first, is_flagged).parts;
    case Intrinsic::bswap: case Intrinsic::bitreverse: return on.reversed(first, id == Intrinsic::bitreverse).parts;
    default: return {};
  }
  // clang-format on
}

}  // namespace hone::expand
