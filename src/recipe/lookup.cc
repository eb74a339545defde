#include "recipe/lookup.h"

#include <algorithm>

#include "support/process.h"

namespace hone {
namespace {

fs::path folder_of(const fs::path& lock) { return resolved(lock.parent_path() / "."); }

// "../../usr/a.c" as "/usr/a.c".
std::string_view without_ascent(std::string_view file) {
  while (file.starts_with("../../")) file.remove_prefix(3);
  return file.substr(2);
}

std::optional<fs::path> nearest_lock(const fs::path& folder) {
  for (fs::path at = resolved(folder);; at = at.parent_path()) {
    std::error_code ignored;
    if (fs::exists(at / kLockName, ignored)) return at / kLockName;
    if (at == at.parent_path()) return {};
  }
}

}  // namespace

std::optional<fs::path> named_lock() {
  const std::string named = environment(kLockVariable);
  return named.empty() ? std::nullopt : std::optional(resolved(named));
}

std::optional<fs::path> lock_here() {
  return named_lock().or_else([] { return nearest_lock("."); });
}

std::vector<fs::path> locks_for(const fs::path& source, const fs::path& working_folder) {
  if (const auto named = named_lock()) return {*named};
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
    setenv(kLockVariable, lock.c_str(), 1);
    const bool is_exact = std::ranges::contains(entries, entry_name(lock, output), &Entry::file);
    return is_exact ? output : source_of(lock, entries[0]);
  }
  return std::nullopt;
}

}  // namespace hone
