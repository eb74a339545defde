#include "train/strategies.h"

#include <algorithm>
#include <ranges>

#include "search/search.h"

namespace hone::train {
namespace {

constexpr size_t kPopulation = 90;
constexpr size_t kSurvivors = 2 * kPopulation / 3;
constexpr size_t kFlips = 2;
constexpr size_t kBatch = 16;
constexpr size_t kShuffles = 12;
constexpr double kCostOfStart = 1e6;

void breed(const Arena& arena, Random& random, bool is_layered) {
  const size_t bits = genome_bits(arena.start.size(), is_layered);
  std::vector<Genome> young = {Genome(bits, false), Genome(bits, true)};
  while (young.size() < kPopulation)
    std::ranges::generate(young.emplace_back(bits), [&] { return random.chance(0.5); });
  std::vector<std::pair<double, Genome>> population;
  for (;;) {
    std::vector<Order> orders;
    orders.reserve(young.size());
    for (const Genome& genome : young) orders.push_back(permuted(arena.start, genome, is_layered));
    const std::vector<Score> scores = arena.judge(orders);
    if (scores.size() < young.size()) return;
    for (size_t at = 0; at < young.size(); ++at)
      population.emplace_back(scores[at].fitness, std::move(young[at]));
    arena.note(std::views::keys(population) | std::ranges::to<std::vector>());
    std::ranges::stable_sort(population, std::greater(),
                             [](const auto& member) { return member.first; });
    population.resize(kSurvivors);
    young.resize(kPopulation - kSurvivors);
    for (Genome& child : young) {
      child = random.pick(population).second;
      const Genome& other = random.pick(population).second;
      for (size_t at = random.below(bits); at < bits; ++at) child[at] = other[at];
      for (size_t flip = 0; flip < kFlips; ++flip) child[random.below(bits)].flip();
    }
  }
}

// A step moves its rule to the front. The one setting turns the start round.
Order order_of(Order order, const search::Genome& genome) {
  if (!genome.settings.empty()) std::ranges::reverse(order);
  for (const search::Gene rule : genome.sequence) {
    const auto place = std::ranges::find(order, rule);
    std::rotate(order.begin(), place, place + 1);
  }
  return order;
}

search::Outcome outcome_of(const search::Genome& genome, const Score& score) {
  if (score.fitness == 0) return {genome, search::kFailed, genome.sequence};
  search::Outcome outcome = {genome, static_cast<search::Cost>(kCostOfStart / score.fitness), {}};
  for (const search::Gene rule : genome.sequence) {
    std::erase(outcome.effective, rule);
    if (score.used[rule]) outcome.effective.push_back(rule);
  }
  return outcome;
}

// The steps are the rules that some orders use and others do not.
search::Space space_of(std::span<const Score> scores) {
  const size_t count = scores[0].used.size();
  search::Space space = {.step_priors = std::vector<double>(count),
                         .setting_priors = {0.01},
                         .setting_groups = {0},
                         .tidying_steps = {},
                         .seeds = {{}},
                         .max_length = count};
  for (size_t rule = 0; rule < count; ++rule) {
    const size_t users =
        std::ranges::count_if(scores, [&](const Score& score) { return score.used[rule]; });
    if (users == 0 || users == scores.size()) continue;
    space.step_priors[rule] = 1;
    space.tidying_steps.push_back(rule);
  }
  return space;
}

}  // namespace

void breed_plain(const Arena& arena, Random random) { breed(arena, random, false); }
void breed_layered(const Arena& arena, Random random) { breed(arena, random, true); }

void search_locally(const Arena& arena, Random random) {
  std::vector<Order> orders(kShuffles, arena.start);
  for (Order& order : std::span(orders).subspan(1)) {
    for (size_t at = order.size(); at > 1; --at) std::swap(order[at - 1], order[random.below(at)]);
  }
  std::vector<Score> scores = arena.judge(orders);
  if (scores.size() < orders.size()) return;
  const search::Space space = space_of(scores);
  if (space.tidying_steps.empty()) return;
  const auto strategy = search::make_local_search(space, outcome_of({}, scores[0]));
  for (search::Experience past;;) {
    arena.note(scores | std::views::transform(&Score::fitness) | std::ranges::to<std::vector>());
    const std::vector<search::Genome> genomes = strategy->propose(kBatch, random, past);
    orders.clear();
    for (const search::Genome& genome : genomes) orders.push_back(order_of(arena.start, genome));
    scores = arena.judge(orders);
    if (scores.size() < genomes.size()) return;
    std::vector<search::Outcome> outcomes;
    outcomes.reserve(genomes.size());
    for (size_t at = 0; at < genomes.size(); ++at)
      outcomes.push_back(outcome_of(genomes[at], scores[at]));
    strategy->learn(outcomes, past);
  }
}

}  // namespace hone::train
