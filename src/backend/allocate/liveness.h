// How far each value is from its next use, and what else the allocator wants to know in advance.
#pragma once

#include "backend/select.h"

namespace hone::backend {

inline constexpr uint32_t kNever = ~uint32_t{0};
// What leaving a loop adds to a distance.
inline constexpr uint32_t kBeyondLoop = 1 << 18;

struct Next {
  Value value;
  uint32_t distance;
};

struct Wishes {
  float uses = 0;   // Weighted by frequency,
  float calls = 0;  // and so are the calls that it outlives.
  Mask avoided = 0;
  Value heir = 0;  // It would best be in the same register as this one.
  Reg reg = kNoReg;
};

// Positions count steps twice, through the blocks in order.
struct Span {
  uint32_t from = kNever;
  uint32_t to = 0;
};

struct Liveness {
  std::vector<std::vector<Next>> in;              // By block, with its parameters.
  std::vector<std::array<uint32_t, 2>> pressure;  // By block: the most integers, and others.
  std::vector<uint32_t> calls;                    // By block.
  std::vector<Wishes> wishes;                     // By value.
  // A web is a parameter and those arguments that are never live at once. They share a slot.
  std::vector<Value> webs;  // By value.
  std::vector<Span> spans;  // By web: from where it starts to where it ends.
};

// Also sets `next` in each mention.
Liveness find_liveness(const Function& function, Selection& code);

// Joins values into webs, across the busiest edges first. `pieces` has each one's exact spans.
void join_webs(const Function& function, const Selection& code,
               std::vector<std::pair<Value, Span>> pieces, Liveness& liveness);

}  // namespace hone::backend
