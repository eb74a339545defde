// The inner loops of the search, in the widest vector registers that the host has.
#pragma once

#include "superopt/kernel.h"

namespace hone::superopt {

// A count that is known lets the compiler move them through registers.
template <size_t kCount, class Item>
[[gnu::always_inline]] inline void copy_pointers(Item* const* from, Item** to) {
  std::array<Item*, kCount> held;
  std::copy_n(from, kCount, held.begin());
  std::copy_n(held.begin(), kCount, to);
}

// What an output should be, and the penalties for a miss.
struct Want {
  const Row* row;
  uint64_t mask;
  uint8_t cell;
  uint64_t varying = 0;  // Bits that are the same in all tests are easy, and weigh less.
  uint32_t per_varying_bit = 0;
  uint32_t per_fixed_bit = 0;
  uint32_t per_test = 1;
};

struct Engine {
  // Every result gets a new row, from `next` on, so earlier states stay as they were. False if a
  // test faults, or if the rows run out.
  bool (*run)(std::span<const Code* const> codes, const Rows& before, Rows& rows, Row*& next,
              const Row* end);

  // It may stop counting beyond the limit.
  uint64_t (*penalty)(const Row& row, const Want& want, uint64_t limit);
};

const Engine& engine();

}  // namespace hone::superopt
