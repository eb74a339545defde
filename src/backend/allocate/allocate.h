// Register allocation. One pass over the blocks evicts the value whose next use is farthest, and
// assigns registers by hints. Stores are then put at a value's definition or at its evictions,
// whichever runs less often, and the moves on each edge are put in order.
#pragma once

#include "backend/allocate/state.h"

namespace hone::backend {

// A register, or from kNoReg on, an offset among the spills.
using Location = uint32_t;

constexpr bool is_register(Location location) { return location < kNoReg; }

struct Action {
  enum class Kind : uint8_t { Step, Move, Make };

  Kind kind;
  Type type = Type::None;
  Location to = 0;
  Index from = 0;  // A step, a location, or a constant's value.
};

struct Allocation {
  std::vector<std::vector<Action>> blocks;
  std::vector<std::vector<Action>> edges;
  int64_t spill_bytes = 0;
};

// Sets the register of each mention.
Allocation allocate(const Function& function, Selection& code, const Rules& rules);

// Follows the values through the actions, and says where a step would find another. Empty if all is
// well.
std::string check(const Function& function, Selection& code, const Allocation& allocation);

}  // namespace hone::backend
