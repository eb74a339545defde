// `hone train`: learns the order of a target's rules from programs.
#pragma once

#include "support/clock.h"
#include "train/strategies.h"
#include "train/trials.h"

namespace hone::train {

inline double total(std::span<const double> values) {
  return std::ranges::fold_left(values, 0.0, std::plus());
}

struct Limits {
  Clock::time_point deadline;
  uint64_t trials;
  uint64_t seed;
};

struct Generation {
  uint64_t trials;  // So far.
  double best;
  double mean;
};

struct Learnt {
  Order order;
  std::vector<double> before;  // By program.
  std::vector<double> after;
  uint64_t trials = 0;
  uint64_t failures = 0;
  std::vector<Generation> generations = {};
};

// An interrupt ends it early. `progress` is told the trials so far and the best fitness.
Result<Learnt> learn(Trials& trials, const Order& start, Strategy& strategy, const Limits& limits,
                     const std::function<void(uint64_t, double)>& progress);

}  // namespace hone::train
