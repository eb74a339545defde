#include "tune/speed/store.h"

#include "recipe/lookup.h"
#include "recipe/notes.h"

namespace hone {
Result<Stored> read_stored(const fs::path& lock, std::span<const Record> records) {
  const Lock entries = HONE_TRY(read_lock(lock));
  Stored stored{.recipes = {}, .profiles = read_profiles(lock, profiles_in(entries))};
  for (const Record& record : records) {
    const std::string name = entry_name(lock, record.source);
    for (const Entry& entry : entries) {
      if (entry.input != record.input || entry.file != name || entry.recipe.empty()) continue;
      if (entry.recipe.profile == 0 || stored.profiles.contains(entry.recipe.profile)) {
        stored.recipes[record.input] = entry.recipe;
        if (entry.recipe.goal == Goal::Speed) stored.trials[record.input] = entry.trials;
      }
    }
  }
  return stored;
}

Result<> store(const fs::path& lock, const Lock& entries, const Profiles& profiles) {
  const auto write = [&](const Lock& named) {
    const std::set<Hash> wanted = profiles_in(named);
    Profiles kept = read_profiles(lock, wanted);
    for (const auto& profile : profiles) {
      if (wanted.contains(profile.first)) kept.insert(profile);
    }
    return write_atomically(profile_beside(lock), format_profiles(kept));
  };
  Result<> written;
  HONE_CHECK(update_lock(lock, [&](Lock& stored) {
    Lock both = stored;
    both.insert(both.end(), entries.begin(), entries.end());
    written = write(both);
    if (written) merge_entries(stored, entries);
  }));
  HONE_CHECK(written);
  HONE_CHECK(update_lock(lock, [&](const Lock& stored) { written = write(stored); }));
  note_build(lock, entries, /*matched=*/true);
  return written;
}

}  // namespace hone
