// Puts the blocks in a row, so that the busiest edges fall through. The moves on an edge join a
// block beside it or become a block of their own, and jumps to empty blocks go on past them.
#pragma once

#include "backend/allocate/allocate.h"

namespace hone::backend {

struct Stretch {
  std::vector<Action> actions = {};
  std::vector<Index> next = {};  // As the block's edges.
  std::vector<float> frequencies = {};
  std::vector<Index> labels = {};
  float frequency = 0;
  bool is_indirect = false;
  bool starts_loop = false;
};

struct Layout {
  std::vector<Stretch> stretches;
  std::vector<Index> order;  // Of those that can be reached.
};

Layout lay_out(const Function& function, const Selection& code, Allocation allocation);

}  // namespace hone::backend
