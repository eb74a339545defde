#include "recipe/profile.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "helpers.h"
#include "locks.h"
#include "mutate.h"

namespace hone::test {
namespace {

Profile sample_profile(uint64_t calls) {
  return {.hot = 100,
          .functions = {{"main", {.shape = 0xabc, .counts = {calls, 0, UINT64_MAX}}},
                        {"a \"b\"\n# end", {.shape = 0, .counts = {7}}}}};
}

Profiles by_hash(const std::vector<Profile>& all) {
  Profiles profiles;
  for (const Profile& profile : all) profiles[hash_profile(profile)] = profile;
  return profiles;
}

Profiles parse_all(std::string_view text, const Profiles& expected) {
  std::set<Hash> wanted;
  for (const auto& [hash, profile] : expected) wanted.insert(hash);
  return parse_profiles(text, wanted);
}

Profiles two_profiles() { return by_hash({sample_profile(1), sample_profile(2)}); }

RC_GTEST_PROP(ProfileText, RoundTrips, ()) {
  std::vector<Profile> all(*rc::gen::inRange<size_t>(0, 4));
  for (Profile& profile : all) {
    profile.hot = *rc::gen::arbitrary<uint64_t>();
    for (int left = *rc::gen::inRange(0, 4); left > 0; --left) {
      profile.functions[*any_name()] = {.shape = *rc::gen::arbitrary<Hash>(),
                                        .counts = *rc::gen::arbitrary<std::vector<uint64_t>>()};
    }
  }
  const Profiles profiles = by_hash(all);
  RC_ASSERT(parse_all(format_profiles(profiles), profiles) == profiles);
}

TEST(ProfileText, GivesOnlyWhatIsWanted) {
  const Profiles one = by_hash({sample_profile(2)});
  EXPECT_EQ(parse_all(format_profiles(two_profiles()), one), one);
  EXPECT_TRUE(parse_profiles(format_profiles(two_profiles()), {1}).empty());
}

TEST(ProfileText, AcceptsCrlfAndAByteOrderMark) {
  std::string text = "\xEF\xBB\xBF";
  for (const char byte : format_profiles(two_profiles())) {
    if (byte == '\n') text += '\r';
    text += byte;
  }
  EXPECT_EQ(parse_all(text, two_profiles()), two_profiles());
}

TEST(ProfileText, RefusesEveryCut) {
  const Profiles one = by_hash({sample_profile(1)});
  const std::string text = format_profiles(one);
  for (size_t size = 0; size + 1 < text.size(); ++size) {
    EXPECT_TRUE(parse_all(text.substr(0, size), one).empty()) << text.substr(0, size);
  }
}

TEST(ProfileText, DamageToOneLeavesTheOther) {
  const std::string sound = format_profiles(two_profiles());
  const Profiles last = {*two_profiles().rbegin()};
  for (const std::string_view part : {"hot 100", "main", "abc", " 7\n", "\nend"}) {
    std::string text = sound;
    text[text.find(part) + 1] = '9';
    EXPECT_EQ(parse_all(text, two_profiles()), last) << text;
  }
}

TEST(ProfileFuzz, WhatIsReadIsWhatWasWritten) {
  const Profiles profiles = two_profiles();
  const std::string sound = format_profiles(profiles);
  std::set<size_t> sizes;
  for (uint64_t seed = 0; seed < 10'000; ++seed) {
    const std::string text = mutated(sound, seed);
    const Profiles read = parse_all(text, profiles);
    sizes.insert(read.size());
    for (const auto& [hash, profile] : read) ASSERT_EQ(profile, profiles.at(hash)) << text;
  }
  EXPECT_EQ(sizes, (std::set<size_t>{0, 1, 2}));
}

TEST(ProfileFile, LiesBesideItsLockFile) {
  EXPECT_EQ(profile_beside("a/hone.lock"), "a/hone.profile");
  EXPECT_EQ(profile_beside("a/recipes"), "a/recipes.profile");
  EXPECT_NE(profile_beside("x.profile"), "x.profile");
}

TEST(ProfileFile, MayBeMissing) {
  const Scratch scratch;
  const fs::path lock = scratch.folder() / "hone.lock";
  const std::set<Hash> wanted = {hash_profile(sample_profile(1))};
  EXPECT_TRUE(read_profiles(lock, wanted).empty());
  scratch.write("hone.profile", format_profiles(two_profiles()));
  EXPECT_EQ(read_profiles(lock, wanted), by_hash({sample_profile(1)}));
}

}  // namespace
}  // namespace hone::test
