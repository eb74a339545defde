// Units are searched in groups that learn nothing from each other, so that any machine can take any
// group. With a bound in trials alone, one machine makes the same groups as a cluster.
#pragma once

#include "tune/schedule.h"

namespace hone {

struct Group {
  std::span<const std::unique_ptr<UnitSearch>> units;
  double trials = 0;
};

std::vector<Group> groups_of(Units units, double trials);

// Sequences that gained in earlier runs, the best last.
using Winners = std::vector<FunctionRecipe>;

Winners winners_in(const Lock& lock);
search::Experience experience_of(const Winners& winners);

}  // namespace hone
