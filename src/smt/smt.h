// Decides problems with Z3. No other folder sees its headers.
#pragma once

#include <memory>

#include "term/problem.h"

namespace hone::smt {

enum class Theory : uint8_t {
  // Quick at any width. Products of variables and most bitwise operations are known only by a few
  // of their laws, so a solution may be a false one.
  Integers,
  Bits,
};

// The same calls in the same order get the same answers, on any machine and under any load.
class Solver {
 public:
  Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  // Gives up after about `most_work`. Impossible is a proof.
  term::Answer solve(const term::Problem& problem, Theory theory, uint64_t most_work);

  // Tries a search for a witness, and then the theories that suit the problem.
  term::Answer decide(const term::Problem& problem, uint64_t most_work);

  // Of an impossible problem's required claims from `first` on, some that suffice to make it so.
  std::vector<size_t> needed(term::Problem problem, size_t first, uint64_t most_work);

 private:
  struct State;
  std::unique_ptr<State> state_;  // Made when first needed, since that takes milliseconds.
};

}  // namespace hone::smt
