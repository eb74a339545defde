// Decides problems exactly, bit by bit, and gives the solutions. Each read of memory counts as a
// variable of its own.
#pragma once

#include <memory>

#include "term/problem.h"

namespace hone::smt {

struct Solution {
  term::Verdict verdict = term::Verdict::Unknown;
  std::vector<uint64_t> values = {};  // By node, for the variables.
};

class Circuits {
 public:
  Circuits();
  Circuits(const Circuits&) = delete;
  Circuits& operator=(const Circuits&) = delete;
  ~Circuits();

  Solution solve(const term::Problem& problem, double most_seconds);

  // What the solver makes of the required terms, for each list of values by node.
  std::vector<std::vector<uint64_t>> evaluate(const term::Problem& problem,
                                              std::span<const std::vector<uint64_t>> inputs);

 private:
  struct State;
  State& state();

  std::unique_ptr<State> state_;  // Made when first needed, since that takes milliseconds.
};

}  // namespace hone::smt
