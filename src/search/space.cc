#include <algorithm>

#include "search/search.h"

namespace hone::search {
namespace {

Gene any_allowed(const std::vector<double>& priors, Random& random) {
  while (true) {
    const auto gene = static_cast<Gene>(random.below(priors.size()));
    if (priors[gene] > 0) return gene;
  }
}

}  // namespace

void Space::toggle(Genome& genome, Gene setting) const {
  auto& settings = genome.settings;
  if (std::erase(settings, setting) > 0) return;
  std::erase_if(settings,
                [&](Gene other) { return setting_groups[other] == setting_groups[setting]; });
  settings.insert(std::ranges::upper_bound(settings, setting), setting);
}

Gene Space::any_step(Random& random) const { return any_allowed(step_priors, random); }

Gene Space::any_setting(Random& random) const { return any_allowed(setting_priors, random); }

Genome Space::any_genome(size_t length, Random& random) const {
  Genome genome;
  while (genome.sequence.size() < length) genome.sequence.push_back(any_step(random));
  for (size_t left = random.below(8); left > 0; --left) toggle(genome, any_setting(random));
  return genome;
}

}  // namespace hone::search
