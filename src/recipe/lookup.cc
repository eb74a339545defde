#include "recipe/lookup.h"

#include <algorithm>
#include <fstream>

#include "support/process.h"

namespace hone {
namespace {

std::optional<fs::path> note_path(const fs::path& lock, const Entry& entry, std::string_view kind) {
  const fs::path cache = cache_folder();
  if (cache.empty()) return {};
  const Hash key = combine(hash_text(resolved(lock).string() + '\n' + entry.file), entry.input);
  return cache / kind / formatted("{:016x}", key);
}

fs::path folder_of(const fs::path& lock) { return resolved(lock.parent_path() / "."); }

// "../../usr/a.c" as "/usr/a.c".
std::string_view without_ascent(std::string_view file) {
  while (file.starts_with("../../")) file.remove_prefix(3);
  return file.substr(2);
}

}  // namespace

fs::path cache_folder() {
  fs::path cache = environment("XDG_CACHE_HOME");
  if (cache.empty()) cache = fs::path(environment("HOME")) / ".cache";
  return cache.is_absolute() ? cache / "hone" : fs::path();
}

std::optional<fs::path> nearest_lock(const fs::path& folder) {
  for (fs::path at = resolved(folder);; at = at.parent_path()) {
    std::error_code ignored;
    if (fs::exists(at / kLockName, ignored)) return at / kLockName;
    if (at == at.parent_path()) return {};
  }
}

std::vector<fs::path> locks_for(const fs::path& source, const fs::path& working_folder) {
  if (const std::string named = environment("HONE_LOCK"); !named.empty()) return {resolved(named)};
  std::vector<fs::path> locks;
  for (const fs::path& folder : {working_folder, resolved(source).parent_path()}) {
    const auto lock = nearest_lock(folder);
    if (lock && (locks.empty() || locks[0] != *lock)) locks.push_back(*lock);
  }
  return locks;
}

std::string entry_name(const fs::path& lock, const fs::path& source) {
  return resolved(source).lexically_relative(folder_of(lock)).string();
}

fs::path source_of(const fs::path& lock, const Entry& entry) {
  fs::path relative = folder_of(lock) / entry.file;
  if (is_file(relative) || !entry.file.starts_with("../")) return relative;
  for (fs::path above = folder_of(lock);; above = above.parent_path()) {
    const fs::path moved = above / without_ascent(entry.file).substr(1);
    if (is_file(moved) || above == above.parent_path()) return moved;
  }
}

Result<Lock> entries_for(const fs::path& lock, const fs::path& source) {
  const std::string name = entry_name(lock, source);
  const std::string absolute = resolved(source).string();
  return read_lock(lock, [&](std::string_view file) {
    if (!file.starts_with("../")) return file == name;
    return absolute.ends_with(without_ascent(file));
  });
}

Result<std::optional<fs::path>> choose_program(const std::vector<fs::path>& locks,
                                               const fs::path& output) {
  const std::string ending = "/" + output.filename().string();
  for (const fs::path& lock : locks) {
    Lock entries = HONE_TRY(read_lock(lock, [&](std::string_view file) {
      return file.ends_with(ending) || file == std::string_view(ending).substr(1);
    }));
    std::erase_if(entries, [](const Entry& entry) { return !entry.program; });
    if (entries.empty()) continue;
    setenv("HONE_LOCK", lock.c_str(), 1);
    const bool is_exact = std::ranges::contains(entries, entry_name(lock, output), &Entry::file);
    return is_exact ? output : source_of(lock, entries[0]);
  }
  return std::nullopt;
}

void note_build(const fs::path& lock, const Lock& entries, bool matched) {
  const auto set = [&](const Entry& entry, std::string_view kind, bool is_on) {
    const auto path = note_path(lock, entry, kind);
    if (!path) return;
    std::error_code ignored;
    if (is_on) {
      fs::create_directories(path->parent_path(), ignored);
      const std::ofstream note(*path);
    } else {
      fs::remove(*path, ignored);
    }
  };
  for (const Entry& entry : entries) {
    set(entry, "stale", !matched);
    if (entry.program) set(entry, "linked", true);
  }
}

bool was_linked(const fs::path& lock, const Entry& entry) {
  const auto path = note_path(lock, entry, "linked");
  return path && is_file(*path);
}

void note_harmless_edit(const fs::path& lock, const Entry& entry, Hash source) {
  const auto path = note_path(lock, entry, "edited");
  if (!path) return;
  std::error_code ignored;
  fs::create_directories(path->parent_path(), ignored);
  std::ofstream(*path) << source;
}

bool is_harmless_edit(const fs::path& lock, const Entry& entry, Hash source) {
  const auto path = note_path(lock, entry, "edited");
  return path && read_file(*path) == std::to_string(source);
}

bool last_build_missed(const fs::path& lock, const Entry& entry) {
  const auto path = note_path(lock, entry, "stale");
  return path && is_file(*path);
}

}  // namespace hone
