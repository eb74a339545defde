// What builds learn about entries, kept in the user's cache for reports.
#pragma once

#include "recipe/lock.h"

namespace hone {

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
