// Recipes that need no search, and the care that shared functions need in any recipe. A function is
// shared if several units define it and the linker keeps one copy.
#pragma once

#include "compile/protocol.h"

namespace hone {

// What suits the unit. Merging would give it a private copy of a shared function.
Choices start_for(const Record& unit, Choices start, const std::set<std::string>& shared);

// What is outlined from a shared function would stay behind when the linker drops the function.
void keep_whole(Recipe& recipe, const std::string& shared);

// What usually pays, for a unit that the budget has no room to search. Empty for a tiny one.
Recipe guess_recipe(const Record& unit, const std::set<std::string>& shared);

}  // namespace hone
