#include "tune/unit.h"

#include <cmath>

#include "recipe/pool.h"
#include "support/format.h"
#include "tune/usual.h"

namespace hone {
namespace {

// Of a slice, the most that goes to inlining.
constexpr double kInliningShare = 0.3;
// A start that is worse than clang's by more than this is not expected to catch up.
constexpr double kTolerableStart = 1.03;
constexpr double kTrialsToCatchUp = 40;
// Compiling the whole unit is dear. These are the trials that a slice must have to afford it.
constexpr double kTrialsToJudgeStart = 10;
constexpr double kTrialsForModuleSettings = 30;

double code_bytes(const ObjectFacts& object) {
  double bytes = 0;
  for (const auto& function : object.functions) bytes += static_cast<double>(function.second);
  return std::max(1.0, std::min(bytes, static_cast<double>(object.size)));
}

// The settings with one more, in place of any other of its group; or with that one taken out.
Choices toggled(Choices settings, uint16_t index) {
  if (std::erase(settings, index) > 0) return settings;
  const auto all = pool::module_settings();
  std::erase_if(settings, [&](uint16_t other) { return all[other].group() == all[index].group(); });
  settings.insert(std::ranges::upper_bound(settings, index), index);
  return settings;
}

Choices module_settings_for(std::string_view triple) {
  Choices admitted;
  for (uint16_t index = 0; const pool::Setting& setting : pool::module_settings()) {
    if (setting.prior > 0 && (setting.targets & targets::kind_of(triple)) != 0)
      admitted.push_back(index);
    ++index;
  }
  return admitted;
}

}  // namespace

uint64_t final_size(const ObjectFacts& object, const ObjectFacts& clangs) {
  if (object.program != 0) return object.program;
  const uint64_t rest = clangs.program - std::min(clangs.program, clangs.size);
  return object.size + rest;
}

bool improves_on(const ObjectFacts& object, const ObjectFacts& clangs) {
  return final_size(object, clangs) < final_size(clangs, clangs) &&
         std::ranges::includes(clangs.undefined, object.undefined);
}

UnitSearch::UnitSearch(Record record, Entry earlier, std::set<std::string> pinned,
                       const TuneOptions& options)
    : record_(std::move(record)),
      earlier_(std::move(earlier)),
      pinned_(std::move(pinned)),
      options_(options),
      space_(space_for(record_.target)),
      random_(combine(combine(options.seed, record_.input), earlier_trials())),
      state_{.best = {.recipe = {}, .object = record_.object},
             .is_exhausted = record_.object.functions.empty()} {
  // The closing build checks what the entry claims.
  if (continues() && earlier_.size.after < record_.object.size) {
    state_.best.recipe = earlier_.recipe;
    state_.best.object.size = earlier_.size.after;
    state_.best.object.program = earlier_.program.value_or(Sizes()).after;
    state_.best.object.functions.clear();
    for (const auto& [name, size] : earlier_.function_sizes)
      state_.best.object.functions[name] = size.after;
  }
  estimated_size_ = state_.best.object.size;
}

double UnitSearch::promise() const {
  if (state_.is_exhausted) return 0;
  // Gains grow with the logarithm of the trials.
  const double usual = 0.02 * code_bytes(record_.object) /
                       (10 + state_.trials + static_cast<double>(earlier_trials()));
  return attempt_ ? (usual + late_gain_) / 2 : usual;
}

Workbench UnitSearch::workbench() {
  return {.draft = attempt_->draft,
          .server = *server_,
          .trials = state_.trials,
          .code_bytes = attempt_->code_bytes};
}

Recipe UnitSearch::guess() const {
  return state_.best.recipe.empty() && is_unsearched() ? guess_recipe(record_, pinned_) : Recipe{};
}

void UnitSearch::rest() {
  if (server_) state_.peak_worker_bytes = std::max(state_.peak_worker_bytes, server_->peak_bytes());
  server_.reset();
}

void UnitSearch::trace(std::string_view step) const {
  if (!options_.trace) return;
  print_line(stderr, "{}: {}: start '{}', {:.1f} trials, {} bytes in functions, best object {}",
             fs::path(record_.source).filename().string(), step,
             pool::names(pool::starts(), attempt_->draft.start()), state_.trials,
             attempt_->draft.total().size, state_.best.object.size);
}

bool UnitSearch::begin(const Choices& start, const Allowance& allowance) {
  rest();
  attempt_.reset();
  server_ = TrialServer::launch(record_, start, workers_, [&] { return allowance.out_of_time(); });
  if (!server_) return false;
  const Survey& survey = server_->survey();
  attempt_ = std::make_unique<Attempt>(Draft(start, survey), InliningSearch(survey, pinned_),
                                       FunctionSearches(space_, options_.strategy, earlier_.recipe),
                                       code_bytes(record_.object));
  Draft& draft = attempt_->draft;
  if (!state_.best.recipe.empty() && state_.best.recipe.start == start) {
    draft.adopt(state_.best.recipe);
    module_settings_ = state_.best.recipe.settings;
  } else if (start.empty()) {
    module_settings_.clear();
  } else {
    if (pool::has(pool::starts(), start, "defer-inlining")) attempt_->inlining.advise(draft);
    const pool::Target target = targets::kind_of(record_.target);
    const search::Genome usual{.sequence = {}, .settings = pool::usual_function_settings(target)};
    for (uint32_t function = 0; function < survey.size(); ++function) {
      draft.set_genome(function, usual);
    }
    module_settings_ = pool::usual_module_settings(target);
  }
  if (!workbench().complete(allowance)) {
    attempt_.reset();
    return false;
  }
  trace("priced");
  return true;
}

// The last start is clang's own pipeline with nothing changed, so it cannot lose.
bool UnitSearch::choose_start(const Allowance& allowance) {
  const bool guessed = earlier_trials() == 0 && state_.trials == 0;
  if (!state_.best.recipe.empty() && !guessed) return begin(state_.best.recipe.start, allowance);
  for (; failed_starts_ < pool::seed_starts().size(); ++failed_starts_) {
    const Choices start = start_for(record_, pool::seed_starts()[failed_starts_], pinned_);
    const bool begun = begin(start, allowance);
    if (allowance.out_of_time()) return begun;
    if (!begun) continue;
    if (start.empty() || !affords(allowance, kTrialsToJudgeStart)) return true;
    if (may_catch_up(confirm(allowance, /*with_settings=*/false))) return true;
  }
  attempt_.reset();
  return false;
}

bool UnitSearch::may_catch_up(uint64_t size) const {
  const double tolerance = state_.trials < kTrialsToCatchUp ? kTolerableStart : 1;
  return static_cast<double>(size) <= static_cast<double>(record_.object.size) * tolerance;
}

bool UnitSearch::affords(const Allowance& allowance, double trials) const {
  return allowance.trials_left() >= trials &&
         allowance.seconds_left() * static_cast<double>(workers_) >= trials * record_.seconds;
}

void UnitSearch::improve_functions(const Allowance& allowance, search::Experience& experience) {
  while (!allowance.spent()) {
    const auto gained = attempt_->functions.round(workbench(), allowance, random_, experience);
    if (!gained) break;
    attempt_->code_bytes = static_cast<double>(attempt_->draft.total().priced_size + 1);
    estimated_size_ -= std::min<uint64_t>(*gained, estimated_size_ / 2);
    shown_trials_ = state_.trials;
  }
}

// The size that each recipe gives; kFailed for one that cannot be used.
std::vector<uint64_t> UnitSearch::try_recipes(std::span<const Recipe> recipes, const Stop& stop) {
  const auto objects = server_->compile(recipes, stop);
  state_.trials += static_cast<double>(recipes.size());
  std::vector<uint64_t> sizes(recipes.size(), search::kFailed);
  for (size_t index = 0; index < recipes.size(); ++index) {
    const auto& object = objects[index];
    if (!object) continue;
    state_.is_confirmed = true;
    std::vector<std::string> needed;
    std::ranges::set_difference(object->undefined, record_.object.undefined,
                                std::back_inserter(needed));
    if (!needed.empty()) {
      trace("refused, for the new symbols " + join(needed, " "));
      continue;
    }
    sizes[index] = object->size;
    if (object->size < state_.best.object.size)
      state_.best = {.recipe = recipes[index], .object = *object};
  }
  return sizes;
}

Recipe UnitSearch::drafted() const {
  Recipe recipe = attempt_->draft.recipe();
  recipe.settings = module_settings_;
  if (options_.rewrites) recipe.rewrites = earlier_.recipe.rewrites;
  for (const uint32_t function : attempt_->draft.total().live) {
    const std::string& name = attempt_->draft.survey()[function].name;
    if (pinned_.contains(name)) keep_whole(recipe, name);
  }
  return recipe;
}

// Compiles the whole unit as a build will, and returns its size. Only this makes a draft the best.
uint64_t UnitSearch::confirm(const Allowance& allowance, bool with_settings) {
  Recipe recipe = drafted();
  const auto overdue = [&] { return allowance.seconds_left() < -1 - (4 * record_.seconds); };
  if (!with_settings || interrupted()) return try_recipes(std::span(&recipe, 1), overdue)[0];
  const Choices settings = module_settings_for(record_.target);
  std::vector<Recipe> recipes(1 + settings.size(), recipe);
  for (size_t index = 0; index < settings.size(); ++index) {
    recipes[1 + index].settings = toggled(module_settings_, settings[index]);
  }
  const auto sizes = try_recipes(recipes, overdue);
  for (size_t index = 0; index < settings.size(); ++index) {
    if (sizes[1 + index] < sizes[0]) recipe.settings = toggled(recipe.settings, settings[index]);
  }
  const auto least = std::ranges::min_element(sizes);
  module_settings_ = recipes[least - sizes.begin()].settings;
  if (std::ranges::find(recipes, recipe) != recipes.end()) return *least;
  const uint64_t together = try_recipes(std::span(&recipe, 1), overdue)[0];
  if (together < *least) module_settings_ = recipe.settings;
  return std::min(together, *least);
}

void UnitSearch::run_slice(double seconds, double trials, size_t workers,
                           search::Experience& experience) {
  const Allowance slice(state_.trials, seconds, trials);
  workers_ = workers;
  if (!attempt_ && !choose_start(slice)) {
    state_.is_exhausted = !slice.out_of_time();
    return;
  }
  if (!server_) {
    server_ = TrialServer::launch(record_, attempt_->draft.start(), workers,
                                  [&] { return slice.out_of_time(); });
    if (!server_) return;
  }

  const bool with_settings = affords(slice, kTrialsForModuleSettings);
  const auto compiles =
      static_cast<double>(with_settings ? 1 + module_settings_for(record_.target).size() : 1);
  const double turns = std::ceil(compiles / static_cast<double>(workers));
  const Allowance search = slice.less(turns * record_.seconds, compiles);

  attempt_->inlining.improve(workbench(), search.share(kInliningShare), search);
  trace("inlined");
  improve_functions(search.share(0.5), experience);
  const double halfway_trials = state_.trials;
  const uint64_t halfway_size = estimated_size_;
  improve_functions(search, experience);
  late_gain_ =
      static_cast<double>(halfway_size - estimated_size_) / (1 + state_.trials - halfway_trials);
  const uint64_t size = confirm(slice, with_settings);
  estimated_size_ = state_.best.object.size;
  shown_trials_ = state_.trials;
  trace("confirmed");
  // The next slice goes back to what is known to work, or on to another start.
  if (size == search::kFailed || (state_.best.recipe.empty() && !may_catch_up(size))) {
    failed_starts_ += state_.best.recipe.empty() ? 1 : 0;
    attempt_.reset();
  }
}

}  // namespace hone
