// hone.profile: how often the workload took each branch, for the units that are tuned for speed.
// It only steers choices between equivalent code. docs/lock-file.md describes the format.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "support/files.h"
#include "support/hash.h"

namespace hone {

struct FunctionProfile {
  Hash shape = 0;                // Of the code that was counted. Other code ignores the counts.
  std::vector<uint64_t> counts;  // The first is that of calls to the function.

  bool operator==(const FunctionProfile&) const = default;
};

struct Profile {
  uint64_t hot = 0;  // Counts of this or more make up 99% of the workload.
  std::map<std::string, FunctionProfile> functions;  // Those that ran.

  bool operator==(const Profile&) const = default;
};

// A recipe names its profile by this hash of its contents.
Hash hash_profile(const Profile& profile);

using Profiles = std::map<Hash, Profile>;

fs::path profile_beside(const fs::path& lock);

std::string format_profiles(const Profiles& profiles);

// Those of the wanted profiles that are there and whole.
Profiles parse_profiles(std::string_view text, const std::set<Hash>& wanted);
Profiles read_profiles(const fs::path& lock, const std::set<Hash>& wanted);

}  // namespace hone
