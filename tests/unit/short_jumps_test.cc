#include "compile/machine/short_jumps.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ranges>

#include "support/random.h"

namespace hone::short_jumps {
namespace {

using testing::ElementsAre;

std::vector<Block> any_blocks(Random& random) {
  std::vector<Block> blocks(2 + random.below(120));
  const auto any_goal = [&] {
    return static_cast<int>(random.below(random.chance(0.5) ? 4 : blocks.size() + 2) %
                            (blocks.size() + 2)) -
           2;
  };
  for (Block& block : blocks) {
    block.bytes = static_cast<int>(random.below(30));
    if (random.chance(0.6)) block.jumps.push_back({static_cast<int>(random.below(4)), any_goal()});
    block.falls_through = &block != &blocks.back() && random.chance(0.7);
    if (!block.falls_through && random.chance(0.7)) block.jumps.push_back({kAlways, any_goal()});
  }
  return blocks;
}

// Each jump as it is once the routes have been applied.
std::vector<Jump> jumps_of(const std::vector<Block>& blocks, const Routes& routes) {
  std::vector<Jump> jumps;
  for (const Block& block : blocks) jumps.append_range(block.jumps);
  for (const Island& island : routes.islands) jumps.push_back({kAlways, island.goal});
  for (size_t at = 0; at < jumps.size(); ++at) {
    if (routes.jumps.at(at).is_split) jumps[at].condition = kAlways;
  }
  return jumps;
}

TEST(ShortJumps, ABranchGoesByWayOfANearJump) {
  const Routes routes = route({{0, {{3, 3}}, true}, {100, {{kAlways, 3}}}, {500}, {1}}, true);
  EXPECT_EQ(routes.jumps[0].via, 1);
  EXPECT_EQ(routes.jumps[1].via, Route::kDirect);
}

TEST(ShortJumps, ABranchGoesByWayOfAnotherOnlyOnTheSameCondition) {
  const auto via = [](int condition) {
    return route({{0, {{3, 3}}, true}, {9, {{condition, 3}}, true}, {500}, {1}}, false)
        .jumps[0]
        .via;
  };
  EXPECT_EQ(via(3), 1);
  EXPECT_EQ(via(4), Route::kDirect);
}

TEST(ShortJumps, AFarBlockComesNear) {
  EXPECT_THAT(arrange({{9, {{3, 2}}}, {500}, {9}}), ElementsAre(0, 2, 1));
}

TEST(ShortJumps, EveryRouteEndsAtItsGoal) {
  Random random(1);
  size_t detours = 0;
  size_t islands = 0;
  for (int round = 0; round < 300; ++round) {
    const std::vector<Block> blocks = any_blocks(random);
    const Routes routes = route(blocks, true);
    const std::vector<Jump> jumps = jumps_of(blocks, routes);
    islands += routes.islands.size();
    for (const Island& island : routes.islands) {
      EXPECT_FALSE(blocks[island.after].falls_through);
      EXPECT_GE(island.goal, 0);
    }
    for (size_t first = 0; first < jumps.size(); ++first) {
      size_t steps = 0;
      for (size_t at = routes.jumps[first].via; at != Route::kDirect; at = routes.jumps[at].via) {
        ASSERT_LT(++steps, jumps.size());
        EXPECT_EQ(jumps[at].goal, jumps[first].goal);
        EXPECT_THAT(jumps[at].condition, testing::AnyOf(kAlways, jumps[first].condition));
      }
      detours += steps;
    }
  }
  EXPECT_GT(detours, 1000);
  EXPECT_GT(islands, 100);
}

TEST(ShortJumps, AnOrderKeepsEveryBlockAndWhatItFallsInto) {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    const std::vector<Block> blocks = any_blocks(random);
    const std::vector<size_t> order = arrange(blocks);
    ASSERT_TRUE(std::ranges::is_permutation(order, std::views::iota(size_t{0}, blocks.size())));
    EXPECT_EQ(order[0], 0);
    for (size_t at = 0; at < order.size(); ++at)
      EXPECT_TRUE(!blocks[order[at]].falls_through || order.at(at + 1) == order[at] + 1);
  }
}

}  // namespace
}  // namespace hone::short_jumps
