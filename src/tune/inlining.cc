#include "tune/inlining.h"

#include <algorithm>
#include <cmath>

namespace hone {
namespace {

// In LLVM's units of cost.
constexpr int kInstructionCost = 5;
constexpr int kMaxSingleCost = 60;

constexpr size_t kChangesAtOnce = 16;

// The chance that a change gains, given by how much LLVM expects it to grow the code.
double chance(double growth) { return 1 / (1 + std::pow(std::max(0.0, growth + 20) / 30, 2)); }

}  // namespace

InliningSearch::InliningSearch(const Survey& survey, const std::set<std::string>& pinned)
    : calls_to_(survey.size()), pinned_(survey.size()) {
  for (uint32_t caller = 0; caller < survey.size(); ++caller) {
    pinned_[caller] = pinned.contains(survey[caller].name);
    for (uint32_t site = 0; site < survey[caller].sites.size(); ++site) {
      calls_to_[survey[caller].sites[site].callee].push_back({caller, site});
    }
  }
}

void InliningSearch::advise(Draft& draft) const {
  const Survey& survey = draft.survey();
  std::vector<SiteId> advised;
  for (uint32_t callee = 0; callee < survey.size(); ++callee) {
    const bool last = !survey[callee].root && survey[callee].uses == 1 && !pinned_[callee];
    for (const SiteId& site : calls_to_[callee]) {
      if (last || survey[site[0]].sites[site[1]].cost < kInstructionCost) advised.push_back(site);
    }
  }
  draft.toggle(advised);
}

// About how many instructions are compiled when each function changes.
std::vector<double> InliningSearch::work_for(const Draft& draft) const {
  const Survey& survey = draft.survey();
  std::vector<double> work(survey.size());
  for (uint32_t function = 0; function < survey.size(); ++function) {
    work[function] += 30 + survey[function].instructions;
    for (const SiteId& site : calls_to_[function]) {
      if (draft.is_inlined(site)) work[site[0]] += work[function] - 30;
    }
  }
  for (size_t function = survey.size(); function-- > 0;) {
    for (const SiteId& site : calls_to_[function]) {
      if (draft.is_inlined(site)) work[function] = std::max(work[function], work[site[0]]);
    }
  }
  return work;
}

void InliningSearch::list_changes(const Draft& draft) {
  const Survey& survey = draft.survey();
  const std::vector<double> work = work_for(draft);
  for (uint32_t callee = 0; callee < survey.size(); ++callee) {
    const auto& sites = calls_to_[callee];
    if (pinned_[callee] || sites.empty()) continue;
    const bool can_go = !survey[callee].root && sites.size() == survey[callee].uses;
    const double body = kInstructionCost * (3.0 + survey[callee].instructions);
    double growth = can_go ? -body : 0;
    double all_work = 0;
    for (const SiteId& site : sites) {
      const int cost = survey[site[0]].sites[site[1]].cost;
      growth += cost;
      all_work += work[site[0]];
      if (sites.size() > 1 && cost <= kMaxSingleCost) {
        const bool inlined = !draft.is_inlined(site);
        changes_.push_back({{site}, inlined, chance(inlined ? cost : -cost) / work[site[0]] / 4});
      }
    }
    // LLVM's estimates grow less sure with the callee's size.
    growth /= 1 + (body / 200);
    if (growth < 200) changes_.push_back({sites, true, chance(growth) / all_work});
    changes_.push_back({sites, false, chance(std::min(-growth, 30.0)) / all_work});
  }
  std::ranges::stable_sort(changes_, std::greater(), &Change::promise);
}

std::vector<SiteId> InliningSearch::toggles(const Draft& draft, const Change& change) {
  std::vector<SiteId> sites = change.sites;
  std::erase_if(sites, [&](SiteId site) { return draft.is_inlined(site) == change.inlined; });
  return sites;
}

void InliningSearch::improve(const Workbench& bench, const Allowance& allowance,
                             const Allowance& outer) {
  Draft& draft = bench.draft;
  uint64_t size = draft.total().size;
  while (!allowance.spent()) {
    if (changes_.empty() && std::exchange(gained_, false)) list_changes(draft);
    if (changes_.empty()) return;
    // A change whose prices are known is decided. The others wait while theirs are found together.
    std::vector<Change> waiting;
    std::map<Hash, PriceRequest> requests;
    uint64_t instructions = 0;
    while (!changes_.empty() && waiting.size() < kChangesAtOnce && !allowance.out_of_time() &&
           bench.share_of(4 * instructions) < std::min(2.0, allowance.trials_left())) {
      Change change = std::move(changes_.front());
      changes_.pop_front();
      const auto sites = toggles(draft, change);
      if (sites.empty()) continue;
      draft.toggle(sites);
      const Draft::Total total = draft.total();
      if (total.unpriced.empty() && total.size < size) {
        size = total.size;
        gained_ = true;
        continue;
      }
      for (const uint32_t function : total.unpriced) {
        const PriceRequest& request = requests[draft.key(function)] =
            draft.request(function, draft.genome(function));
        instructions += instructions_in(draft.survey(), request);
      }
      if (!total.unpriced.empty()) waiting.push_back(std::move(change));
      draft.toggle(sites);
    }
    changes_.insert(changes_.begin(), waiting.begin(), waiting.end());
    if (!bench.price(requests, outer)) return;
  }
}

}  // namespace hone
