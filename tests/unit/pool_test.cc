#include "recipe/pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

namespace hone::pool {
namespace {

using namespace targets;

// The parser splits at blanks and folds case, so any other name could be written but not read.
template <class Item>
void expect_readable_names(std::span<const Item> items) {
  EXPECT_FALSE(items.empty());
  std::set<std::string_view> seen;
  for (const Item& item : items) {
    EXPECT_THAT(std::string(item.name), testing::MatchesRegex("[a-z0-9][^A-Z[:space:]\"#]*"));
    EXPECT_TRUE(seen.insert(item.name).second) << item.name << " appears twice";
  }
}

TEST(Pool, NamesAreUniqueAndLowerCase) {
  expect_readable_names(passes());
  expect_readable_names(function_settings());
  expect_readable_names(module_settings());
  expect_readable_names(starts());
  expect_readable_names(loop_settings());
  expect_readable_names(passes_for_speed());
  expect_readable_names(function_settings_for_speed());
}

TEST(Pool, EverySettingHasATarget) {
  for (const auto settings : {function_settings(), module_settings(), loop_settings()}) {
    for (const Setting& setting : settings) EXPECT_NE(setting.targets & kAny, 0) << setting.name;
  }
}

// These are built from names on first use, which ends the process if a name has left the pool.
TEST(Pool, ReadyMadeSequencesNameOnlyWhatItHolds) {
  const auto is_pass = testing::Lt(passes().size());
  EXPECT_THAT(cleanup_after_inlining(), testing::Each(is_pass));
  EXPECT_THAT(tidying_passes(), testing::Each(is_pass));
  EXPECT_THAT(seed_sequences(), testing::Each(testing::Each(is_pass)));
  EXPECT_THAT(seed_starts(), testing::Each(testing::Each(testing::Lt(starts().size()))));
}

// The search passes over a name that it does not find, so nothing else would show a misspelling.
TEST(Pool, EveryHopeNamesWhatItHolds) {
  for (const Hope& hope : passes_for_speed()) {
    EXPECT_TRUE(find(passes(), hope.name)) << hope.name;
    EXPECT_GT(hope.prior, 0) << hope.name;
  }
  for (const Hope& hope : function_settings_for_speed()) {
    const auto index = find(function_settings(), hope.name);
    EXPECT_TRUE(index && (function_settings()[*index].targets & kTimed) != 0) << hope.name;
    EXPECT_GT(hope.prior, 0) << hope.name;
  }
  EXPECT_THAT(module_settings_for_speed(),
              testing::Each(testing::Each(testing::Lt(module_settings().size()))));
}

TEST(Pool, EveryTeamHasLoopSettingsOfDifferentGroups) {
  for (const Hope& team : loop_teams()) {
    std::set<std::string_view> groups;
    for (const std::string_view name : words(team.name)) {
      const auto index = find(loop_settings(), name);
      EXPECT_TRUE(index && groups.insert(loop_settings()[*index].group()).second) << name;
    }
    EXPECT_GT(groups.size(), 1) << team.name;
  }
}

TEST(Pool, KnowsTheTestedTargetsByTheirTriples) {
  EXPECT_EQ(kind_of("x86_64-pc-linux-gnu"), kX86);
  EXPECT_EQ(kind_of("aarch64-unknown-linux-gnu"), kAArch64);
  EXPECT_EQ(kind_of("thumbv7m-unknown-none-eabi"), kArm);
  EXPECT_EQ(kind_of("riscv32-unknown-unknown-elf"), kRiscV);
  EXPECT_EQ(kind_of("wasm32-unknown-wasip1"), kWasm);
  EXPECT_EQ(kind_of("mips-unknown-linux-gnu"), kOther);
  EXPECT_EQ(kind_of(""), kOther);
}

}  // namespace
}  // namespace hone::pool
