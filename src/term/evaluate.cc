// What each operation means.
#include <algorithm>
#include <bit>
#include <cmath>

#include "term/batch.h"

namespace hone::term {
namespace {

using Word = uint64_t;
using Wide = __int128;
using Unsigned = unsigned __int128;

bool overflows(Wide exact, unsigned width) {
  return exact != as_signed(static_cast<Word>(exact) & ones(width), width);
}

Word deposit(Word bits, Word places) {
  Word result = 0;
  for (; places != 0; places &= places - 1, bits >>= 1) result |= places & -places & -(bits & 1);
  return result;
}

Word gather(Word bits, Word places) {
  Word result = 0;
  for (Word next = 1; places != 0; places &= places - 1, next <<= 1)
    result |= (bits & places & -places) != 0 ? next : 0;
  return result;
}

Word signed_quotient(Word dividend, Word divisor, unsigned width) {
  if (divisor == 0) return as_signed(dividend, width) < 0 ? 1 : ones(width);
  return divisor == ones(width) ? -dividend
                                : as_signed(dividend, width) / as_signed(divisor, width);
}

Word long_divide(Division kind, unsigned width, Word high, Word low, Word divisor) {
  if (divisor == 0) {
    if (kind == Division::Rest || kind == Division::SignedRest) return low;
    return kind == Division::SignedQuotient && as_signed(high, width) < 0 ? 1 : ~Word{0};
  }
  if (kind <= Division::Rest) {
    const Unsigned dividend = (Unsigned{high} << width) | low;
    return kind == Division::Quotient ? dividend / divisor : dividend % divisor;
  }
  const Unsigned bits = (static_cast<Unsigned>(as_signed(high, width)) << width) | low;
  const Wide by = as_signed(divisor, width);
  const Wide quotient = by == -1 ? static_cast<Wide>(-bits) : static_cast<Wide>(bits) / by;
  if (kind == Division::SignedFails) return overflows(quotient, width) ? 1 : 0;
  return kind == Division::SignedQuotient ? quotient
                                          : low - (static_cast<Word>(quotient) * divisor);
}

Word overlay(Word old, Word value, Word distance, Word bytes) {
  const auto move = [&](Word bits) {
    if (distance < 8) return bits >> (8 * distance);
    return -distance < 8 ? bits << (8 * -distance) : 0;
  };
  return (old & ~move(ones(8 * bytes))) | move(value);
}

// Any function would do. This one has runs of 0 and of 255, and small numbers.
Word memory_at(Word address, Word name, unsigned width) {
  Word result = 0;
  for (unsigned low = 0; low < width; low += 8, ++address) {
    Word hash = ((address >> (2 + (name & 1))) + (name * 0x9e3779b97f4a7c15)) * 0xd6e8feb86659fd93;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
    const Word kinds[] = {0, ~Word{0}, (hash >> 32) % 8, hash >> 8, hash >> 16, hash >> 24};
    result |= ((kinds[(hash >> 56) % 6] >> (8 * (address % 4))) & 0xff) << low;
  }
  return result;
}

double as_real(Word bits, unsigned width) {
  return width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                     : std::bit_cast<double>(bits);
}

template <class Number>
Number real_result(Real real, unsigned from, const std::array<Word, 3>& operands) {
  const auto at = [&](size_t index) { return static_cast<Number>(as_real(operands[index], from)); };
  // clang-format off
  switch (real) {
    case Real::Add: return at(0) + at(1);
    case Real::Sub: return at(0) - at(1);
    case Real::Mul: return at(0) * at(1);
    case Real::Div: return at(0) / at(1);
    case Real::Sqrt: return std::sqrt(at(0));
    case Real::Fma: return std::fma(at(0), at(1), at(2));
    case Real::Nearest: return std::nearbyint(at(0));
    case Real::Floor: return std::floor(at(0));
    case Real::Ceiling: return std::ceil(at(0));
    case Real::Truncate: return std::trunc(at(0));
    case Real::FromSigned: return static_cast<Number>(as_signed(operands[0], from));
    default: return at(0);
  }
  // clang-format on
}

Word quieted(Word nan, unsigned from, unsigned width) {
  const Word payload = nan & (quiet_bit(from) - 1);
  const Word moved = from > width ? payload >> 29 : payload << (from < width ? 29 : 0);
  return ((nan >> (from - 1)) << (width - 1)) | infinity(width) | quiet_bit(width) | moved;
}

Word floating(const Node& node, unsigned from, const std::array<Word, 3>& operands) {
  const auto real = static_cast<Real>(node.value & ~kAnyNan);
  const unsigned width = node.width;
  if (real == Real::ToSigned) {
    const double whole = std::trunc(as_real(operands[0], from));
    const bool fits = std::abs(whole) < static_cast<double>(sign_bit(width));
    return fits ? static_cast<int64_t>(whole) : sign_bit(width);
  }
  Word nan = 0;
  for (size_t at = 0; at < node.count && real != Real::FromSigned; ++at) {
    const bool competes = nan == 0 || (at == 1 && (node.value & kAnyNan) != 0);
    if (competes && (operands[at] & ones(from - 1)) > infinity(from))
      nan = std::max(nan, quieted(operands[at], from, width));
  }
  if (nan != 0) return nan;
  const Word result = width == 32
                          ? std::bit_cast<uint32_t>(real_result<float>(real, from, operands))
                          : std::bit_cast<Word>(real_result<double>(real, from, operands));
  const bool is_invalid = (result & ones(width - 1)) > infinity(width);
  return is_invalid ? sign_bit(width) | infinity(width) | quiet_bit(width) : result;
}

// Inlined, so that each caller gets loops for its count of lanes and its instruction set.
[[gnu::always_inline]] inline void compute(const Node& node, const unsigned from,
                                           const Word* __restrict first,
                                           const Word* __restrict second,
                                           const Word* __restrict third, Word* __restrict results,
                                           const size_t lanes) {
  const Word mask = ones(node.width);
  const Word sign = sign_bit(from);
  const Word value = node.value;
  const auto each = [&](auto operation) __attribute__((always_inline)) {
    for (size_t lane = 0; lane < lanes; ++lane) {
      if constexpr (std::is_invocable_v<decltype(operation), Word>) {
        results[lane] = static_cast<Word>(operation(first[lane])) & mask;
      } else if constexpr (std::is_invocable_v<decltype(operation), Word, Word>) {
        results[lane] = static_cast<Word>(operation(first[lane], second[lane])) & mask;
      } else {
        results[lane] = static_cast<Word>(operation(first[lane], second[lane], third[lane])) & mask;
      }
    }
  };
  const auto wide = [from](Word bits) { return as_signed(bits, from); };
  // clang-format off
  switch (node.op) {
    case Op::Constant:
    case Op::Variable: std::fill_n(results, lanes, value); break;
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
    case Op::Deposit: each(deposit); break;
    case Op::Gather: each(gather); break;
    case Op::MulHigh: each([=](Word a, Word b) { return (Unsigned{a} * b) >> from; }); break;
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

#ifdef __x86_64__
[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#endif
void run_in_vectors(const Step* step, const Step* end, Row* rows) {
  for (; step != end; ++step) {
    const auto& [first, second, third] = step->node.slots;
    compute(step->node, step->from, rows[first].data(), rows[second].data(), rows[third].data(),
            rows[step->result].data(), kLanes);
  }
}

}  // namespace

void evaluate(const Node& node, unsigned from, const std::array<const uint64_t*, 3>& operands,
              std::span<uint64_t> results) {
  const auto at = [&](size_t index) { return operands[index < node.count ? index : 0]; };
  compute(node, from, at(0), at(1), at(2), results.data(), results.size());
}

uint64_t evaluate(const Node& node, unsigned from, std::span<const uint64_t> values) {
  uint64_t result = 0;
  const auto& [first, second, third] = node.slots;
  compute(node, from, &values[first], &values[second], &values[third], &result, 1);
  return result;
}

void run(std::span<const Step> steps, Row* rows) {
  run_in_vectors(steps.data(), steps.data() + steps.size(), rows);
}

}  // namespace hone::term
