#include "tune/kept.h"

#include "recipe/notes.h"

namespace hone {
namespace {

constexpr std::string_view kRecord = ".record";
constexpr const char* kTimeline = "timeline";

fs::path folder_for(const fs::path& lock) {
  const fs::path cache = cache_folder();
  if (cache.empty()) return "/dev/null";
  return cache / "units" / formatted("{:016x}", hash_text(resolved(lock).string()));
}

}  // namespace

void keep_units(const fs::path& lock, std::span<const Record> records) {
  const fs::path folder = folder_for(lock);
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return;
  std::set<fs::path> wanted = {folder / kTimeline};
  for (const Entry& entry : read_lock(lock).value_or(Lock())) {
    if (!entry.recipe.empty()) wanted.insert(session_file(folder, entry.input, ""));
  }
  for (const auto& file : fs::directory_iterator(folder, error)) {
    if (!wanted.contains(fs::path(file).replace_extension())) fs::remove(file, error);
  }
  for (const Record& record : records) {
    if (!wanted.contains(session_file(folder, record.input, ""))) continue;
    fs::copy_file(record.bitcode, session_file(folder, record.input, kBitcode),
                  fs::copy_options::overwrite_existing, error);
    if (!error) std::ignore = write_message(session_file(folder, record.input, kRecord), record);
  }
}

void keep_timeline(const fs::path& lock, const Timeline& timeline) {
  std::ignore = write_message(folder_for(lock) / kTimeline, timeline);
}

std::optional<Record> kept_unit(const fs::path& lock, const Entry& entry) {
  const auto message = read_message(session_file(folder_for(lock), entry.input, kRecord));
  if (!message) return {};
  Record record = *message;
  record.bitcode = session_file(folder_for(lock), entry.input, kBitcode);
  return record;
}

Timeline kept_timeline(const fs::path& lock) {
  return read_message(folder_for(lock) / kTimeline).value_or(Timeline());
}

}  // namespace hone
