#pragma once

#include <functional>

#include "tune/build.h"

namespace hone {

using Passes = std::function<Result<bool>(const Recipes&)>;

// Given recipes that fail together, keeps all that can be kept. It looks for the units at fault,
// and in those for the functions. No recipes at all must pass.
Result<Recipes> drop_faults(const Recipes& failing, const Passes& passes);

}  // namespace hone
