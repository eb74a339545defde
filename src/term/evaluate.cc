// What each operation means.
#include <algorithm>

#include "term/term.h"

namespace hone::term {
namespace {

using Word = uint64_t;
using Wide = __int128;

bool overflows(Wide exact, unsigned width) {
  return exact != as_signed(static_cast<Word>(exact) & ones(width), width);
}

}  // namespace

void evaluate(const Node& node, unsigned from, const std::array<const uint64_t*, 3>& operands,
              std::span<uint64_t> results) {
  const Word mask = ones(node.width);
  const Word sign = sign_bit(from);
  const auto each = [&](auto operation) {
    const Word* left = operands[0];
    const Word* right = operands[node.count - 1];
    for (size_t lane = 0; lane < results.size(); ++lane)
      results[lane] = static_cast<Word>(operation(left[lane], right[lane])) & mask;
  };
  const auto wide = [from](Word value) { return as_signed(value, from); };
  // clang-format off
  switch (node.op) {
    case Op::Constant:
    case Op::Variable: std::ranges::fill(results, node.value); break;
    case Op::ZExt:
    case Op::Trunc: each([](Word a, Word) { return a; }); break;
    case Op::SExt: each([=](Word a, Word) { return wide(a); }); break;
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
    case Op::MulWraps: each([=](Word a, Word b) { return static_cast<unsigned __int128>(a) * b > ones(from); }); break;
    case Op::AddOverflows: each([=](Word a, Word b) { return (~(a ^ b) & (a ^ (a + b)) & sign) != 0; }); break;
    case Op::SubOverflows: each([=](Word a, Word b) { return ((a ^ b) & (a ^ (a - b)) & sign) != 0; }); break;
    case Op::MulOverflows: each([=](Word a, Word b) { return overflows(Wide{wide(a)} * wide(b), from); }); break;
    case Op::Choose:
      for (size_t lane = 0; lane < results.size(); ++lane)
        results[lane] = operands[2][lane] ^ (-operands[0][lane] & (operands[1][lane] ^ operands[2][lane]));
  }
  // clang-format on
}

}  // namespace hone::term
