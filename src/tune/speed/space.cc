#include "tune/speed/space.h"

#include <charconv>
#include <cmath>

#include "recipe/pool.h"

namespace hone {
namespace {

constexpr size_t kMaxLoops = 48;
constexpr size_t kMaxSpeedPasses = 8;
constexpr double kLeastLoopShare = 0.01;
// LLVM's own vectorizer has had its turn at an innermost loop.
constexpr double kInnermostGrouping = 0.2;

double hope_for(std::span<const pool::Hope> hopes, std::string_view name) {
  const auto found = pool::find(hopes, name);
  return found ? hopes[*found].prior : 0;
}

bool suits(const pool::Setting& setting, unsigned shape, std::string_view triple) {
  return (setting.targets & targets::kind_of(triple)) != 0 && (setting.needs & ~shape) == 0;
}

// A setting that takes more iterations at once than the loop has gains nothing.
double fit(const pool::Setting& setting, const LoopFacts& loop) {
  const std::string_view digits = setting.name.substr(setting.name.find_last_of(":=") + 1);
  double lanes = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), lanes);
  if (setting.group() == "versions") return 1;
  if (setting.name.starts_with("group=scan")) return loop.iterations >= 2 ? kInnermostGrouping : 0;
  if (setting.name == "unroll=full") return loop.iterations <= 64 ? 1 : 0;
  if (setting.name.starts_with("group=strip"))
    return loop.iterations >= std::min(lanes / 4, 16.0) ? 1 : 0;
  if (lanes > loop.iterations + 0.5) return 0;
  return setting.group() == "group" && loop.shape == pool::kInnermost ? kInnermostGrouping : 1;
}

void add_genes(search::Space& space, std::span<const pool::Setting> settings,
               const std::function<double(const pool::Setting&)>& prior) {
  const size_t first = space.setting_priors.size();
  const auto family = [](const pool::Setting& setting) {
    const size_t colon = setting.name.find(':');
    // A function's settings are alternatives, and tell little of each other.
    if (colon == std::string_view::npos)
      return setting.prior > 0 && setting.needs >= pool::kInnermost ? setting.group()
                                                                    : setting.name;
    return setting.name.substr(0, colon);
  };
  for (const pool::Setting& setting : settings) {
    space.setting_priors.push_back(prior(setting));
    space.setting_groups.push_back(
        first +
        (std::ranges::find(settings, setting.group(), &pool::Setting::group) - settings.begin()));
    space.setting_families.push_back(
        first + (std::ranges::find(settings, family(setting), family) - settings.begin()));
  }
}

void add_teams(search::Space& space, size_t first, double weight) {
  for (const pool::Hope& team : pool::loop_teams()) {
    std::vector<search::Gene> genes = pool::named(pool::loop_settings(), team.name);
    for (search::Gene& gene : genes) gene += first;
    if (std::ranges::all_of(genes,
                            [&](search::Gene gene) { return space.setting_priors[gene] > 0; })) {
      space.teams.emplace_back(genes, team.prior * weight);
    }
  }
}

}  // namespace

SpeedSpace::SpeedSpace(std::string_view triple, unsigned shape, const std::vector<LoopFacts>& loops,
                       double work) {
  for (const pool::Pass& pass : pool::passes()) {
    space_.step_priors.push_back(hope_for(pool::passes_for_speed(), pass.name));
  }
  space_.tidying_steps = pool::tidying_passes();
  space_.seeds = {{}};
  space_.max_length = kMaxSpeedPasses;
  add_genes(space_, pool::function_settings(), [&](const pool::Setting& setting) {
    return suits(setting, shape, triple)
               ? hope_for(pool::function_settings_for_speed(), setting.name)
               : 0;
  });
  for (unsigned loop = 0; loop < loops.size(); ++loop) {
    if (loops[loop].work > kLeastLoopShare * work) loops_.push_back(loop);
  }
  std::ranges::stable_sort(loops_, std::greater(), [&](unsigned loop) { return loops[loop].work; });
  loops_.resize(std::min(loops_.size(), kMaxLoops));
  // Instructions are a poor measure of time, so the lesser loops get more than their share.
  for (const unsigned loop : loops_) {
    const double weight = std::pow(loops[loop].work / work, 0.7);
    const size_t first = space_.setting_priors.size();
    add_genes(space_, pool::loop_settings(), [&](const pool::Setting& setting) {
      return suits(setting, loops[loop].shape, triple)
                 ? setting.prior * weight * fit(setting, loops[loop])
                 : 0;
    });
    add_teams(space_, first, weight);
  }
}

FunctionRecipe SpeedSpace::recipe(const search::Genome& genome) const {
  FunctionRecipe recipe{.inlined = {}, .passes = genome.sequence, .settings = {}};
  for (const search::Gene gene : genome.settings) {
    if (gene < pool::function_settings().size()) {
      recipe.settings.push_back(gene);
      continue;
    }
    const size_t rest = gene - pool::function_settings().size();
    recipe.loops[loops_[rest / pool::loop_settings().size()]].push_back(
        static_cast<uint16_t>(rest % pool::loop_settings().size()));
  }
  return recipe;
}

search::Genome SpeedSpace::genome(const FunctionRecipe& recipe) const {
  search::Genome genome{.sequence = recipe.passes, .settings = recipe.settings};
  size_t first = pool::function_settings().size();
  for (const unsigned loop : loops_) {
    if (const auto found = recipe.loops.find(loop); found != recipe.loops.end()) {
      for (const uint16_t index : found->second) {
        genome.settings.push_back(static_cast<search::Gene>(first + index));
      }
    }
    first += pool::loop_settings().size();
  }
  return genome;
}

std::string describe(const FunctionRecipe& recipe) {
  std::string text = pool::names(pool::function_settings(), recipe.settings);
  if (!recipe.passes.empty()) text += "; passes " + pool::names(pool::passes(), recipe.passes);
  for (const auto& [loop, settings] : recipe.loops) {
    text += formatted("; loop {} {}", loop, pool::names(pool::loop_settings(), settings));
  }
  return text;
}

}  // namespace hone
