// Cycles on this machine's own CPU, measured in a child process.
#pragma once

#include "assembly/source.h"
#include "superopt/suite.h"

namespace hone::superopt {

// For each version of the suite's subject, whose symbols it shares: the cycles from its arguments
// to its result, or between calls if that is more. The error says why they cannot be measured.
Result<std::vector<double>> measure_cycles(const assembly::Toolchain& toolchain, const Suite& suite,
                                           std::span<const prove::Version> versions);

}  // namespace hone::superopt
