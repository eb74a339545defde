#include "tune/bisect.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

namespace hone::test {
namespace {

// A recipe falls into parts: its start, its module settings, and each function.
using Part = std::pair<Hash, std::string>;
using Parts = std::set<Part>;

constexpr const char* kStart = "(start)";
constexpr const char* kModule = "(module)";

Recipes project(size_t units, size_t functions) {
  Recipes recipes;
  for (Hash unit = 0; unit < units; ++unit) {
    Recipe& recipe = recipes[unit];
    recipe.start = recipe.settings = {0};
    for (size_t function = 0; function < functions; ++function) {
      recipe.functions[formatted("f{}", function)].passes = {static_cast<uint16_t>(function)};
    }
  }
  return recipes;
}

Parts parts_of(const Recipes& recipes) {
  Parts parts;
  for (const auto& [unit, recipe] : recipes) {
    if (!recipe.start.empty()) parts.emplace(unit, kStart);
    if (!recipe.settings.empty()) parts.emplace(unit, kModule);
    for (const auto& function : recipe.functions) parts.emplace(unit, function.first);
  }
  return parts;
}

// A faulty start takes its whole unit with it.
Recipes without(Recipes recipes, const Parts& faults) {
  for (const auto& [unit, name] : faults) {
    if (name == kStart) recipes[unit] = {};
    if (name == kModule) recipes[unit].settings.clear();
    recipes[unit].functions.erase(name);
  }
  std::erase_if(recipes, [](const auto& unit) { return unit.second.empty(); });
  return recipes;
}

Passes fails_with_any(const Parts& faults) {
  return [faults](const Recipes& recipes) {
    return std::ranges::none_of(parts_of(recipes),
                                [&](const Part& part) { return faults.contains(part); });
  };
}

size_t between(size_t least, size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

Parts some_of(const Recipes& recipes, size_t draws) {
  const Parts all = parts_of(recipes);
  Parts some;
  while (draws-- > 0) some.insert(*rc::gen::elementOf(std::vector(all.begin(), all.end())));
  return some;
}

RC_GTEST_PROP(DropFaults, DropsExactlyThePartsAtFault, ()) {
  const Recipes recipes = project(between(1, 6), between(0, 8));
  const Parts faults = some_of(recipes, between(1, 6));
  const Recipes kept = without(drop_faults(recipes, fails_with_any(faults)).value(), {});
  const Recipes expected = without(recipes, faults);
  RC_ASSERT(parts_of(kept) == parts_of(expected));
  RC_ASSERT(kept == expected);
}

RC_GTEST_PROP(DropFaults, DropsOneOfThePartsThatFailOnlyTogether, ()) {
  const Recipes recipes = project(between(1, 6), between(0, 8));
  const Parts together = some_of(recipes, between(2, 3));
  const auto passes = [&](const Recipes& tried) {
    return !std::ranges::includes(parts_of(tried), together);
  };
  const Recipes kept = without(drop_faults(recipes, passes).value(), {});
  RC_ASSERT(std::ranges::any_of(
      together, [&](const Part& part) { return kept == without(recipes, {part}); }));
}

TEST(DropFaults, FindsOneFunctionInAThousandWithFewChecks) {
  const Passes passes = fails_with_any({{5, "f17"}});
  int checks = 0;
  const auto kept = drop_faults(project(32, 32), [&](const Recipes& recipes) {
    ++checks;
    return passes(recipes);
  });
  EXPECT_TRUE(kept);
  EXPECT_LE(checks, 25);
}

TEST(DropFaults, StopsAtAnError) {
  int checks = 0;
  const auto kept = drop_faults(project(8, 8), [&](const Recipes& /*recipes*/) -> Result<bool> {
    if (++checks == 3) return failure("no more");
    return false;
  });
  ASSERT_FALSE(kept);
  EXPECT_EQ(kept.error().message, "no more");
  EXPECT_EQ(checks, 3);
}

}  // namespace
}  // namespace hone::test
