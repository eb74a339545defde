// Floating point.
#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

constexpr double kSeldomOdds = 0.999;

Ref real_constant(Builder& builder, Kind kind, double value) {
  return builder.pooled(kind, kind == Kind::Float32
                                  ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                  : std::bit_cast<uint64_t>(value));
}

Kind bits_kind(Kind real) { return backend::integer_type(width_of(real)); }

std::string for_type(StringRef name, const Type* type) {
  return (name + (type->isFloatTy() ? "f" : "")).str();
}

Ref from_unsigned(Builder& builder, Ref value, Kind kind) {
  const Ref plain = builder.convert(Op::FromSigned, value, kind);
  return builder.unless(
      builder.compare(Op::NotLess, value, builder.word(0)), plain, kSeldomOdds, [&] {
        const Ref halved = builder.binary(Op::Or, builder.with(Op::ShiftRight, value, 1),
                                          builder.with(Op::And, value, 1));
        const Ref half = builder.convert(Op::FromSigned, halved, kind);
        return builder.binary(Op::FAdd, half, half);
      });
}

Ref to_unsigned(Builder& builder, Ref value) {
  const Ref limit = real_constant(builder, builder.type(value), 0x1p63);
  const Ref plain = builder.convert(Op::ToSigned, value, Kind::Int64);
  return builder.unless(builder.compare(Op::FNotAtMost, limit, value), plain, kSeldomOdds, [&] {
    return builder.with(
        Op::Xor, builder.convert(Op::ToSigned, builder.binary(Op::FSub, value, limit), Kind::Int64),
        INT64_MIN);
  });
}

// Zero if the CPU has no such instruction.
Ref fused(Builder& builder, std::array<Ref, 3> operands) {
  const Kind kind = builder.type(operands[0]);
  for (const size_t at : {2, 0, 1}) {
    const backend::Transfer own = builder.function[operands[at]];
    if (own.op != Op::FNegate &&
        (own.op != Op::Xor || own.operands[1] != real_constant(builder, kind, -0.0)))
      continue;
    const std::array plain = at == 2 ? std::array{operands[0], operands[1], own.operands[0]}
                                     : std::array{own.operands[0], operands[1 - at], operands[2]};
    if (const Ref result = builder.named(at == 2 ? "fms" : "fnma", kind, plain)) return result;
  }
  if (builder.function[operands[0]].op == Op::Load) std::swap(operands[0], operands[1]);
  return builder.named("fma", kind, operands);
}

// Each class is a range of the bits, on either side of zero.
Ref is_of_class(Builder& builder, Ref value, uint64_t classes) {
  const Kind kind = bits_kind(builder.type(value));
  const unsigned width = width_of(kind);
  const uint64_t infinity = term::infinity(width);
  const uint64_t quiet = infinity | term::quiet_bit(width);
  const uint64_t sign = term::sign_bit(width);
  const std::array<std::tuple<uint64_t, uint64_t, FPClassTest, FPClassTest>, 6> ranges = {
      {{0, 1, fcPosZero, fcNegZero},
       {1, 2 * term::quiet_bit(width), fcPosSubnormal, fcNegSubnormal},
       {2 * term::quiet_bit(width), infinity, fcPosNormal, fcNegNormal},
       {infinity, infinity + 1, fcPosInf, fcNegInf},
       {infinity + 1, quiet, fcSNan, fcSNan},
       {quiet, sign, fcQNan, fcQNan}}};
  const Ref bits = builder.reinterpret(value, kind);
  Ref holds = builder.constant(Kind::Int32, 0);
  for (const auto& [first, end, positive, negative] : ranges) {
    for (const auto& [own, start] : {std::pair(positive, first), {negative, first + sign}}) {
      if ((classes & own) == 0) continue;
      const Ref within = builder.with(Op::Sub, bits, static_cast<int64_t>(start));
      holds = builder.binary(
          Op::Or, holds,
          builder.flag(builder.compare(Op::Below, within,
                                       builder.constant(kind, static_cast<int64_t>(end - first)))));
    }
  }
  return holds;
}

Ref extreme(Builder& builder, bool is_least, Ref first, Ref second) {
  const Ref plain = builder.choose(
      builder.compare(Op::FLess, is_least ? second : first, is_least ? first : second), second,
      first);
  return builder.unless(builder.compare(Op::FOrdered, first, first), plain, kSeldomOdds,
                        [&] { return second; });
}

const char* operation_for(Intrinsic::ID id) {
  // clang-format off
  switch (id) {
    case Intrinsic::sqrt: return "fsqrt";
    case Intrinsic::floor: return "ffloor";
    case Intrinsic::ceil: return "fceiling";
    case Intrinsic::trunc: return "ftruncate";
    case Intrinsic::nearbyint: return "fnearest";
    default: return "";
  }
  // clang-format on
}

bool is_in_libm(Intrinsic::ID id) {
  return is_contained(
      {Intrinsic::sqrt,      Intrinsic::floor,   Intrinsic::ceil,  Intrinsic::trunc,
       Intrinsic::nearbyint, Intrinsic::rint,    Intrinsic::round, Intrinsic::roundeven,
       Intrinsic::lround,    Intrinsic::llround, Intrinsic::lrint, Intrinsic::llrint,
       Intrinsic::sin,       Intrinsic::cos,     Intrinsic::tan,   Intrinsic::asin,
       Intrinsic::acos,      Intrinsic::atan,    Intrinsic::atan2, Intrinsic::sinh,
       Intrinsic::cosh,      Intrinsic::tanh,    Intrinsic::pow,   Intrinsic::exp,
       Intrinsic::exp2,      Intrinsic::exp10,   Intrinsic::log,   Intrinsic::log2,
       Intrinsic::log10,     Intrinsic::ldexp,   Intrinsic::fma},
      static_cast<Intrinsic::IndependentIntrinsics>(id));
}

}  // namespace

Ref compare_reals(Builder& builder, CmpInst::Predicate predicate, Ref left, Ref right) {
  if (predicate == CmpInst::FCMP_FALSE || predicate == CmpInst::FCMP_TRUE)
    return builder.constant(Kind::Int32, predicate == CmpInst::FCMP_TRUE ? 1 : 0);
  constexpr std::array kOrdered = {Op::FEqual, Op::FEqual,  Op::FLess,    Op::FAtMost,
                                   Op::FLess,  Op::FAtMost, Op::FDiffers, Op::FOrdered};
  const bool negates = predicate > CmpInst::FCMP_ORD;
  if (negates) predicate = CmpInst::getInversePredicate(predicate);
  if (predicate == CmpInst::FCMP_OGT || predicate == CmpInst::FCMP_OGE) std::swap(left, right);
  return builder.flag(
      builder.compare(negates ? negation(kOrdered[predicate]) : kOrdered[predicate], left, right));
}

Parts convert_real(Expansion& made, unsigned opcode, const Typed& value, Type* type) {
  Builder& builder = made.builder;
  if (opcode == Instruction::FPTrunc || opcode == Instruction::FPExt)
    return {builder.convert(Op::FResize, value.parts[0], kind_of(made, type))};
  const bool is_signed = opcode == Instruction::FPToSI || opcode == Instruction::SIToFP;
  const bool gives_real = type->isFloatingPointTy();
  const unsigned own = (gives_real ? value.type : type)->getIntegerBitWidth();
  if (own > 128) refuse(*(gives_real ? value.type : type));
  const unsigned bits = std::max(32U, std::bit_ceil(own == 32 && !is_signed ? 64 : own));
  Type* wide = IntegerType::get(type->getContext(), bits);
  const char* real = (gives_real ? type : value.type)->isFloatTy() ? "sf" : "df";
  const bool is_full = !is_signed && own == 64;
  if (gives_real) {
    const Typed operand = {resize(builder, value, bits, is_signed), wide};
    if (bits == 128)
      return call_library(made, formatted("__float{}ti{}", is_signed ? "" : "un", real),
                          {&operand, 1}, type);
    return {is_full ? from_unsigned(builder, operand.parts[0], kind_of(made, type))
                    : builder.convert(Op::FromSigned, operand.parts[0], kind_of(made, type))};
  }
  if (is_full) return {to_unsigned(builder, value.parts[0])};
  const Parts result =
      bits == 128 ? call_library(made, formatted("__fix{}{}ti", is_signed ? "" : "uns", real),
                                 {&value, 1}, wide)
                  : Parts{builder.convert(Op::ToSigned, value.parts[0], container(bits))};
  return resize(builder, {result, wide}, own, false);
}

Ref real_arithmetic(Expansion& made, unsigned opcode, const Typed& left, const Typed& right) {
  if (opcode == Instruction::FRem)
    return call_library(made, for_type("fmod", left.type), std::array{left, right}, left.type)[0];
  Op op = opcode == Instruction::FAdd ? Op::FAdd : Op::FSub;
  if (opcode == Instruction::FMul || opcode == Instruction::FDiv)
    op = opcode == Instruction::FMul ? Op::FMul : Op::FDiv;
  return made.builder.binary(op, left.parts[0], right.parts[0]);
}

Parts real_intrinsic(Expansion& made, const CallBase& call, Intrinsic::ID id,
                     std::span<const Typed> arguments) {
  if (arguments.empty() || !arguments[0].type->isFloatingPointTy()) return {};
  Builder& builder = made.builder;
  const Ref first = arguments[0].parts[0];
  const Ref last = arguments.back().parts[0];
  const Kind kind = builder.type(first);
  Type* type = call.getType()->getScalarType();
  if (id == Intrinsic::fabs) return {builder.unary(Op::FAbs, first)};
  if (id == Intrinsic::copysign) {
    if (const Ref result = builder.named("copy_sign", kind, {first, last})) return {result};
    const Ref size = builder.unary(Op::FAbs, first);
    return {builder.binary(Op::Or, size,
                           builder.binary(Op::And, last, real_constant(builder, kind, -0.0)))};
  }
  if (id == Intrinsic::minnum || id == Intrinsic::maxnum)
    return {extreme(builder, id == Intrinsic::minnum, first, last)};
  if (id == Intrinsic::is_fpclass)
    return {is_of_class(builder, first, builder.function[last].value)};
  if (id == Intrinsic::powi)
    return call_library(made, kind == Kind::Float32 ? "__powisf2" : "__powidf2", arguments, type);
  if (id == Intrinsic::fma || id == Intrinsic::fmuladd) {
    if (const Ref result = fused(builder, {first, arguments[1].parts[0], last})) return {result};
    if (id == Intrinsic::fmuladd)
      return {
          builder.binary(Op::FAdd, builder.binary(Op::FMul, first, arguments[1].parts[0]), last)};
  }
  if (const Ref result = builder.named(operation_for(id), kind, {first})) return {result};
  if (!is_in_libm(id) || (id == Intrinsic::ldexp && !arguments[1].type->isIntegerTy(32))) return {};
  return call_library(made, for_type(Intrinsic::getBaseName(id).substr(5), arguments[0].type),
                      arguments, type);
}

}  // namespace hone::expand
