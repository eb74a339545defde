// From a recorded build to entries in the lock file, whatever the goal.
#pragma once

#include "recipe/lock.h"
#include "tune/build.h"

namespace hone {

// Its file, for a message.
std::string shown(const Record& record);

// Runs the first build, and returns the compiles that can be tuned. There must be some.
Result<std::vector<Record>> record_units(Build& build, std::vector<std::string>& notes);

// With no recipe.
Entry entry_for(const fs::path& lock, const Record& record);

// While tuning, the build is told which lock file to use. Later it has to find it.
void note_unreachable(const fs::path& lock, std::span<const Record> records,
                      std::vector<std::string>& notes);

std::string dropped_note(const Record& record, const Recipe& before, const Recipe& after,
                         const std::string& fault);

// A failure that an edit to one of the sources explains is reported as that.
Error blame_edits(Error error, std::span<const Record> records);

}  // namespace hone
