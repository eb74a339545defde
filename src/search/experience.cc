#include <algorithm>

#include "search/search.h"

namespace hone::search {
namespace {

constexpr size_t kWinnersKept = 64;
// A prior counts as this many tries.
constexpr double kPriorTries = 20;
// No gene becomes so unlikely that a function it suits would never meet it.
constexpr double kLeastWeight = 0.01;

std::vector<double> weights(const std::vector<double>& priors,
                            const std::vector<Experience::Record>& records) {
  std::vector<double> result = priors;
  for (size_t gene = 0; gene < std::min(priors.size(), records.size()); ++gene) {
    if (priors[gene] == 0) continue;
    const auto [tries, reward] = records[gene];
    result[gene] = kLeastWeight + (((priors[gene] * kPriorTries) + reward) / (kPriorTries + tries));
  }
  return result;
}

void add_difference(std::vector<Experience::Record>& sum,
                    const std::vector<Experience::Record>& now,
                    const std::vector<Experience::Record>& before) {
  sum.resize(std::max(sum.size(), now.size()));
  for (size_t gene = 0; gene < now.size(); ++gene) {
    const auto old = gene < before.size() ? before[gene] : Experience::Record{};
    sum[gene].tries += now[gene].tries - old.tries;
    sum[gene].reward += now[gene].reward - old.reward;
  }
}

}  // namespace

void Experience::note(std::vector<Record>& records, Gene gene, Record record) {
  if (records.size() <= gene) records.resize(gene + 1);
  records[gene].tries += record.tries;
  records[gene].reward += record.reward;
}

void Experience::note_winner(const Genome& genome) {
  if (winners_.size() == kWinnersKept) winners_.erase(winners_.begin());
  winners_.push_back(genome);
  ++winners_noted_;
}

void Experience::absorb(const Experience& other, const Experience& origin) {
  add_difference(steps_, other.steps_, origin.steps_);
  add_difference(settings_, other.settings_, origin.settings_);
  const size_t fresh = std::min(other.winners_noted_ - origin.winners_noted_, kWinnersKept / 4);
  for (const Genome& genome : std::span(other.winners_).last(fresh)) note_winner(genome);
}

std::vector<double> Experience::step_weights(const Space& space) const {
  return weights(space.step_priors, steps_);
}

std::vector<double> Experience::setting_weights(const Space& space) const {
  return weights(space.setting_priors, settings_);
}

}  // namespace hone::search
