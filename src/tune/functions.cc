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
    const bool admitted = (setting.targets & targets::kind_of(triple)) != 0;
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
    // An empty function has nothing to gain, and its trials would count for nothing.
    if (size == search::kFailed || size == 0) continue;
    const double worth = size / (size + kOverheadBytes);
    ranked.emplace_back(worth * worth / (16 + search.stalled + (search.tried / 3)), function);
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

std::vector<search::Genome> FunctionSearches::propose(const Draft& draft, uint32_t function,
                                                      double affordable, Random& random,
                                                      const search::Experience& experience) {
  const Search& search = searches_[function];
  // Small batches learn sooner. Large ones keep the workers busy, and cost little once gains are
  // rare.
  const auto count =
      static_cast<size_t>(std::clamp(affordable, 0.0, std::min(80.0, 10 + (search.tried / 6))));
  if (count == 0) return {};
  if (search.strategy) return search.strategy->propose(count, random, experience);
  std::vector<search::Genome> genomes = seeds(draft, function);
  genomes.resize(std::min(genomes.size(), count));
  return genomes;
}

// Returns the bytes gained.
uint64_t FunctionSearches::learn(Draft& draft, uint32_t function,
                                 std::span<const PriceRequest> requests,
                                 std::span<const std::optional<Price>> prices,
                                 search::Experience& experience) {
  Search& search = searches_[function];
  const uint64_t before = draft.price(function).size;
  std::vector<search::Outcome> outcomes;
  for (size_t index = 0; index < requests.size(); ++index) {
    search::Outcome& outcome = outcomes.emplace_back();
    outcome.genome = {.sequence = requests[index].passes, .settings = requests[index].settings};
    search.tried += 1;
    search.stalled += 1;
    const auto& price = prices[index];
    if (!price) continue;
    outcome.cost = price->size;
    outcome.effective = price->effective;
    // Of two recipes with one size, the shorter replays faster.
    const Price& best = draft.price(function);
    if (std::tuple(price->size, price->effective.size(), price->settings.size()) >=
        std::tuple(best.size, best.effective.size(), best.settings.size())) {
      continue;
    }
    if (price->size < best.size) search.stalled = 0;
    draft.set_genome(function, outcome.trimmed());
    search.key = draft.key(function);
    draft.note_price(search.key, price);
  }
  const Price& best = draft.price(function);
  if (search.strategy) {
    search.strategy->learn(outcomes, experience);
  } else {
    search.strategy = make_strategy_(
        space_, {.genome = draft.genome(function), .cost = best.size, .effective = best.effective});
  }
  return before - best.size;
}

std::optional<uint64_t> FunctionSearches::round(const Workbench& bench, const Allowance& allowance,
                                                Random& random, search::Experience& experience) {
  Draft& draft = bench.draft;
  const auto share_of = [&](uint32_t function) {
    return bench.share_of(draft.price(function).size);
  };
  std::vector<PriceRequest> requests;
  for (const uint32_t function : most_promising(draft)) {
    const double share = share_of(function);
    for (const search::Genome& genome :
         propose(draft, function, allowance.trials_left() / share, random, experience)) {
      requests.push_back(draft.request(function, genome));
      bench.trials += share;
    }
  }
  if (requests.empty()) return {};
  const auto prices = bench.server.price(requests, [&] { return allowance.out_of_time(); });
  for (size_t index = 0; allowance.out_of_time() && index < requests.size(); ++index) {
    if (!prices[index]) bench.trials -= share_of(requests[index].function);
  }

  uint64_t gained = 0;
  for (size_t first = 0, count = 0; first < requests.size(); first += count) {
    const uint32_t function = requests[first].function;
    count = std::ranges::count(requests, function, &PriceRequest::function);
    gained += learn(draft, function, std::span(requests).subspan(first, count),
                    std::span(prices).subspan(first, count), experience);
  }
  return gained;
}

}  // namespace hone
