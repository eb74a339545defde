// From what the allocator decided to moves in an order that works.
#pragma once

#include "backend/allocate/allocate.h"

namespace hone::backend {

// kNoReg stands for the value's slot, or as a source, for making a constant.
struct Shift {
  Value value;
  Reg to;
  Reg from;
};

// Shifts that all read the registers as they were, just before a step.
struct Shuffle {
  Index step;
  Index first;
  Index count;
  Mask free;
};

struct Decisions {
  std::vector<Shift> shifts;
  std::vector<std::vector<Shuffle>> shuffles;  // By block.
  std::vector<State> entries;
  std::vector<State> exits;
  Mask free;  // May be used for a moment wherever no value is in them.
};

Allocation place_moves(const Function& function, Selection& code, const Liveness& liveness,
                       const Rules& rules, const Decisions& decisions);

// Drops the moves and loads whose result is never read.
void drop_dead_moves(const Function& function, Selection& code, Allocation& allocation);

}  // namespace hone::backend
