// The searches that local search is compared with. All keep sequences of one fixed length.
#include <algorithm>

#include "search/search.h"

namespace hone::search {
namespace {

constexpr size_t kLength = 15;

// The start, filled up with random steps or cut to the fixed length.
Genome fitted(Genome genome, const Space& space, Random& random) {
  while (genome.sequence.size() < kLength) genome.sequence.push_back(space.any_step(random));
  genome.sequence.resize(kLength);
  return genome;
}

Genome neighbour(Genome genome, const Space& space, Random& random) {
  if (random.chance(0.4)) {
    space.toggle(genome, space.any_setting(random));
  } else {
    genome.sequence[random.below(kLength)] = space.any_step(random);
  }
  return genome;
}

class RandomSearch : public Strategy {
 public:
  explicit RandomSearch(const Space& space) : space_(space) {}

  std::vector<Genome> propose(size_t count, Random& random, const Experience& /*past*/) override {
    std::vector<Genome> genomes(count);
    for (Genome& genome : genomes) genome = space_.any_genome(kLength, random);
    return genomes;
  }

  void learn(std::span<const Outcome> /*outcomes*/, Experience& /*past*/) override {}

 private:
  const Space& space_;
};

// Impatient: it starts again elsewhere once a tenth of the neighbours has brought no gain.
class HillClimber : public Strategy {
 public:
  HillClimber(const Space& space, const Outcome& start)
      : space_(space), current_(start.genome), patience_(kLength * space.step_priors.size() / 10) {}

  std::vector<Genome> propose(size_t count, Random& random, const Experience& /*past*/) override {
    if (stalled_ > patience_) {
      current_ = space_.any_genome(kLength, random);
      cost_ = kFailed;
      stalled_ = 0;
    }
    current_ = fitted(current_, space_, random);
    std::vector<Genome> genomes(count);
    for (Genome& genome : genomes) genome = neighbour(current_, space_, random);
    return genomes;
  }

  void learn(std::span<const Outcome> outcomes, Experience& /*past*/) override {
    stalled_ += outcomes.size();
    const Outcome& best = *std::ranges::min_element(outcomes, {}, &Outcome::cost);
    if (best.cost >= cost_) return;
    current_ = best.genome;
    cost_ = best.cost;
    stalled_ = 0;
  }

 private:
  const Space& space_;
  Genome current_;
  Cost cost_ = kFailed;
  size_t stalled_ = 0;
  size_t patience_;
};

// The best tenth survives. The rest are children of fit parents, by one-point crossover and
// mutation; a child that the generation already has mutates again.
class GeneticAlgorithm : public Strategy {
 public:
  GeneticAlgorithm(const Space& space, const Outcome& start)
      : space_(space), start_(start.genome) {}

  std::vector<Genome> propose(size_t count, Random& random, const Experience& /*past*/) override {
    std::vector<Genome> genomes;
    while (genomes.size() < count) {
      if (!parents_.empty()) {
        genomes.push_back(child(random));
      } else if (next_.empty() && genomes.empty()) {
        genomes.push_back(fitted(start_, space_, random));
      } else {
        genomes.push_back(space_.any_genome(kLength, random));
      }
    }
    return genomes;
  }

  void learn(std::span<const Outcome> outcomes, Experience& /*past*/) override {
    next_.insert(next_.end(), outcomes.begin(), outcomes.end());
    if (next_.size() < kPopulation) return;
    std::ranges::stable_sort(next_, {}, &Outcome::cost);
    parents_ = next_;
    next_.resize(kPopulation / 10);
  }

 private:
  static constexpr size_t kPopulation = 50;

  const Genome& parent(Random& random) const {
    const size_t first = random.below(parents_.size());
    return parents_[std::min(first, random.below(parents_.size()))].genome;
  }

  Genome child(Random& random) const {
    Genome genome = parent(random);
    const Genome& other = parent(random);
    const auto cut = static_cast<ptrdiff_t>(random.below(kLength));
    std::copy(other.sequence.begin() + cut, other.sequence.end(), genome.sequence.begin() + cut);
    if (random.chance(0.5)) genome.settings = other.settings;
    const auto known = [&](const Outcome& outcome) { return outcome.genome == genome; };
    while (random.chance(0.3) || std::ranges::any_of(parents_, known) ||
           std::ranges::any_of(next_, known)) {
      genome = neighbour(genome, space_, random);
    }
    return genome;
  }

  const Space& space_;
  Genome start_;
  std::vector<Outcome> parents_;  // The fittest is first.
  std::vector<Outcome> next_;
};

}  // namespace

std::unique_ptr<Strategy> make_random_search(const Space& space, const Outcome& /*start*/) {
  return std::make_unique<RandomSearch>(space);
}

std::unique_ptr<Strategy> make_hill_climber(const Space& space, const Outcome& start) {
  return std::make_unique<HillClimber>(space, start);
}

std::unique_ptr<Strategy> make_genetic_algorithm(const Space& space, const Outcome& start) {
  return std::make_unique<GeneticAlgorithm>(space, start);
}

}  // namespace hone::search
