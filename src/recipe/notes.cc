#include "recipe/notes.h"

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

void write_note(const std::optional<fs::path>& path, std::string_view text) {
  if (!path) return;
  std::error_code ignored;
  fs::create_directories(path->parent_path(), ignored);
  std::ofstream(*path) << text;
}

}  // namespace

fs::path cache_folder() {
  fs::path cache = environment("XDG_CACHE_HOME");
  if (cache.empty()) cache = fs::path(environment("HOME")) / ".cache";
  return cache.is_absolute() ? cache / "hone" : fs::path();
}

void note_build(const fs::path& lock, const Lock& entries, bool matched) {
  for (const Entry& entry : entries) {
    const auto stale = note_path(lock, entry, "stale");
    if (std::error_code ignored; matched && stale) fs::remove(*stale, ignored);
    if (!matched) write_note(stale, "");
    if (entry.program) write_note(note_path(lock, entry, "linked"), "");
  }
}

bool was_linked(const fs::path& lock, const Entry& entry) {
  const auto path = note_path(lock, entry, "linked");
  return path && is_file(*path);
}

void note_harmless_edit(const fs::path& lock, const Entry& entry, Hash source) {
  write_note(note_path(lock, entry, "edited"), std::to_string(source));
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
