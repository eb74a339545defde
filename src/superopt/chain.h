// One run of Metropolis sampling. Its energy is how wrong a program is on 32 tests, plus its price.
#pragma once

#include "superopt/runner.h"
#include "superopt/space.h"

namespace hone::superopt {

struct Job {
  Program start = {};
  // Only this window changes, and is held to what it computes now.
  size_t first = 0;
  size_t end = 0;
  bool from_nothing = false;  // Whether the window starts empty.

  // Energies, at a temperature of 1.
  float all_wrong = 0;  // As a guess would be.
  float any_wrong = 0;
  float per_instruction = 0;
  float whole_tests = 0;  // The share of wrongness that counts tests, and not bits.

  bool starts_simple = false;
  bool breaks_ties = false;  // Whether energy has the exact price of a right program.
  unsigned stages = 1;       // Each has other tests, and goes on from where the last one ended.
  uint64_t patience = 0;     // Evaluations without a new low, after which a stage ends.
  uint64_t most = 0;
  uint64_t seed = 0;
};

struct Candidate {
  Program program;
  float rank;
};

struct Counts {
  uint64_t proposals = 0;
  uint64_t evaluated = 0;
};

// Programs that pass every test, each cheaper than the one before.
std::vector<Candidate> run_chain(const Job& job, const Runner& runner, const Space& space,
                                 const std::function<bool()>& must_stop, Counts& counts);

}  // namespace hone::superopt
