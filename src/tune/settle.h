#pragma once

#include "tune/build.h"
#include "tune/unit.h"

namespace hone {

// By input.
using Findings = std::map<Hash, Finding>;

// Builds with the findings and keeps what holds in the real build: it passes the check, and its
// object is smaller than clang's. Their sizes become the real ones, and the build's outputs are
// left made with exactly these. `stored` is what the lock file had. Returns notes for the user.
Result<std::vector<std::string>> settle(Build& build, const std::vector<Record>& records,
                                        const Findings& stored, Findings& findings);

}  // namespace hone
