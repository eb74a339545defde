#include "scramble_speed.h"

#include "recipe/pool.h"
#include "tune/speed/parts.h"
#include "tune/speed/starts.h"

namespace hone {
namespace {

// Larger functions take minutes with a setting on every loop.
constexpr uint32_t kMaxInstructions = 1500;

Profile any_profile(const CounterLayout& layout, Random& random) {
  Profile profile{.hot = 1000, .functions = {}};
  for (const CountedFunction& function : layout) {
    FunctionProfile& own = profile.functions[function.name];
    own.shape = function.shape;
    while (own.counts.size() < function.counters) {
      own.counts.push_back(1 + random.below(uint64_t{1} << random.below(20)));
    }
    // Some calls go to functions that are there, whatever their types.
    for (const size_t index : function.tags) {
      if (random.chance(0.5)) own.counts[index] = hash_text(random.pick(layout).name) & UINT32_MAX;
    }
  }
  return profile;
}

uint16_t any_of_group(std::string_view prefix, Random& random) {
  while (true) {
    const auto index = static_cast<uint16_t>(random.below(pool::loop_settings().size()));
    if (pool::loop_settings()[index].name.starts_with(prefix)) return index;
  }
}

FunctionRecipe any_function_recipe(const Record& unit, const HotFunction& function,
                                   Random& random) {
  const SpeedSpace space(unit.target, function.shape, {}, 1);
  FunctionRecipe recipe = space.recipe(space.space().any_genome(random.below(3), random));
  for (unsigned loop = 0; loop < function.loops.size(); ++loop) {
    Choices settings;
    std::string_view kind = random.chance(0.5) ? "group=scan" : "group=vector";
    if (function.loops[loop].shape == pool::kOuter) kind = "group";
    if (random.chance(0.7)) settings.push_back(any_of_group(kind, random));
    for (const std::string_view group :
         {"polly", "branches", "distribute", "interleave", "unroll", "width"}) {
      if (random.chance(group == "polly" ? 0.15 : 0.06))
        settings.push_back(any_of_group(group, random));
    }
    if (random.chance(0.3)) settings.push_back(any_of_group("borders", random));
    if (random.chance(0.2)) settings.push_back(any_of_group("isolate", random));
    if (random.chance(0.08)) settings.push_back(any_of_group("versions", random));
    std::ranges::sort(settings);
    if (!settings.empty()) recipe.loops[loop] = settings;
  }
  return recipe;
}

// Polly gives up on some nests by ending the process, and a search then rejects the candidate.
void keep_polly_if_it_ends(const PartServer& server, const std::string& name,
                           FunctionRecipe& recipe) {
  const auto is_polly = [](uint16_t index) {
    return pool::loop_settings()[index].group() == "polly";
  };
  for (auto& [loop, settings] : recipe.loops) {
    const auto polly = std::ranges::find_if(settings, is_polly);
    if (polly == settings.end()) continue;
    PartRequest request;
    request.functions[name].loops[loop] = {*polly};
    const auto deadline = later(Clock::now(), 3);
    if (!server.compile(request, [&] { return Clock::now() > deadline; })) settings.erase(polly);
  }
  std::erase_if(recipe.loops, [](const auto& loop) { return loop.second.empty(); });
}

}  // namespace

Result<std::optional<Recipe>> any_recipe_for_speed(Build& build, const Record& unit,
                                                   const fs::path& lock, Random& random) {
  const Build::Outcome counting = HONE_TRY(build.replay({.counting = true}));
  if (!counting.fault.empty()) return failure("with counters, {}", counting.fault);
  const std::string layout =
      HONE_TRY(read_file(session_file(build.session(), counting.records.at(0).id, kCounterLayout)));
  const Profile profile = any_profile(nlohmann::json::from_msgpack(layout), random);
  Recipe recipe = first_recipe(unit, random.pick(pool::module_settings_for_speed()), profile);
  HONE_CHECK(write_atomically(profile_beside(lock), format_profiles({{recipe.profile, profile}})));
  const auto server = PartServer::launch(unit, recipe, lock, [] { return false; });
  if (!server) return std::nullopt;
  for (const HotFunction& function : server->functions()) {
    if (function.instructions > kMaxInstructions) continue;
    recipe.functions[function.name] = any_function_recipe(unit, function, random);
    keep_polly_if_it_ends(*server, function.name, recipe.functions[function.name]);
  }
  return recipe;
}

}  // namespace hone
