#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <set>

#include "search/search.h"

namespace hone::search {
namespace {

constexpr Gene kGuidedSettings = 30;

bool has(const Genome& genome, Gene setting) {
  return std::ranges::binary_search(genome.settings, setting);
}

// Each three settings are a group and a family. The last setting and the last step are barred.
Space toy_space() {
  Space space;
  space.step_priors = {0.5, 0.5, 0};
  for (Gene setting = 0; setting < kGuidedSettings; ++setting) {
    space.setting_priors.push_back(setting + 1 < kGuidedSettings ? 1 : 0);
    space.setting_groups.push_back(setting - (setting % 3));
  }
  space.setting_families = space.setting_groups;
  space.max_length = 4;
  return space;
}

class Guided : public testing::Test {
 protected:
  // Returns the cheapest.
  Genome run(size_t trials, size_t batch, uint64_t seed = 1) {
    const auto price = [&](const Genome& genome) {
      return Outcome{.genome = genome, .cost = cost(genome), .effective = genome.sequence};
    };
    Outcome best = price(start);
    const auto strategy = make_guided_search(space, best);
    Random random(seed);
    Experience past;
    proposals.clear();
    for (size_t tried = 0; tried < trials; tried += batch) {
      std::vector<Outcome> outcomes;
      for (const Genome& genome : strategy->propose(batch, random, past)) {
        proposals.push_back(genome);
        outcomes.push_back(price(genome));
        if (outcomes.back().cost < best.cost) best = outcomes.back();
      }
      strategy->learn(outcomes, past);
    }
    return best.genome;
  }

  Space space = toy_space();
  Genome start;
  std::function<Cost(const Genome&)> cost = [](const Genome& /*genome*/) { return 1000; };
  std::vector<Genome> proposals;
};

TEST_F(Guided, IsDeterminedByTheSeed) {
  run(60, 6);
  const auto first = proposals;
  run(60, 6);
  EXPECT_TRUE(proposals == first);
  run(60, 6, 2);
  EXPECT_FALSE(proposals == first);
}

TEST_F(Guided, TriesTheMostPromisingFirst) {
  space.setting_priors[7] = 20;
  space.setting_priors[16] = 5;
  run(2, 2);
  EXPECT_EQ(proposals[0].settings, std::vector<Gene>{7});
  EXPECT_EQ(proposals[1].settings, std::vector<Gene>{16});
}

TEST_F(Guided, TriesEachGeneOnceBeforeAnyTwice) {
  const size_t genes = (kGuidedSettings - 1) + 2;
  for (const size_t batch : {size_t{1}, genes}) {
    run(genes, batch);
    std::set<Hash> distinct;
    for (const Genome& genome : proposals) distinct.insert(genome.hash());
    EXPECT_EQ(distinct.size(), genes) << "batches of " << batch;
  }
}

TEST_F(Guided, FollowsAFamilyThatPaysAndLeavesOneThatFails) {
  space.setting_priors[3] = space.setting_priors[6] = 2;
  cost = [](const Genome& genome) -> Cost {
    if (has(genome, 3)) return kFailed;
    return has(genome, 6) ? 500 : 1000;
  };
  run(10, 2);
  EXPECT_TRUE(has(proposals[2], 7) || has(proposals[2], 8));
  for (const Genome& genome : proposals) EXPECT_FALSE(has(genome, 4) || has(genome, 5));
}

TEST_F(Guided, AddsUpGainsThatItFindsInOneBatch) {
  const std::vector<Gene> good = {1, 10, 20};
  for (const Gene setting : good) space.setting_priors[setting] = 5;
  cost = [&](const Genome& genome) {
    return 1000 - (100 * std::ranges::count_if(good, [&](Gene one) { return has(genome, one); }));
  };
  run(12, 6);
  EXPECT_EQ(proposals[6].settings, good);
}

TEST_F(Guided, FindsATeamWhoseMembersLoseAlone) {
  space.teams = {{{2, 13}, 3}};
  cost = [](const Genome& genome) {
    return has(genome, 2) && has(genome, 13) ? 500 : 1000 + genome.settings.size();
  };
  EXPECT_EQ(run(3, 1).settings, (std::vector<Gene>{2, 13}));
}

TEST_F(Guided, FindsTheBestOfAToyCostAndDropsAHarmfulStart) {
  start.settings = {24};
  cost = [](const Genome& genome) {
    Cost total = 1000 + (5 * genome.settings.size()) + genome.sequence.size();
    total -= (has(genome, 4) ? 200 : 0) + (has(genome, 5) ? 100 : 0) + (has(genome, 18) ? 50 : 0);
    return total + (has(genome, 24) ? 30 : 0);
  };
  for (uint64_t seed = 0; seed < 10; ++seed) {
    EXPECT_EQ(run(120, 6, seed).settings, (std::vector<Gene>{4, 18})) << "seed " << seed;
  }
}

TEST_F(Guided, KeepsWithinTheSpace) {
  space.teams = {{{0, 4}, 1}};
  cost = [](const Genome& genome) {
    return 1000 - (10 * genome.sequence.size()) - (5 * genome.settings.size());
  };
  run(600, 6);
  for (const Genome& genome : proposals) {
    std::set<unsigned> groups;
    for (const Gene setting : genome.settings) groups.insert(space.setting_groups.at(setting));
    ASSERT_EQ(groups.size(), genome.settings.size());
    ASSERT_TRUE(std::ranges::is_sorted(genome.settings));
    ASSERT_LE(genome.sequence.size(), space.max_length);
    ASSERT_FALSE(has(genome, kGuidedSettings - 1));
    ASSERT_EQ(std::ranges::count(genome.sequence, 2), 0);
  }
}

TEST_F(Guided, GoesOnWhenEveryTrialFails) {
  cost = [](const Genome& genome) { return genome == Genome{} ? 1000 : kFailed; };
  EXPECT_TRUE(run(600, 6) == Genome{});
  EXPECT_EQ(proposals.size(), 600);
}

}  // namespace
}  // namespace hone::search
