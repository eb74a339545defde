// Shares the budget between units.
#pragma once

#include "tune/unit.h"

namespace hone {

using Units = std::span<const std::unique_ptr<UnitSearch>>;

// Searches in sweeps over the units, and calls `checkpoint` after each wave of slices. Without a
// limit on time, the results do not depend on the number of jobs.
void search_units(Units units, double seconds, double trials, const TuneOptions& options,
                  search::Experience experience, const std::function<void()>& checkpoint);

}  // namespace hone
