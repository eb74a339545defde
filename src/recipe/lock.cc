#include "recipe/lock.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace hone {

Result<Lock> read_lock(const fs::path& path, const FileFilter& wanted) {
  // Copying a large file would take a compile longer than finding its entries does.
  const Descriptor file(is_file(path) ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1);
  const auto size = static_cast<size_t>(lseek(file.get(), 0, SEEK_END));
  void* text = size <= kMaxFileBytes
                   ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.get(), 0)
                   : MAP_FAILED;
  if (text == MAP_FAILED) return parse_lock(HONE_TRY(read_file(path)), path.string(), wanted);
  auto lock = parse_lock({static_cast<const char*>(text), size}, path.string(), wanted);
  munmap(text, size);
  return lock;
}

Result<> update_lock(const fs::path& path, const std::function<void(Lock&)>& edit) {
  const Descriptor turn = HONE_TRY(lock_folder(resolved(path.parent_path() / ".")));
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  const Lock before = exists ? HONE_TRY(read_lock(path)) : Lock{};
  Lock after = before;
  edit(after);
  const std::string text = format_lock(std::move(after));
  // A file that is written again makes every build tool compile again.
  if (exists && text == format_lock(before)) return {};
  // A link to a lock file is followed. No other file is: it would not have been read above.
  return write_atomically(exists ? resolved(path) : path, text);
}

void merge_entries(Lock& lock, Lock entries) {
  std::multimap<std::string, Entry*> by_file;
  for (Entry& entry : entries) by_file.emplace(entry.file, &entry);
  std::erase_if(lock, [&](const Entry& old) {
    bool outdated = false;
    for (auto [at, end] = by_file.equal_range(old.file); at != end; ++at) {
      Entry& entry = *at->second;
      if (old.recipe.goal == Goal::Size && entry.recipe.goal == Goal::Size &&
          old.input == entry.input && old.size.before == entry.size.before &&
          old.size.after < entry.size.after) {
        const Hash source = entry.source;
        entry = old;
        entry.source = source;
      }
      outdated = outdated || old.input == entry.input || old.flags == entry.flags;
    }
    return outdated;
  });
  std::ranges::move(entries, std::back_inserter(lock));
}

std::set<Hash> profiles_in(const Lock& lock) {
  std::set<Hash> named;
  for (const Entry& entry : lock) named.insert(entry.recipe.profile);
  named.erase(0);
  return named;
}

Hash hash_source(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string plain(text);
  std::erase(plain, '\r');
  return hash_text(plain);
}

}  // namespace hone
