// Local search for when trials are few. It tries one gene at a time, the most promising first, and
// what one gene shows is taken to hold for its family.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "search/search.h"

namespace hone::search {
namespace {

// Less than this is not worth a trial while a pair of changes may be.
constexpr double kLeastPromise = 0.02;

// Steps are numbered after the settings, and teams after the steps.
using GuidedMove = std::vector<size_t>;

// What a result does to the promise of a family.
double lesson(Cost cost, Cost current) {
  const double ratio = static_cast<double>(cost) / static_cast<double>(current);
  if (cost == kFailed) return 0.01;
  if (cost == current) return 0.3;
  if (ratio < 1) return ratio < 0.9 ? 5 : 2;
  return ratio > 1.1 ? 0.3 : 0.6;
}

class GuidedSearch : public Strategy {
 public:
  GuidedSearch(const Space& space, const Outcome& start)
      : space_(space),
        current_(start.genome),
        cost_(start.cost),
        tried_at_(space.setting_priors.size() + space.step_priors.size() + space.teams.size()) {
    for (const Gene setting : current_.settings) tried_at_[setting] = cost_;
  }

  std::vector<Genome> propose(size_t count, Random& random, const Experience& /*past*/) override {
    std::vector<double> promises(tried_at_.size());
    for (size_t gene = 0; gene < promises.size(); ++gene) {
      promises[gene] = promise(gene) * (1 + (0.2 * random.fraction()));
    }
    for (const GuidedMove& move : proposed_) hold_back(move, promises);
    std::vector<Genome> genomes;
    while (genomes.size() < count) {
      proposed_.push_back(next_move(promises, random));
      hold_back(proposed_.back(), promises);
      genomes.push_back(applied(proposed_.back()));
    }
    return genomes;
  }

  void learn(std::span<const Outcome> outcomes, Experience& /*past*/) override {
    const std::vector<GuidedMove> moves = std::exchange(proposed_, {});
    std::multimap<Cost, size_t> gains;
    for (size_t index = 0; index < outcomes.size(); ++index) {
      if (outcomes[index].cost < cost_) gains.emplace(outcomes[index].cost, index);
      if (moves[index].size() != 1) continue;
      const size_t gene = moves[index][0];
      tried_at_[gene] = cost_;
      const auto factor = factors_.try_emplace(family(gene), 1).first;
      factor->second = std::min(8.0, factor->second * lesson(outcomes[index].cost, cost_));
    }
    if (gains.empty()) return;
    const GuidedMove& winner = moves[gains.begin()->second];
    current_ = outcomes[gains.begin()->second].genome;
    cost_ = gains.begin()->first;
    // Gains often add up, so the others are tried on top of the winner.
    std::set<size_t> groups;
    for (const size_t gene : winner) {
      tried_at_[gene] = cost_;
      groups.insert(group(gene));
    }
    queued_.clear();
    GuidedMove together;
    for (const auto& [cost, index] : gains) {
      const GuidedMove& move = moves[index];
      if (move.size() != 1 || !groups.insert(group(move[0])).second) continue;
      queued_.push_back(move);
      together.push_back(move[0]);
    }
    if (together.size() > 1) queued_.push_front(together);
  }

 private:
  size_t settings() const { return space_.setting_priors.size(); }
  size_t singles() const { return settings() + space_.step_priors.size(); }
  size_t group(size_t gene) const { return gene < settings() ? space_.setting_groups[gene] : gene; }
  size_t family(size_t gene) const {
    return gene < settings() ? space_.setting_families[gene] : gene;
  }

  double prior(size_t gene) const {
    if (gene >= singles()) return space_.teams[gene - singles()].second;
    return gene < settings() ? space_.setting_priors[gene] : space_.step_priors[gene - settings()];
  }

  // A gene is worth another try as far as the code has changed since its last.
  double promise(size_t gene) const {
    const auto factor = factors_.find(family(gene));
    const double fresh = tried_at_[gene] == 0
                             ? 1
                             : std::min(0.7, 1.5 * std::log(static_cast<double>(tried_at_[gene]) /
                                                            static_cast<double>(cost_)));
    return prior(gene) * fresh * (factor == factors_.end() ? 1 : factor->second);
  }

  // A move's relatives can wait for its result.
  void hold_back(const GuidedMove& move, std::vector<double>& promises) const {
    for (size_t gene = 0; move.size() == 1 && gene < promises.size(); ++gene) {
      if (family(gene) == family(move[0])) promises[gene] *= gene == move[0] ? 0 : 0.4;
    }
  }

  GuidedMove next_move(const std::vector<double>& promises, Random& random) {
    if (!queued_.empty()) {
      GuidedMove move = std::move(queued_.front());
      queued_.pop_front();
      return move;
    }
    const size_t best = std::ranges::max_element(promises) - promises.begin();
    if (promises[best] < kLeastPromise) return {any_gene(random), any_gene(random)};
    return {best};
  }

  size_t any_gene(Random& random) const {
    std::vector<double> weights(tried_at_.size());
    for (size_t gene = 0; gene < weights.size(); ++gene) {
      const auto factor = factors_.find(family(gene));
      weights[gene] = std::sqrt(prior(gene)) * (factor == factors_.end() ? 1 : factor->second);
    }
    return random.weighted(weights);
  }

  Genome applied(const GuidedMove& move) const {
    Genome genome = current_;
    for (const size_t gene : move) {
      if (gene < settings()) {
        space_.toggle(genome, static_cast<Gene>(gene));
      } else if (gene >= singles()) {
        for (const Gene setting : space_.teams[gene - singles()].first) {
          if (!std::ranges::binary_search(genome.settings, setting)) space_.toggle(genome, setting);
        }
      } else if (genome.sequence.size() < space_.max_length) {
        genome.sequence.push_back(static_cast<Gene>(gene - settings()));
      }
    }
    return genome;
  }

  const Space& space_;
  Genome current_;
  Cost cost_;
  std::vector<Cost> tried_at_;  // The cost at the time; zero for never.
  std::map<size_t, double> factors_;
  std::deque<GuidedMove> queued_;
  std::vector<GuidedMove> proposed_;
};

}  // namespace

std::unique_ptr<Strategy> make_guided_search(const Space& space, const Outcome& start) {
  return std::make_unique<GuidedSearch>(space, start);
}

}  // namespace hone::search
