#include "tune/groups.h"

#include <cmath>

namespace hone {
namespace {

// A group ends at either of these.
constexpr size_t kMostUnits = 8;
constexpr uint64_t kEnoughBytes = 16'000;
// With fewer, a group would do no more than start.
constexpr double kLeastGroupTrials = 6;
constexpr size_t kMostWinners = 64;

double promise_of(const Group& group) {
  double promise = 0;
  for (const auto& unit : group.units) promise += unit->promise();
  return promise;
}

}  // namespace

std::vector<Group> groups_of(Units units, double trials) {
  std::vector<Group> groups;
  while (!units.empty()) {
    size_t count = 0;
    for (uint64_t bytes = 0; count < std::min(units.size(), kMostUnits) && bytes < kEnoughBytes;)
      bytes += units[count++]->record().object.size;
    groups.push_back({units.first(count)});
    units = units.subspan(count);
  }
  std::ranges::stable_sort(groups, std::greater(), promise_of);
  double promise =
      std::ranges::fold_left(groups | std::views::transform(promise_of), 0.0, std::plus());
  for (Group& group : groups) {
    const double share = promise > promise_of(group) ? promise_of(group) / promise : 1;
    group.trials =
        std::isinf(trials) ? trials : std::min(trials, std::max(kLeastGroupTrials, trials * share));
    if (!std::isinf(trials)) trials -= group.trials;
    promise -= promise_of(group);
  }
  return groups;
}

Winners winners_in(const Lock& lock) {
  std::multimap<int64_t, const FunctionRecipe*> by_gain;
  for (const Entry& entry : lock) {
    for (const auto& [name, size] : entry.function_sizes) {
      const auto found = entry.recipe.functions.find(name);
      if (found == entry.recipe.functions.end() || found->second.passes.empty()) continue;
      by_gain.emplace(static_cast<int64_t>(size.before - size.after), &found->second);
    }
  }
  while (by_gain.size() > kMostWinners) by_gain.erase(by_gain.begin());
  Winners winners;
  for (const auto& [gain, recipe] : by_gain)
    winners.push_back({{}, recipe->passes, recipe->settings});
  return winners;
}

search::Experience experience_of(const Winners& winners) {
  search::Experience experience;
  for (const FunctionRecipe& recipe : winners)
    experience.note_winner({.sequence = recipe.passes, .settings = recipe.settings});
  return experience;
}

}  // namespace hone
