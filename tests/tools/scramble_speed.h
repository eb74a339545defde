#pragma once

#include "support/random.h"
#include "tune/build.h"

namespace hone {

// A random recipe for speed, on random counts, which it stores beside `lock`. Nothing where a
// search would have had no recipe.
Result<std::optional<Recipe>> any_recipe_for_speed(Build& build, const Record& unit,
                                                   const fs::path& lock, Random& random);

}  // namespace hone
