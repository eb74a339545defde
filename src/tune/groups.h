// Units are searched in groups that learn nothing from each other, so that any machine can take any
// group. With a bound in trials alone, one machine makes the same groups as a cluster.
#pragma once

#include "tune/schedule.h"
#include "tune/slurm.h"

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

// Each unit then has the best that its job found.
Result<> search_on(const Cluster& cluster, std::span<const Group> groups, const Winners& winners,
                   double seconds, const TuneOptions& options);

// On a node: runs the job in this folder, of whatever kind.
Result<> run_job(const fs::path& folder, size_t cores);

}  // namespace hone
