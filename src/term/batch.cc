#include "term/batch.h"

#include <bit>

namespace hone::term {
namespace {

uint64_t corner_float(Random& random, unsigned width) {
  const uint64_t unit = 2 * quiet_bit(width);
  const uint64_t one = (infinity(width) >> 1) & -unit;
  const uint64_t exponents[] = {0,
                                infinity(width),
                                infinity(width) - unit,
                                unit,
                                one + (unit * (random.below(5) - 2)),
                                one + (unit * random.below(66)),
                                one + (unit * (random.pick(std::array{31, 63}) - random.below(2)))};
  const uint64_t fractions[] = {0, 1, unit - 1, random.next(), random.next() * (unit >> 3)};
  return (random.next() & sign_bit(width)) | random.pick(exponents) |
         (random.pick(fractions) & (unit - 1));
}

}  // namespace

Batch::Batch(std::span<const Node> nodes) : rows_(nodes.size()) {
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    if (node.count == 0) {
      rows_[index].fill(node.value);
    } else {
      steps_.push_back({node, index, nodes[node.slots[0]].width});
    }
  }
}

uint64_t corner_value(Random& random, unsigned width) {
  const uint64_t bits = random.next();
  const uint64_t choice = random.next();
  const unsigned place = (choice >> 8) % width;
  const uint64_t nudge = ((choice >> 16) % 3) - 1;
  const uint64_t value = [&]() -> uint64_t {
    // clang-format off
    switch (choice % 16) {
      case 0: return 0;
      case 1: return (2 * nudge) - (bits & 1);
      case 2: return bits % 70;
      case 3: return (uint64_t{1} << place) + nudge;
      case 4: return (~uint64_t{0} << place) + nudge;
      case 5: return sign_bit(width) + nudge;
      case 6: return (sign_bit(8 << (bits % 3)) << ((bits >> 2) & 1)) + nudge;
      case 7: return (bits & ones(width)) >> place;
      case 8: return bits & random.next() & random.next();
      case 9: return bits | random.next() | random.next();
      case 10:
      case 11: return width == 32 || width == 64 ? corner_float(random, width) : ~uint64_t{0};
      case 12:
      case 13: break;
      default: return bits;
    }
    // clang-format on
    if (width < 16) return bits;
    const uint64_t low = corner_value(random, width / 2);
    return low | (corner_value(random, width / 2) << (width / 2));
  }();
  return value & ones(width);
}

}  // namespace hone::term
