// Recipes for speed in hone.lock, with their profiles in hone.profile.
#pragma once

#include "recipe/lock.h"
#include "recipe/profile.h"
#include "tune/build.h"

namespace hone {

// What an ordinary build of these units would replay.
struct Stored {
  Recipes recipes;
  Profiles profiles;
  std::map<Hash, uint64_t> trials = {};
};

Result<Stored> read_stored(const fs::path& lock, std::span<const Record> records);

// Each file is whole at every moment, and no entry is ever without its profile.
Result<> store(const fs::path& lock, const Lock& entries, const Profiles& profiles);

}  // namespace hone
