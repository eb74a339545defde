// The superoptimizer: many short chains on all cores, with a proof after each that finds something.
// docs/superopt-method.md gives the method.
#pragma once

#include "superopt/chain.h"

namespace hone::superopt {

struct Limits {
  Goal goal = Goal::Size;
  Clock::time_point deadline = Clock::time_point::max();
  std::optional<uint64_t> trials = {};  // With these, the result does not depend on the threads.
  uint64_t seed = 1;
  double proof_seconds = 3;
  std::function<void(std::string_view)> trace = {};
};

struct Tally {
  Counts counts;
  double search_seconds = 0;  // Of CPU time.
  double proof_seconds = 0;
  size_t proofs = 0;
  size_t refuted = 0;
  size_t undecided = 0;

  void add(const Tally& other);
};

struct Proved {
  Instructions code;
  Price price;
};

// What a replacement starts and ends with, whatever else it is.
struct Frame {
  Instructions opening = {};
  Instructions closing = {};
};

// Replacements that are proved and are better than `bar`, each better than the one before. The
// starts need not be right.
std::vector<Proved> search(const Suite& suite, const Frame& frame,
                           const std::vector<Program>& starts, const Price& bar,
                           const Limits& limits, std::span<Workspace> workspaces, Tally& tally);

}  // namespace hone::superopt
