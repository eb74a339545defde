// Runs one version on terms, along all of its paths at once.
#pragma once

#include "prove/memory.h"

namespace hone::prove {

struct Execution {
  std::vector<Term> cells;  // On return.
  Troubles troubles;
  Heap heap;
  Term first_term;                             // All that it made are at least as new.
  std::multimap<size_t, Term> undefined = {};  // By line, in order.
  // By line: what a signal may leave at an offset that is no longer above the red zone.
  std::multimap<size_t, std::pair<int64_t, Term>> lost = {};
  uint64_t alignment = 1;  // The most that the code gives the stack pointer.
};

Execution execute(Start& start, size_t version, std::span<const machine::Stop> flow,
                  const Heap* original);

}  // namespace hone::prove
