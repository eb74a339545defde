// `hone tune --goal size`: searches for each unit's recipe, and builds again to confirm the sizes.
#pragma once

#include "tune/tune.h"

namespace hone {

Result<TuneResult> tune_for_size(const TuneOptions& options, const fs::path& lock);

}  // namespace hone
