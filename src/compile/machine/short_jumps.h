// Orders code and routes its jumps so that as many as possible have the short form. This header
// needs no LLVM. Sizes may be estimates: the assembler has the last word on each jump's form.
#pragma once

#include <cstddef>
#include <vector>

namespace hone::short_jumps {

inline constexpr int kAlways = -1;

// A jump's bytes, and how far the short one goes back from its end; it goes one less forward.
inline constexpr int kShortBytes = 2;
inline constexpr int kLongBytes = 5;
inline constexpr int kLongBranchBytes = 6;
inline constexpr int kReach = 128;

struct Jump {
  int condition = kAlways;
  int goal = 0;  // A block's index, or a negative number for each place outside.
};

struct Block {
  int bytes = 0;  // Before its jumps.
  std::vector<Jump> jumps = {};
  bool falls_through = false;
};

// The blocks' indices in a better order. The first stays first, and none is parted from the one
// that it falls into.
std::vector<size_t> arrange(const std::vector<Block>& blocks);

struct Route {
  static constexpr size_t kDirect = ~size_t{0};

  size_t via = kDirect;   // A jump to the same goal, which is taken whenever this one is.
  bool is_split = false;  // It becomes the opposite branch over a jump, and others go to that.
};

// A new jump, after a block that does not fall through.
struct Island {
  size_t after = 0;
  int goal = 0;
};

struct Routes {
  std::vector<Route> jumps;  // Those of the blocks in order, and then the islands'.
  std::vector<Island> islands;
};

// Only if `may_add` are there islands and split branches, and none for places outside.
Routes route(const std::vector<Block>& blocks, bool may_add);

}  // namespace hone::short_jumps
