#include "tune/functions.h"

#include "recipe/pool.h"

namespace hone {
namespace {

constexpr size_t kFunctionsInRound = 24;
// A trial's fixed cost is that of compiling about this many bytes of code.
constexpr double kOverheadBytes = 80;

}  // namespace

search::Space space_for(std::string_view triple) {
  search::Space space;
  for (const pool::Pass& pass : pool::passes()) space.step_priors.push_back(pass.prior);
  const auto settings = pool::function_settings();
  for (const pool::Setting& setting : settings) {
    const bool admitted = (setting.targets & pool::target_of(triple)) != 0;
    space.setting_priors.push_back(admitted ? setting.prior : 0);
    space.setting_groups.push_back(
        std::ranges::find(settings, setting.group(), &pool::Setting::group) - settings.begin());
  }
  space.tidying_steps = pool::tidying_passes();
  space.seeds = pool::seed_sequences();
  space.max_length = kMaxPasses;
  return space;
}

// Both the gain and the cost of a trial grow with a function's size, so what sets functions apart
// is how long each has gone without a gain.
std::vector<uint32_t> FunctionSearches::most_promising(const Draft& draft) {
  std::vector<std::pair<double, uint32_t>> ranked;
  for (const uint32_t function : draft.total().live) {
    Search& search = searches_[function];
    if (search.key != draft.key(function)) search = {};
    search.key = draft.key(function);
    const auto size = static_cast<double>(draft.price(function).size);
    if (size == search::kFailed) continue;
    const double worth = size / (size + kOverheadBytes);
    ranked.emplace_back(worth * worth / (10 + search.stalled + (search.tried / 3)), function);
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<uint32_t> chosen;
  for (const auto& [promise, function] : ranked) {
    if (chosen.size() == kFunctionsInRound || promise < ranked[0].first / 2) break;
    chosen.push_back(function);
  }
  return chosen;
}

std::vector<search::Genome> FunctionSearches::seeds(const Draft& draft, uint32_t function) const {
  const search::Genome& own = draft.genome(function);
  std::vector<search::Genome> genomes = {{.sequence = {}, .settings = own.settings}};
  for (const search::Sequence& seed : space_.seeds) {
    genomes.push_back({.sequence = seed, .settings = own.settings});
  }
  if (const auto old = earlier_.functions.find(draft.survey()[function].name);
      old != earlier_.functions.end()) {
    genomes.push_back({.sequence = old->second.passes, .settings = old->second.settings});
  }
  std::erase(genomes, own);
  return genomes;
}

std::optional<uint64_t> FunctionSearches::round(const Workbench& bench, const Allowance& allowance,
                                                Random& random, search::Experience& experience) {
  Draft& draft = bench.draft;
  const std::vector<uint32_t> chosen = most_promising(draft);
  if (chosen.empty()) return {};
  std::vector<PriceRequest> requests;
  for (const uint32_t function : chosen) {
    // Small batches learn sooner. Large ones keep the workers busy, and cost little once gains are
    // rare.
    const auto batch = static_cast<size_t>(std::min(48.0, 6 + (searches_[function].tried / 6)));
    const double share = bench.share_of(draft.price(function).size);
    const auto affordable = static_cast<size_t>(
        std::clamp(allowance.trials_left() / share, 0.0, static_cast<double>(batch)));
    if (affordable == 0) continue;
    const auto& strategy = searches_[function].strategy;
    auto genomes =
        strategy ? strategy->propose(affordable, random, experience) : seeds(draft, function);
    if (genomes.size() > affordable && affordable < batch) genomes.resize(affordable);
    for (const search::Genome& genome : genomes)
      requests.push_back(draft.request(function, genome));
    bench.trials += share * static_cast<double>(genomes.size());
  }
  if (requests.empty()) return {};
  const auto prices = bench.server.price(requests, [&] { return allowance.out_of_time(); });
  const bool cut_off = allowance.out_of_time();

  uint64_t gained = 0;
  for (size_t index = 0; index < requests.size();) {
    const uint32_t function = requests[index].function;
    Search& search = searches_[function];
    std::vector<search::Outcome> outcomes;
    for (; index < requests.size() && requests[index].function == function; ++index) {
      search::Outcome& outcome = outcomes.emplace_back();
      outcome.genome = {.sequence = requests[index].passes, .settings = requests[index].settings};
      search.tried += 1;
      search.stalled += 1;
      const auto& price = prices[index];
      if (!price) {
        if (cut_off) bench.trials -= bench.share_of(draft.price(function).size);
        continue;
      }
      outcome.cost = price->size;
      outcome.effective = price->effective;
      // Of two recipes with one size, the shorter replays faster.
      const Price& best = draft.price(function);
      if (std::tuple(price->size, price->effective.size(), outcome.genome.settings.size()) >=
          std::tuple(best.size, best.effective.size(), draft.genome(function).settings.size())) {
        continue;
      }
      if (price->size < best.size) search.stalled = 0;
      gained += best.size - price->size;
      draft.set_genome(function, outcome.trimmed());
      search.key = draft.key(function);
      draft.note_price(search.key, price);
    }
    if (search.strategy) {
      search.strategy->learn(outcomes, experience);
    } else {
      const Price& best = draft.price(function);
      search.strategy = make_strategy_(
          space_,
          {.genome = draft.genome(function), .cost = best.size, .effective = best.effective});
    }
  }
  return gained;
}

}  // namespace hone
