// Which lock files and entries speak for a source file.
#pragma once

#include "recipe/lock.h"

namespace hone {

inline constexpr const char* kLockVariable = "HONE_LOCK";

// The one that this variable names.
std::optional<fs::path> named_lock();

// That, or else the nearest at or above the working folder.
std::optional<fs::path> lock_here();

// The one that HONE_LOCK names; or else the nearest to the compile's folder, then to the source.
std::vector<fs::path> locks_for(const fs::path& source, const fs::path& working_folder = ".");

// How an entry in `lock` names a source file.
std::string entry_name(const fs::path& lock, const fs::path& source);

// The entries for a source file. One for a file outside the lock's folder, such as a system's
// library source, still matches after the folder has moved.
Result<Lock> entries_for(const fs::path& lock, const fs::path& source);

// The path by which a program is tuned at its link, in the first lock file that has it. HONE_LOCK
// is set to that file. Build folders vary, so failing its own path, any with its file name will do.
Result<std::optional<fs::path>> choose_program(const std::vector<fs::path>& locks,
                                               const fs::path& output);

// Where the source file of an entry is now.
fs::path source_of(const fs::path& lock, const Entry& entry);

}  // namespace hone
