// Each input is read as hone.lock, and as hone.profile.
#include "recipe/lock.h"

#include "recipe/line.h"
#include "recipe/profile.h"
#include "require.h"
#include "support/text.h"

namespace hone::fuzz {
namespace {

constexpr const char* kFile = "hone.lock";

void check_lock(std::string_view text) {
  const auto is_wanted = [](std::string_view file) { return file.size() % 2 == 0; };
  auto part = parse_lock(text, kFile, is_wanted);
  if (!part) require_a_line(part.error(), kFile, text);
  auto lock = parse_lock(text, kFile);
  if (!lock) {
    require_a_line(lock.error(), kFile, text);
    return;
  }

  const std::string written = format_lock(*lock);
  const auto again = parse_lock(written, kFile);
  require(again && std::ranges::is_permutation(*again, *lock), "it survives a write", written);

  std::erase_if(*lock, [&](const Entry& entry) { return !is_wanted(entry.file); });
  require(part == *lock, "a filtered read agrees with a full one");
}

void check_profiles(std::string_view text) {
  std::set<Hash> named;
  for (const std::string_view row : words(text, '\n')) {
    if (Line line(row); line.word() == "profile") named.insert(line.number<Hash>(16).value_or(0));
  }
  const Profiles profiles = parse_profiles(text, named);
  const std::string written = format_profiles(profiles);
  require(parse_profiles(written, named) == profiles, "profiles survive a write", written);
}

}  // namespace
}  // namespace hone::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  hone::fuzz::check_lock({bytes, size});
  hone::fuzz::check_profiles({bytes, size});
  return 0;
}
