// What `hone tune` keeps in the user's cache, from which `hone report --html` compiles again.
#pragma once

#include "compile/protocol.h"
#include "recipe/lock.h"

namespace hone {

// Seconds into a run, and the bytes saved by then.
using Timeline = std::vector<std::pair<double, double>>;

// Keeps the units that have recipes, and drops those that the lock file has lost. It is no loss if
// this fails.
void keep_units(const fs::path& lock, std::span<const Record> records);
void keep_timeline(const fs::path& lock, const Timeline& timeline);

std::optional<Record> kept_unit(const fs::path& lock, const Entry& entry);
Timeline kept_timeline(const fs::path& lock);

}  // namespace hone
