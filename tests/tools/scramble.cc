// hone-scramble GOAL SEED BUILD...: gives the unit that BUILD compiles a random recipe, stores it
// in hone.lock and builds with it. Exits with 3 where a search would have rejected the recipe.
#include <cstdio>

#include "recipe/lookup.h"
#include "recipe/pool.h"
#include "scramble_speed.h"
#include "support/format.h"
#include "support/process.h"
#include "tune/entries.h"
#include "tune/functions.h"

namespace hone {
namespace {

constexpr int kRefused = 3;

Choices any_module_settings(std::string_view triple, Random& random) {
  Choices chosen;
  std::set<std::string_view> groups;
  for (uint16_t index = 0; const pool::Setting& setting : pool::module_settings()) {
    const bool admitted = setting.prior > 0 && (setting.targets & targets::kind_of(triple)) != 0;
    if (admitted && random.chance(0.5) && groups.insert(setting.group()).second) {
      chosen.push_back(index);
    }
    ++index;
  }
  return chosen;
}

Recipe any_recipe(const Record& unit, const Choices& start, const Survey& survey, Random& random) {
  const search::Space space = space_for(unit.target);
  Recipe recipe{
      .start = start, .settings = any_module_settings(unit.target, random), .functions = {}};
  for (const FunctionFacts& function : survey) {
    if (!function.tunable) continue;
    search::Genome genome = space.any_genome(random.below(30), random);
    FunctionRecipe& own = recipe.functions[function.name];
    own.passes = std::move(genome.sequence);
    own.settings = std::move(genome.settings);
    for (const Site& site : function.sites) {
      if (random.chance(0.3)) own.inlined[survey[site.callee].name].push_back(site.ordinal);
    }
  }
  return recipe;
}

std::optional<Recipe> any_recipe_for_size(const Record& unit, Random& random) {
  Choices start;
  for (size_t index = 0; index < pool::starts().size(); ++index) {
    if (random.chance(0.6)) start.push_back(static_cast<uint16_t>(index));
  }
  const Stop never = [] { return false; };
  const auto server = TrialServer::launch(unit, start, 1, never);
  if (!server) return {};
  Recipe recipe = any_recipe(unit, start, server->survey(), random);
  const auto object = server->compile(std::span(&recipe, 1), never)[0];
  if (!object || !std::ranges::includes(unit.object.undefined, object->undefined)) return {};
  return recipe;
}

Result<int> scramble(std::string_view goal, uint64_t seed,
                     const std::vector<std::string>& command) {
  const fs::path lock = resolved(".") / kLockName;
  Build build = HONE_TRY(Build::create(command, "", lock));
  const std::vector<Record> records = HONE_TRY(build.record());
  if (records.size() != 1) return bad_input("the command must compile one file");
  const Record& unit = records[0];

  Random random(seed);
  const auto recipe = goal == "size" ? any_recipe_for_size(unit, random)
                                     : HONE_TRY(any_recipe_for_speed(build, unit, lock, random));
  if (!recipe) return kRefused;
  Entry entry = entry_for(lock, unit);
  entry.recipe = *recipe;
  HONE_CHECK(write_atomically(lock, format_lock({entry})));
  const fs::path log = build.session() / "log";
  const int status = HONE_TRY(run_to_end({.arguments = command, .log = log}));
  const std::string said = read_file(log).value_or("");
  hone::print_text(stderr, said);
  return status != 0 && said.contains("Running pass \"polly\"") ? kRefused : status;
}

}  // namespace
}  // namespace hone

int main(int count, char** arguments) {
  try {
    const auto status = count < 4 ? hone::bad_input("usage: hone-scramble GOAL SEED BUILD...")
                                  : hone::scramble(arguments[1], std::stoull(arguments[2]),
                                                   {arguments + 3, arguments + count});
    if (status) return *status;
    std::fprintf(stderr, "hone-scramble: %s\n", status.error().message.c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hone-scramble: %s\n", error.what());
  }
  return 2;
}
