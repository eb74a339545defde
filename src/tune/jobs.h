// Both ends of the jobs that go to a cluster.
#pragma once

#include "tune/groups.h"
#include "tune/slurm.h"

namespace hone {

// Each unit then has the best that its job found.
Result<> search_on(const Cluster& cluster, std::span<const Group> groups, const Winners& winners,
                   double seconds, const TuneOptions& options);

// On a node: runs the job in this folder, of whatever kind.
Result<> run_job(const fs::path& folder, size_t cores);

}  // namespace hone
