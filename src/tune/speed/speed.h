// `hone tune --goal speed`: profiles the workload, searches where it is hot, and keeps the result
// only if fresh runs of the real build show a gain.
#pragma once

#include "tune/tune.h"

namespace hone {

Result<TuneResult> tune_for_speed(const TuneOptions& options, const fs::path& lock);

}  // namespace hone
