// Finds rules for a program's code, for its most frequent or its hottest windows first.
#pragma once

#include "superopt/rules/rule.h"
#include "superopt/search.h"

namespace hone::superopt {

struct Unit {
  std::vector<std::pair<Stretch, double>> stretches;  // Each with its weight.
};

struct Discovery {
  std::vector<Rules> used;    // By each unit. All were proved in this run.
  std::vector<double> gains;  // In Price::rank, times the weights.
  size_t searched = 0;        // Windows.
  Tally tally;
};

// A known rule that cannot be read or proved is left out.
Discovery discover(const Repertoire& repertoire, std::span<const Unit> units, const Rules& known,
                   const Limits& limits, size_t threads);

}  // namespace hone::superopt
