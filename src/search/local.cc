// Local search over sequences of any length, after Guo, Subramanian and Cooper. Neighbours differ
// by an insertion or a deletion. From a short sequence, insertions at the end are the paper's
// greedy construction. A search that has stalled cleans up, by trying every deletion, and then
// restarts.
#include <algorithm>
#include <deque>
#include <optional>
#include <unordered_set>
#include <utility>

#include "search/search.h"

namespace hone::search {
namespace {

constexpr size_t kPatience = 400;  // Proposals without a gain before a restart.
constexpr double kFirstTry =
    0.1;  // A gene that has been priced once is drawn about this much as often.
// What it costs to find that a step changes nothing, as a share of a try that has to be priced.
constexpr double kIdleTry = 0.05;

// An edit that still makes sense after the genome has changed a little.
struct Move {
  size_t from_end = 0;  // Steps left untouched after the edit.
  size_t erased = 0;
  Sequence inserted = {};
  std::vector<Gene> toggled = {};
  // The gene that the move puts to the test.
  std::optional<Gene> step = {};
  std::optional<Gene> setting = {};
};

class LocalSearch : public Strategy {
 public:
  LocalSearch(const Space& space, const Outcome& start)
      : space_(space),
        current_(start.trimmed()),
        current_cost_(start.cost),
        best_(current_),
        best_cost_(start.cost),
        step_tries_(space.step_priors.size()),
        setting_tries_(space.setting_priors.size()) {
    seen_.insert(current_.hash());
  }

  std::vector<Genome> propose(size_t count, Random& random, const Experience& past) override {
    steps_ = past.step_weights(space_);
    settings_ = past.setting_weights(space_);
    if (stalled_ > kPatience && queued_.empty()) clean_up_or_restart(count, random, past);
    proposed_.clear();
    std::vector<Genome> genomes;
    for (size_t attempts = 0; genomes.size() < count; ++attempts) {
      Move move = next_move(random, past);
      Genome genome = applied(move);
      if (!seen_.insert(genome.hash()).second && attempts < 20 * count) continue;
      genomes.push_back(std::move(genome));
      proposed_.push_back(std::move(move));
    }
    return genomes;
  }

  void learn(std::span<const Outcome> outcomes, Experience& past) override {
    std::vector<size_t> order(outcomes.size());
    for (size_t index = 0; index < outcomes.size(); ++index) {
      order[index] = index;
      credit(proposed_[index], outcomes[index], past);
    }
    // Among equals the shorter sequence wins, and then the one with fewer settings.
    std::ranges::stable_sort(order, {}, [&](size_t index) {
      const Outcome& outcome = outcomes[index];
      return std::tuple(outcome.cost, outcome.effective.size(), outcome.genome.settings.size());
    });
    stalled_ += outcomes.size();
    const Outcome& winner = outcomes[order[0]];
    if (winner.cost < current_cost_) {
      queue_runners_up(outcomes, order);
      stalled_ = 0;
      cleaned_ = false;
      move_to(winner);
    } else if (winner.cost == current_cost_ &&
               winner.effective.size() <= current_.sequence.size() &&
               winner.genome.settings.size() <= current_.settings.size()) {
      move_to(winner);
    }
    if (current_cost_ < best_cost_) past.note_winner(current_);
    if (current_cost_ <= best_cost_) std::tie(best_, best_cost_) = {current_, current_cost_};
  }

 private:
  void move_to(const Outcome& outcome) {
    current_ = outcome.trimmed();
    current_cost_ = outcome.cost;
    seen_.insert(current_.hash());
  }

  // Gains often add up, so the other moves that gained are tried on top of the winner: all at
  // once, and one by one.
  void queue_runners_up(std::span<const Outcome> outcomes, std::span<const size_t> order) {
    if (current_cost_ == kFailed) return;
    Move together;
    for (const size_t index : order.subspan(1)) {
      if (outcomes[index].cost >= current_cost_) break;
      Move move = proposed_[index];
      move.step = move.setting = std::nullopt;
      together.toggled.insert(together.toggled.end(), move.toggled.begin(), move.toggled.end());
      if (move.erased == 0) {
        together.inserted.insert(together.inserted.end(), move.inserted.begin(),
                                 move.inserted.end());
      }
      queued_.push_back(std::move(move));
    }
    queued_.push_front(std::move(together));
  }

  // The reward is the percentage saved, capped so that one lucky function does not set the odds.
  void credit(const Move& move, const Outcome& outcome, Experience& past) {
    const Cost cost = outcome.cost;
    const double work = outcome.trimmed() == current_ ? kIdleTry : 1;
    if (move.step) step_tries_[*move.step] -= 1 - work;
    if (current_cost_ > best_cost_) return;
    const double saved = cost < current_cost_ ? static_cast<double>(current_cost_ - cost) : 0;
    const double reward = std::min(4.0, 100 * saved / static_cast<double>(current_cost_ + 100));
    const Experience::Record record{.tries = work, .reward = reward};
    if (move.step) past.note_step(*move.step, record);
    if (move.setting) past.note_setting(*move.setting, record);
  }

  Genome applied(const Move& move) const {
    Genome genome = current_;
    Sequence& steps = genome.sequence;
    const auto end = static_cast<ptrdiff_t>(steps.size() - std::min(move.from_end, steps.size()));
    const auto begin = std::max<ptrdiff_t>(0, end - static_cast<ptrdiff_t>(move.erased));
    steps.insert(steps.erase(steps.begin() + begin, steps.begin() + end), move.inserted.begin(),
                 move.inserted.end());
    if (steps.size() > space_.max_length) steps.resize(space_.max_length);
    for (const Gene setting : move.toggled) space_.toggle(genome, setting);
    return genome;
  }

  Move next_move(Random& random, const Experience& past) {
    if (!queued_.empty()) {
      Move move = std::move(queued_.front());
      queued_.pop_front();
      return move;
    }
    const double choice = random.fraction();
    if (choice < 0.14) return toggle(random);
    if (choice < 0.165 && !past.winners().empty())
      return borrow(random.pick(past.winners()), random);
    if (choice < 0.19 && !current_.sequence.empty()) {
      return {.from_end = random.below(current_.sequence.size()), .erased = 1 + random.below(2)};
    }
    return insertion(random);
  }

  // Draws by weight, but prefers the genes on which this search has spent least.
  static Gene draw(std::vector<double> weights, std::vector<double>& tries, Random& random) {
    for (size_t gene = 0; gene < weights.size(); ++gene) weights[gene] /= kFirstTry + tries[gene];
    const size_t gene = random.weighted(weights);
    tries[gene] += 1;
    return static_cast<Gene>(gene);
  }

  Move toggle(Random& random) {
    const Gene setting = draw(settings_, setting_tries_, random);
    Move move{.toggled = {setting}};
    if (!std::ranges::binary_search(current_.settings, setting)) move.setting = setting;
    return move;
  }

  // An edit near the end leaves a long prefix whose result is already known.
  size_t position(Random& random) const {
    return random.chance(0.5) ? 0 : random.below(current_.sequence.size() + 1);
  }

  Move insertion(Random& random) {
    const Gene step = draw(steps_, step_tries_, random);
    Move move{.from_end = position(random), .inserted = {step}, .step = step};
    while (random.chance(0.12)) move.inserted.push_back(static_cast<Gene>(random.weighted(steps_)));
    while (random.chance(0.12)) move.inserted.push_back(random.pick(space_.tidying_steps));
    return move;
  }

  // Takes over a part of what won in another search.
  Move borrow(const Genome& winner, Random& random) const {
    Move move;
    if (winner.sequence.empty() || random.chance(0.3)) {
      for (const Gene setting : winner.settings) {
        if (space_.setting_priors[setting] > 0 && random.chance(0.6) &&
            !std::ranges::binary_search(current_.settings, setting)) {
          move.toggled.push_back(setting);
        }
      }
      return move;
    }
    const auto rest = std::span(winner.sequence).subspan(random.below(winner.sequence.size()));
    const auto slice = rest.first(std::min(rest.size(), 2 + random.below(10)));
    move.inserted.assign(slice.begin(), slice.end());
    move.from_end = position(random);
    return move;
  }

  // Several moves at once, to leave a local minimum for one nearby.
  Move kick(Random& random) {
    Move move = insertion(random);
    move.step.reset();
    move.erased = random.below(4);
    for (int count = 0; count < 3; ++count) move.toggled.push_back(toggle(random).toggled[0]);
    return move;
  }

  void clean_up_or_restart(size_t count, Random& random, const Experience& past) {
    if (!std::exchange(cleaned_, true)) {
      for (size_t index = 0; index < current_.sequence.size(); ++index) {
        queued_.push_back({.from_end = index, .erased = 1});
      }
      for (const Gene setting : current_.settings) queued_.push_back({.toggled = {setting}});
      return;
    }
    // The first batch after a restart holds the candidates for the new starting point.
    current_ = best_;
    current_cost_ = kFailed;
    stalled_ = 0;
    if (random.chance(0.8)) {
      for (size_t candidate = 0; candidate < count; ++candidate) queued_.push_back(kick(random));
      return;
    }
    const size_t length = best_.sequence.size();
    const size_t erased = random.chance(0.5) ? length : random.below(length + 1);
    for (size_t candidate = 0; candidate < count; ++candidate) {
      Move move{.erased = erased, .inserted = space_.any_genome(12, random).sequence};
      const Sequence& tail = past.winners().empty() || random.chance(0.5)
                                 ? random.pick(space_.seeds)
                                 : random.pick(past.winners()).sequence;
      move.inserted.insert(move.inserted.end(), tail.begin(), tail.end());
      queued_.push_back(std::move(move));
    }
  }

  const Space& space_;
  Genome current_;
  Cost current_cost_;
  Genome best_;
  Cost best_cost_;
  size_t stalled_ = 0;
  bool cleaned_ = false;
  std::vector<double> steps_;
  std::vector<double> settings_;
  std::vector<double> step_tries_;
  std::vector<double> setting_tries_;
  std::deque<Move> queued_;
  std::vector<Move> proposed_;
  std::unordered_set<Hash> seen_;
};

}  // namespace

std::unique_ptr<Strategy> make_local_search(const Space& space, const Outcome& start) {
  return std::make_unique<LocalSearch>(space, start);
}

}  // namespace hone::search
