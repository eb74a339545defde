// The types and operations of register transfers. targets/transfers.hone gives their meanings.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace hone::backend {

// A narrow value is in the low bits of its register, with anything above. A truth is never in one.
enum class Type : uint8_t { None, Truth, Int8, Int16, Int32, Int64, Float32, Float64, Vector128 };

inline constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"", "truth", "int8", "int16", "int32", "int64", "float32", "float64", "vector128"});

constexpr unsigned width_of(Type type) {
  return std::array<uint8_t, kTypeNames.size()>{
      0, 1, 8, 16, 32, 64, 32, 64, 128}[std::to_underlying(type)];
}

constexpr bool is_integer(Type type) { return type >= Type::Int8 && type <= Type::Int64; }
constexpr bool is_real(Type type) { return type == Type::Float32 || type == Type::Float64; }

// The narrowest that has so many bits.
constexpr Type integer_type(unsigned width) {
  if (width <= 16) return width <= 8 ? Type::Int8 : Type::Int16;
  return width <= 32 ? Type::Int32 : Type::Int64;
}

// Descriptions may name more, which get the numbers from `Named` on.
// clang-format off
enum class Op : uint16_t {
  // Each comparison is beside its negation.
  Equal, NotEqual, Below, NotBelow, Above, NotAbove, Less, NotLess, Greater, NotGreater,
  FEqual, FNotEqual, FLess, FNotLess, FAtMost, FNotAtMost, FDiffers, FNotDiffers, FUnordered, FOrdered,
  Add, Sub, Mul, And, Or, Xor, ShiftLeft, ShiftRight, SignedShiftRight, Choose,
  Load, ZeroExtend, SignExtend, Low, FResize, FromSigned, ToSigned,
  Widen,  // With anything in the new bits.
  Reinterpret, Divide, Modulo, SignedDivide, SignedModulo, HighProduct, SignedHighProduct,
  RotateLeft, ByteSwap, Popcount, LeadingZeros, TrailingZeros, LeadingZerosOfNonzero, TrailingZerosOfNonzero,
  FAdd, FSub, FMul, FDiv, FNegate, FAbs,
  VectorOf, VectorLow, VectorHigh,
  StackPointer, SetStack, Copy, Spill, Reload, Displace,
  Store, Jump, Branch, Call, Trap,
  // Those from here on have no pattern of their own.
  Constant,
  Symbol,
  Frame,      // What the frame is addressed from, or the stack pointer if its value is 1.
  Offset,     // From the end of the outgoing arguments, until their size is known.
  Incoming,   // The address of the arguments on the stack.
  Parameter,  // Of a block.
  Received,   // In a register, from the Entry or Call that is its operand.
  Entry, Return, TailCall, Barrier,
  Named,
};

inline constexpr auto kOpNames = std::to_array<std::string_view>({
  "==", "!=", "<u", ">=u", ">u", "<=u", "<s", ">=s", ">s", "<=s",
  "fequal", "!fequal", "fless", "!fless", "fat_most", "!fat_most", "fdiffers", "!fdiffers", "funordered", "!funordered",
  "+", "-", "*", "&", "|", "^", "shift_left", "shift_right", "signed_shift_right", "?",
  "mem", "zext", "sext", "low", "fresize", "from_signed", "to_integer",
  "widen",
  "reinterpret", "divide", "modulo", "signed_divide", "signed_modulo", "high_product", "signed_high_product",
  "rotate_left", "byte_swap", "popcount", "leading_zeros", "trailing_zeros", "leading_zeros_of_nonzero", "trailing_zeros_of_nonzero",
  "fadd", "fsub", "fmul", "fdiv", "fnegate", "fabs",
  "vector_of", "vector_low", "vector_high",
  "stack_pointer", "set_stack", "copy", "spill", "reload", "displace",
  "store", "goto", "branch", "call", "trap",
  "constant", "symbol", "frame", "offset", "incoming", "parameter", "received",
  "entry", "return", "tail_call", "barrier"});
// clang-format on

static_assert(kOpNames.size() == std::to_underlying(Op::Named));

constexpr bool is_comparison(Op op) { return op <= Op::FOrdered; }
constexpr Op negation(Op comparison) { return static_cast<Op>(std::to_underlying(comparison) ^ 1); }

// The comparison of integers that takes its operands the other way round.
constexpr Op mirror(Op comparison) {
  const unsigned number = std::to_underlying(comparison);
  return number < 2 ? comparison : static_cast<Op>(((number - 2) ^ 2) + 2);
}

constexpr bool commutes(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor ||
         op == Op::FAdd || op == Op::FMul;
}

}  // namespace hone::backend
