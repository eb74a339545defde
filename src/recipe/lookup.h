// Which lock files and entries speak for a source file, and which entries have gone stale.
#pragma once

#include "recipe/lock.h"

namespace hone {

// The nearest lock file at or above a folder.
std::optional<fs::path> nearest_lock(const fs::path& folder);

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

// Hone's own in the user's cache. Empty if the user has none.
fs::path cache_folder();

// A build remembers in the user's cache that no entry for a file matched, so that a report can tell
// without knowing the build's flags and headers.
void note_build(const fs::path& lock, const Lock& entries, bool matched);
bool last_build_missed(const fs::path& lock, const Entry& entry);

// For a program, whose sources are not known, it also remembers a match.
bool was_linked(const fs::path& lock, const Entry& entry);

// Likewise, that an entry still matched after its source's text had changed.
void note_harmless_edit(const fs::path& lock, const Entry& entry, Hash source);
bool is_harmless_edit(const fs::path& lock, const Entry& entry, Hash source);

}  // namespace hone
