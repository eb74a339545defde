#include "search/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

namespace hone::search {

// NOLINTNEXTLINE(misc-use-anonymous-namespace): GoogleTest looks for it beside the type.
static void PrintTo(const NamedStrategy& strategy, std::ostream* stream) {
  *stream << strategy.name;
}

namespace {

using CostOf = std::function<Cost(const Genome&)>;

constexpr Gene kSteps = 12;
constexpr Gene kSettings = 9;
constexpr Gene kBarredStep = kSteps - 1;
constexpr Gene kBarredSetting = kSettings - 1;

Space small_space() {
  Space space;
  space.step_priors.assign(kSteps, 0.1);
  space.setting_priors.assign(kSettings, 0.1);
  space.step_priors[kBarredStep] = space.setting_priors[kBarredSetting] = 0;
  space.setting_groups = {0, 0, 0, 1, 1, 2, 3, 4, 5};
  space.tidying_steps = {0};
  space.seeds = {{1, 2}};
  space.max_length = 20;
  return space;
}

// Every odd step and every setting pays, so a search presses against each limit.
Cost greedy_cost(const Genome& genome) {
  const auto odd = std::ranges::count_if(genome.sequence, [](Gene step) { return step % 2 == 1; });
  return 1000 - (10 * odd) - (5 * genome.settings.size());
}

Cost edit_distance(const Sequence& from, const Sequence& to) {
  std::vector<Cost> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const Gene step : from) {
    Cost diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const Cost distance = step == to[at - 1] ? diagonal : 1 + std::min(row[at], row[at - 1]);
      diagonal = std::exchange(row[at], distance);
    }
  }
  return row.back();
}

struct Trace {
  std::vector<Genome> proposals;
  Outcome best;
};

struct Experiment {
  MakeStrategy* make;
  CostOf cost = greedy_cost;
  Genome start = {};
  size_t trials = 1600;
  size_t batch = 8;

  Trace run(uint64_t seed) const {
    const auto price = [&](const Genome& genome) {
      return Outcome{.genome = genome, .cost = cost(genome), .effective = genome.sequence};
    };
    const Space space = small_space();
    Trace trace{.proposals = {}, .best = price(start)};
    const auto strategy = make(space, trace.best);
    Random random(seed);
    Experience past;
    for (size_t tried = 0; tried < trials; tried += batch) {
      std::vector<Outcome> outcomes;
      for (const Genome& genome : strategy->propose(batch, random, past)) {
        trace.proposals.push_back(genome);
        outcomes.push_back(price(genome));
        if (outcomes.back().cost < trace.best.cost) trace.best = outcomes.back();
      }
      strategy->learn(outcomes, past);
    }
    return trace;
  }
};

class EveryStrategy : public testing::TestWithParam<NamedStrategy> {
 protected:
  Experiment experiment{.make = GetParam().make};
};

INSTANTIATE_TEST_SUITE_P(Search, EveryStrategy, testing::ValuesIn(kStrategies),
                         testing::PrintToStringParamName());

TEST_P(EveryStrategy, IsDeterminedByTheSeed) {
  EXPECT_TRUE(experiment.run(1).proposals == experiment.run(1).proposals);
  EXPECT_FALSE(experiment.run(1).proposals == experiment.run(2).proposals);
}

TEST_P(EveryStrategy, Improves) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    EXPECT_LE(experiment.run(seed).best.cost, greedy_cost({}) - 100) << "seed " << seed;
  }
}

TEST_P(EveryStrategy, FillsBatchesOfAnySize) {
  experiment.trials = 300;
  for (const size_t batch : {1, 3, 100}) {
    experiment.batch = batch;
    EXPECT_EQ(experiment.run(1).proposals.size(), experiment.trials) << "batches of " << batch;
  }
}

TEST_P(EveryStrategy, KeepsSettingsSortedAndTheirGroupsExclusive) {
  const Space space = small_space();
  for (const Genome& genome : experiment.run(1).proposals) {
    std::set<unsigned> groups;
    for (const Gene setting : genome.settings) groups.insert(space.setting_groups.at(setting));
    ASSERT_EQ(groups.size(), genome.settings.size());
    ASSERT_TRUE(std::ranges::is_sorted(genome.settings));
  }
}

TEST_P(EveryStrategy, KeepsToTheMaximumLength) {
  const size_t limit = small_space().max_length;
  for (const Genome& genome : experiment.run(1).proposals) ASSERT_LE(genome.sequence.size(), limit);
}

TEST_P(EveryStrategy, NeverTriesAGeneWhosePriorIsZero) {
  for (const Genome& genome : experiment.run(1).proposals) {
    for (const Gene step : genome.sequence) ASSERT_LT(step, kBarredStep);
    for (const Gene setting : genome.settings) ASSERT_LT(setting, kBarredSetting);
  }
}

TEST_P(EveryStrategy, GoesOnWhenEveryTrialFails) {
  experiment.cost = [](const Genome& /*genome*/) { return kFailed; };
  EXPECT_EQ(experiment.run(1).proposals.size(), experiment.trials);
}

TEST(Search, LocalAndGeneticBeatChance) {
  const Cost chance = Experiment{.make = make_random_search}.run(1).best.cost;
  for (const auto make : {make_local_search, make_genetic_algorithm}) {
    EXPECT_LT(Experiment{.make = make}.run(1).best.cost, chance);
  }
}

TEST(LocalSearch, FindsASequenceThatNeedsInsertionsAndDeletions) {
  const Genome goal{.sequence = {3, 1, 4, 1, 5, 9}, .settings = {}};
  const Experiment experiment{.make = make_local_search,
                              .cost =
                                  [&](const Genome& genome) {
                                    return 100 +
                                           (10 * edit_distance(genome.sequence, goal.sequence)) +
                                           genome.settings.size();
                                  },
                              .start = {.sequence = {7, 3, 4, 8, 8, 5, 2}, .settings = {4}},
                              .trials = 6000};
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Genome found = experiment.run(seed).best.genome;
    EXPECT_EQ(found.sequence, goal.sequence) << "seed " << seed;
    EXPECT_EQ(found.settings, goal.settings) << "seed " << seed;
  }
}

TEST(Space, ToggleReplacesASettingOfTheSameGroup) {
  const Space space = small_space();
  Genome genome;
  for (const Gene setting : {5, 0, 3, 2, 5}) space.toggle(genome, setting);
  EXPECT_EQ(genome.settings, (std::vector<Gene>{2, 3}));
}

TEST(Experience, FavoursWhatHasPaid) {
  Experience past;
  past.note_step(1, {.tries = 1, .reward = 3});
  past.note_step(2, {.tries = 1, .reward = 0});
  past.note_step(kBarredStep, {.tries = 1, .reward = 3});
  const auto weights = past.step_weights(small_space());
  EXPECT_GT(weights[1], weights[2]);
  EXPECT_GT(weights[2], 0);
  EXPECT_EQ(weights[kBarredStep], 0);
}

TEST(Experience, AbsorbsOnlyWhatIsNew) {
  Experience shared;
  shared.note_step(0, {.tries = 1, .reward = 1});
  shared.note_winner({});
  const Experience origin = shared;
  Experience copy = shared;
  copy.note_step(0, {.tries = 1, .reward = 2});
  copy.note_winner({.sequence = {1}, .settings = {}});
  shared.absorb(copy, origin);
  EXPECT_EQ(shared.steps()[0].tries, 2);
  EXPECT_EQ(shared.steps()[0].reward, 3);
  EXPECT_EQ(shared.winners().size(), 2);
}

}  // namespace
}  // namespace hone::search
