// The choice of how the hot units are inlined. Each way costs a whole compile of them.
#pragma once

#include "recipe/profile.h"
#include "tune/speed/rounds.h"

namespace hone {

struct Start {
  std::unique_ptr<SplitProgram> program;  // Null if none worked.
  Version version;
  std::vector<std::string> faults;
  bool is_indivisible = false;  // The program cannot be put together from parts.
};

// A unit's recipe before any search, with one way of inlining.
Recipe first_recipe(const Record& unit, Choices settings, const Profile& profile);

// Tries them in order, as far as `seconds` go, and races them.
Result<Start> choose_start(const Workshop& workshop, const std::vector<Recipes>& starts,
                           const Version& original, Track& track, double seconds,
                           const TuneOptions& options, SpeedProgress& progress);

}  // namespace hone
