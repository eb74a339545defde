// The superoptimizer's turn, once the recipes are settled: one more build gives their machine code,
// and `hone rewrites find` gives rules for it.
#pragma once

#include "tune/build.h"
#include "tune/slurm.h"

namespace hone {

// Of the time that is left for searching, how much to set aside for this. It is 0 if the build is
// too slow to be run once more, or if no unit is for a machine that Hone has a description of.
double seconds_for_rewrites(const Build& build, std::span<const Record> records,
                            const TuneOptions& options, double seconds);

// Units whose rules are searched for together.
struct Sharing {
  std::vector<Hash> inputs;
  double trials = 0;
};

// Gives each of the plan's recipes the rewrites that serve it. If the build fails they stay as they
// are. Without any groups, all units are in one.
Result<Recipes> with_rewrites(Build& build, Build::Plan plan, const TuneOptions& options,
                              Clock::time_point deadline, std::vector<Sharing> groups = {},
                              const Cluster* cluster = nullptr);

// Runs one group's job, on this machine. The result has each unit's rules.
Result<nlohmann::json> find_rules(const nlohmann::json& job, size_t cores);

}  // namespace hone
