// Runs both versions in the interpreter on what the solver found, and says how they differ.
#pragma once

#include "prove/execution.h"

namespace hone::prove {

// Nothing if the runs show no difference. `claim` is the one that the assignment makes false.
std::optional<Counterexample> confirm(Start& start,
                                      const std::array<const Execution*, 2>& executions,
                                      decide::Assignment assignment, Term claim);

}  // namespace hone::prove
