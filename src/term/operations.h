// What each operation means, for those who write their own loops over many inputs.
#pragma once

#include <algorithm>
#include <bit>

#include "term/term.h"

namespace hone::term {

using Word = uint64_t;
using Wide = __int128;
using Unsigned = unsigned __int128;

inline bool overflows(Wide exact, unsigned width) {
  return exact != as_signed(static_cast<Word>(exact) & ones(width), width);
}

inline Word deposit(Word bits, Word places) {
  Word result = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("bmi2")) {
    asm volatile("pdep %2, %1, %0" : "=r"(result) : "r"(bits), "r"(places));
    return result;
  }
#endif
  for (; places != 0; places &= places - 1, bits >>= 1) result |= places & -places & -(bits & 1);
  return result;
}

inline Word gather(Word bits, Word places) {
  Word result = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("bmi2")) {
    asm volatile("pext %2, %1, %0" : "=r"(result) : "r"(bits), "r"(places));
    return result;
  }
#endif
  for (Word next = 1; places != 0; places &= places - 1, next <<= 1)
    result |= (bits & places & -places) != 0 ? next : 0;
  return result;
}

inline Word overlay(Word old, Word value, Word distance, Word bytes) {
  const auto move = [&](Word bits) {
    if (distance < 8) return bits >> (8 * distance);
    return -distance < 8 ? bits << (8 * -distance) : 0;
  };
  return (old & ~move(ones(8 * bytes))) | move(value);
}

Word signed_quotient(Word dividend, Word divisor, unsigned width);
Word long_divide(Division kind, unsigned width, Word high, Word low, Word divisor);
Word memory_at(Word address, Word name, unsigned width);
Word floating(const Node& node, unsigned from, const std::array<Word, 3>& operands);

// Gives an operation as many of the operands as it takes.
template <class Operation>
[[gnu::always_inline]] inline Word invoke(Operation operation, const Word& first,
                                          const Word& second, const Word& third) {
  if constexpr (std::is_invocable_v<Operation, Word>) {
    return static_cast<Word>(operation(first));
  } else if constexpr (std::is_invocable_v<Operation, Word, Word>) {
    return static_cast<Word>(operation(first, second));
  } else {
    return static_cast<Word>(operation(first, second, third));
  }
}

// Calls `each` with the node's operation, whose result is still to be cut to the node's width.
// `from` is the width of the first operand.
[[gnu::always_inline]] inline void with_operation(const Node& node, const unsigned from,
                                                  auto each) {
  const Word mask = ones(node.width);
  const Word sign = sign_bit(from);
  const Word value = node.value;
  const auto wide = [from](Word bits) { return as_signed(bits, from); };
  // clang-format off
  switch (node.op) {
    case Op::Constant:
    case Op::Variable: each([=](Word /*none*/) { return value; }); break;
    case Op::ZExt:
    case Op::Trunc: each([](Word a) { return a; }); break;
    case Op::SExt: each(wide); break;
    case Op::Add: each(std::plus()); break;
    case Op::Sub: each(std::minus()); break;
    case Op::Mul: each(std::multiplies()); break;
    case Op::UDiv: each([=](Word a, Word b) { return b == 0 ? mask : a / b; }); break;
    case Op::URem: each([](Word a, Word b) { return b == 0 ? a : a % b; }); break;
    case Op::Shl: each([=](Word a, Word b) { return b < from ? a << b : 0; }); break;
    case Op::LShr: each([=](Word a, Word b) { return b < from ? a >> b : 0; }); break;
    case Op::AShr: each([=](Word a, Word b) { return wide(a) >> std::min<Word>(b, from - 1); }); break;
    case Op::And: each(std::bit_and()); break;
    case Op::Or: each(std::bit_or()); break;
    case Op::Xor: each(std::bit_xor()); break;
    case Op::Equal: each(std::equal_to()); break;
    case Op::Below: each(std::less()); break;
    case Op::Less: each([=](Word a, Word b) { return (a ^ sign) < (b ^ sign); }); break;
    case Op::AddWraps: each([=](Word a, Word b) { return a > ones(from) - b; }); break;
    case Op::MulWraps: each([=](Word a, Word b) { return Unsigned{a} * b > ones(from); }); break;
    case Op::AddOverflows: each([=](Word a, Word b) { return (~(a ^ b) & (a ^ (a + b)) & sign) != 0; }); break;
    case Op::SubOverflows: each([=](Word a, Word b) { return ((a ^ b) & (a ^ (a - b)) & sign) != 0; }); break;
    case Op::MulOverflows: each([=](Word a, Word b) { return overflows(Wide{wide(a)} * wide(b), from); }); break;
    case Op::Choose: each([](Word a, Word b, Word c) { return c ^ (-a & (b ^ c)); }); break;
    case Op::Extract: each([=](Word a) { return a >> value; }); break;
    case Op::Concat: each([=](Word a, Word b) { return a | (b << from); }); break;
    case Op::Popcount: each([](Word a) { return std::popcount(a); }); break;
    case Op::LeadingZeros: each([=](Word a) { return from - kMaxWidth + std::countl_zero(a); }); break;
    case Op::TrailingZeros: each([=](Word a) { return std::popcount(~a & (a - 1) & mask); }); break;
    case Op::Deposit: each([](Word a, Word b) { return deposit(a, b); }); break;
    case Op::Gather: each([](Word a, Word b) { return gather(a, b); }); break;
    case Op::MulHigh: from <= 32 ? each([=](Word a, Word b) { return (a * b) >> from; }) : each([=](Word a, Word b) { return (Unsigned{a} * b) >> from; }); break;
    case Op::MulHighSigned: each([=](Word a, Word b) { return (Wide{wide(a)} * wide(b)) >> from; }); break;
    case Op::SDiv: each([=](Word a, Word b) { return signed_quotient(a, b, from); }); break;
    case Op::SRem: each([=](Word a, Word b) { return a - (b * signed_quotient(a, b, from)); }); break;
    case Op::LongDivide: each([=](Word a, Word b, Word c) { return long_divide(static_cast<Division>(value), from, a, b, c); }); break;
    case Op::Overlay: each([=](Word a, Word b, Word c) { return overlay(a, b, c, value); }); break;
    case Op::Memory: each([&](Word a, Word b) { return memory_at(a, b, node.width); }); break;
    case Op::Float: each([&](Word a, Word b, Word c) { return floating(node, from, {a, b, c}); }); break;
  }
  // clang-format on
}

}  // namespace hone::term
