#include "tune/draft.h"

#include <algorithm>

namespace hone {

Draft::Draft(Choices start, Survey survey)
    : start_(std::move(start)),
      survey_(std::move(survey)),
      inlined_(survey_.size()),
      expansion_keys_(survey_.size()),
      genomes_(survey_.size()),
      genome_keys_(survey_.size(), search::Genome().hash()) {
  refresh_keys();
}

void Draft::toggle(std::span<const SiteId> sites) {
  for (const auto& [caller, site] : sites) {
    if (inlined_[caller].erase(site) == 0) inlined_[caller].insert(site);
  }
  refresh_keys();
}

void Draft::refresh_keys() {
  for (uint32_t function = 0; function < survey_.size(); ++function) {
    Hash key = function;
    for (const uint32_t site : inlined_[function]) {
      key = combine(combine(key, site), expansion_keys_[survey_[function].sites[site].callee]);
    }
    expansion_keys_[function] = key;
  }
}

void Draft::set_genome(uint32_t function, search::Genome genome) {
  genome_keys_[function] = genome.hash();
  genomes_[function] = std::move(genome);
}

void Draft::adopt(const Recipe& recipe) {
  for (uint32_t function = 0; function < survey_.size(); ++function) {
    const auto found = recipe.functions.find(survey_[function].name);
    if (found == recipe.functions.end() || !survey_[function].tunable) continue;
    const auto& [inlined, passes, settings, loops] = found->second;
    set_genome(function, {.sequence = passes, .settings = settings});
    const auto& sites = survey_[function].sites;
    for (uint32_t site = 0; site < sites.size(); ++site) {
      const auto calls = inlined.find(survey_[sites[site].callee].name);
      if (calls != inlined.end() &&
          std::ranges::binary_search(calls->second, sites[site].ordinal)) {
        inlined_[function].insert(site);
      }
    }
  }
  refresh_keys();
}

Recipe Draft::recipe() const {
  Recipe recipe{.start = start_, .settings = {}, .functions = {}};
  std::vector<bool> present(survey_.size());
  for (const uint32_t function : total().live) {
    present[function] = true;
    if (price(function).size == search::kFailed) continue;
    FunctionRecipe& own = recipe.functions[survey_[function].name];
    own.passes = price(function).effective;
    own.settings = price(function).settings;
  }
  for (size_t function = survey_.size(); function-- > 0;) {
    if (!present[function]) continue;
    for (const uint32_t index : inlined_[function]) {
      const Site& site = survey_[function].sites[index];
      present[site.callee] = true;
      auto& calls = recipe.functions[survey_[function].name].inlined;
      calls[survey_[site.callee].name].push_back(site.ordinal);
    }
  }
  std::erase_if(recipe.functions, [](const auto& own) { return own.second == FunctionRecipe{}; });
  return recipe;
}

PriceRequest Draft::request(uint32_t function, const search::Genome& genome) const {
  PriceRequest request{
      .function = function, .inlined = {}, .passes = genome.sequence, .settings = genome.settings};
  // Callees have lower places than their callers, so each function is taken once.
  for (std::set<uint32_t> pending = {function}; !pending.empty();) {
    const uint32_t caller = pending.extract(std::prev(pending.end())).value();
    for (const uint32_t site : inlined_[caller]) {
      request.inlined.push_back({caller, site});
      pending.insert(survey_[caller].sites[site].callee);
    }
  }
  std::ranges::sort(request.inlined);
  return request;
}

Hash Draft::key(uint32_t function) const {
  return combine(expansion_keys_[function], genome_keys_[function]);
}

void Draft::note_price(Hash key, const std::optional<Price>& price) {
  prices_[key] = price.value_or(
      Price{.size = search::kFailed, .effective = {}, .settings = {}, .references = {}});
}

Draft::Total Draft::total() const {
  Total total;
  std::vector<uint32_t> pending;
  std::vector<bool> reached(survey_.size());
  const auto reach = [&](uint32_t function) {
    if (!reached[function] && survey_[function].tunable) pending.push_back(function);
    reached[function] = true;
  };
  for (uint32_t function = 0; function < survey_.size(); ++function) {
    if (survey_[function].root) reach(function);
  }
  while (!pending.empty()) {
    const uint32_t function = pending.back();
    pending.pop_back();
    const auto price = prices_.find(key(function));
    if (price == prices_.end()) {
      total.unpriced.push_back(function);
      // A guess at what it will refer to lets more functions be priced at once.
      const auto& sites = survey_[function].sites;
      for (uint32_t site = 0; site < sites.size(); ++site) {
        if (!inlined_[function].contains(site)) reach(sites[site].callee);
      }
      continue;
    }
    total.live.push_back(function);
    total.size += price->second.size;
    if (price->second.size != search::kFailed) total.priced_size += price->second.size;
    for (const uint32_t other : price->second.references) reach(other);
  }
  return total;
}

}  // namespace hone
