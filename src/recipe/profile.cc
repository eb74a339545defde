#include "recipe/profile.h"

#include <optional>

#include "recipe/line.h"
#include "support/format.h"
#include "support/text.h"

namespace hone {
namespace {

std::string format_body(const Profile& profile) {
  std::string text = formatted("  hot {}\n", profile.hot);
  for (const auto& [name, function] : profile.functions) {
    text += formatted("  function {} {:016x} {}\n", quote(name), function.shape,
                      join(function.counts, " "));
  }
  return text;
}

Result<> read_field(const std::string& key, Line& line, Profile& profile) {
  if (key == "hot") profile.hot = HONE_TRY(line.number<uint64_t>());
  if (key != "function") return {};
  FunctionProfile& function = profile.functions[HONE_TRY(line.quoted())];
  function.shape = HONE_TRY(line.number<Hash>(16));
  function.counts.clear();
  while (!line.done()) function.counts.push_back(HONE_TRY(line.number<uint64_t>()));
  return {};
}

}  // namespace

Hash hash_profile(const Profile& profile) { return hash_text(format_body(profile)); }

fs::path profile_beside(const fs::path& lock) {
  return lock.extension() == ".lock" ? fs::path(lock).replace_extension(".profile")
                                     : fs::path(lock) += ".profile";
}

std::string format_profiles(const Profiles& profiles) {
  std::string text = "hone-profile 1\n";
  for (const auto& [hash, profile] : profiles) {
    text += formatted("\nprofile {:016x}\n{}end\n", hash, format_body(profile));
  }
  return text;
}

// The hash finds all damage, so a line that cannot be read needs no handling of its own.
Profiles parse_profiles(std::string_view text, const std::set<Hash>& wanted) {
  Profiles profiles;
  std::optional<Profile> open;
  for (const std::string_view row : words(text, '\n')) {
    Line line(row);
    const std::string key = line.word();
    if (key == "profile") {
      open.reset();
      if (wanted.contains(line.number<Hash>(16).value_or(0))) open.emplace();
    } else if (open && key == "end") {
      if (const Hash hash = hash_profile(*open); wanted.contains(hash)) profiles[hash] = *open;
      open.reset();
    } else if (open) {
      std::ignore = read_field(key, line, *open);
    }
  }
  return profiles;
}

Profiles read_profiles(const fs::path& lock, const std::set<Hash>& wanted) {
  if (wanted.empty()) return {};
  return parse_profiles(read_file(profile_beside(lock)).value_or(""), wanted);
}

}  // namespace hone
