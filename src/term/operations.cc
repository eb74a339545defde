#include "term/operations.h"

#include <cmath>

namespace hone::term {
namespace {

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

}  // namespace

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

}  // namespace hone::term
