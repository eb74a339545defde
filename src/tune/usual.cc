#include "tune/usual.h"

#include "recipe/pool.h"

namespace hone {
namespace {

// Below this a guess seldom gains, and one that fails costs another build.
constexpr uint64_t kLeastBytes = 300;

}  // namespace

Choices start_for(const Record& unit, Choices start, const std::set<std::string>& shared) {
  if (!shared.empty()) std::erase(start, pool::named(pool::starts(), "merge-functions")[0]);
  return pool::admitted_start(std::move(start), unit.target, unit.object.program != 0);
}

void keep_whole(Recipe& recipe, const std::string& shared) {
  if (!pool::has(pool::module_settings(), recipe.settings, "outliner=bytes")) return;
  const uint16_t setting = pool::named(pool::function_settings(), "no-outlining")[0];
  Choices& settings = recipe.functions[shared].settings;
  const auto place = std::ranges::lower_bound(settings, setting);
  if (place == settings.end() || *place != setting) settings.insert(place, setting);
}

Recipe guess_recipe(const Record& unit, const std::set<std::string>& shared) {
  const pool::Target target = targets::kind_of(unit.target);
  Recipe recipe{.start = start_for(unit, pool::unsearched_start(), shared),
                .settings = pool::usual_module_settings(target),
                .functions = {}};
  const Choices settings = pool::usual_function_settings(target);
  uint64_t bytes = 0;
  for (const auto& [name, size] : unit.object.functions) {
    bytes += size;
    if (!settings.empty() && name != kOutlinedName) recipe.functions[name].settings = settings;
    if (shared.contains(name)) keep_whole(recipe, name);
  }
  return bytes < kLeastBytes ? Recipe{} : recipe;
}

}  // namespace hone
