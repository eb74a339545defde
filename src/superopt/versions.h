// The versions of a function that there are before any search.
#pragma once

#include "superopt/function.h"

namespace hone::superopt {

struct Version {
  assembly::Function function;
  std::string flag;  // That Hone added to the user's.
  machine::Interface interface;
  Price price;
};

// The best is first. If the given one can be proved equal to others, they all are; otherwise they
// are as right as the compiler is.
Result<std::vector<Version>> load_versions(const assembly::Toolchain& toolchain,
                                           const Repertoire& repertoire, const Request& request,
                                           std::span<Workspace> workspaces);

}  // namespace hone::superopt
