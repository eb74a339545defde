#include "tune/speed/program.h"

#include "recipe/pool.h"
#include "support/interrupt.h"
#include "support/parallel.h"

namespace hone {
namespace {

constexpr size_t kMaxTargets = 24;
// Of the instructions that ran, what makes a function hot, and what makes it lukewarm.
constexpr double kHotPartShare = 0.015;
constexpr double kLukewarmShare = 0.001;

// An interrupt ends the programs that are running, which is no fault of the candidate's.
Result<Version> no_version() {
  if (interrupted()) return interruption();
  return nullptr;
}

void merge(Target& all, const Target& one) {
  for (const auto& [unit, names] : one.functions)
    all.functions[unit].insert(names.begin(), names.end());
  all.portion.insert(one.portion.begin(), one.portion.end());
  all.share += one.share;
  all.facts.shape |= one.facts.shape;
}

}  // namespace

Result<Version> Workshop::build_with(const std::map<Hash, fs::path>& objects,
                                     const Recipes& recipes) const {
  Build::Plan plan{.recipes = recipes, .trial = true, .checked = false};
  for (const Record* record : records) {
    const auto own = objects.find(record->input);
    const bool first = *std::ranges::find(records, record->input, &Record::input) == record;
    plan.ready[record->id] = own != objects.end() && first
                                 ? own->second
                                 : session_file(build.session(), record->id, kFirstObject);
  }
  for (const fs::path& program : programs) outdate(program.c_str());
  const Build::Outcome outcome = HONE_TRY(build.replay(plan));
  if (!outcome.fault.empty()) return no_version();
  return Snapshot::take(programs, build.session());
}

std::unique_ptr<SplitProgram> SplitProgram::split(const Workshop& workshop, const Recipes& start) {
  auto program = std::make_unique<SplitProgram>(workshop);
  std::vector<Unit>& units = program->units_;
  for (const auto& [input, recipe] : start) {
    units.push_back({*std::ranges::find(workshop.records, input, &Record::input), recipe});
  }
  std::ranges::sort(units, std::greater(), [](const Unit& unit) { return unit.record->seconds; });
  in_parallel(workshop.jobs, units.size(), [&](size_t index) {
    Unit& unit = units[index];
    unit.server = PartServer::launch(*unit.record, unit.recipe,
                                     workshop.build.session() / kCandidates, workshop.stop);
    if (!unit.server || workshop.searched.contains(unit.record->input)) return;
    unit.rest = unit.server->compile({.functions = {}, .is_rest = true, .path = ""}, workshop.stop)
                    .value_or("");
    unit.server.reset();
  });
  if (!std::ranges::all_of(units,
                           [](const Unit& unit) { return unit.server || !unit.rest.empty(); }))
    return nullptr;
  program->choose_targets();
  return program->compile_all() ? std::move(program) : nullptr;
}

void SplitProgram::choose_targets() {
  std::map<std::string, Target> by_symbol;
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    if (!units_[unit].server) continue;
    for (const HotFunction& function : units_[unit].server->functions()) {
      Target& target = by_symbol[function.symbol];
      target.name = function.name;
      target.functions[unit] = {function.name};
      target.portion = {function.symbol};
      if (function.work >= target.facts.work) target.facts = function;
    }
  }
  std::vector<Target> all;
  double total = 1;
  for (auto& [symbol, target] : by_symbol) total += all.emplace_back(std::move(target)).facts.work;
  std::ranges::stable_sort(all, std::greater(), [](const Target& one) { return one.facts.work; });
  Target others{.name = "(others)"};
  for (Target& target : all) {
    target.share = target.facts.work / total;
    if (target.share >= kHotPartShare && targets_.size() < kMaxTargets) {
      targets_.push_back(std::move(target));
    } else if (target.share >= kLukewarmShare) {
      merge(others, target);
    }
  }
  if (!others.functions.empty()) targets_.push_back(std::move(others));
  // Aligned, a function runs as fast in a trial as in the build, whatever comes before it.
  for (Target& target : targets_) {
    const auto& [unit, names] = *target.functions.begin();
    const auto& earlier = units_[unit].recipe.functions;
    const auto own = earlier.find(*names.begin());
    target.best.recipe.settings = pool::named(pool::function_settings(), "align=64");
    if (own != earlier.end()) target.best.recipe = own->second;
  }
}

bool SplitProgram::compile_all() {
  std::vector<PartRequest> rests(units_.size(), {.functions = {}, .is_rest = true, .path = ""});
  for (const Target& target : targets_) {
    for (const auto& [unit, names] : target.functions) {
      for (const std::string& name : names) rests[unit].functions[name];
    }
  }
  in_parallel(workshop_.jobs, units_.size() + targets_.size(), [&](size_t index) {
    if (index >= units_.size()) {
      const Order order{index - units_.size(), &targets_[index - units_.size()].best};
      compile(std::span(&order, 1));
      return;
    }
    Unit& unit = units_[index];
    if (!unit.server) return;
    if (const auto rest = unit.server->compile(rests[index], workshop_.stop)) unit.rest = *rest;
    if (rests[index].functions.empty()) unit.server.reset();
  });
  return std::ranges::none_of(units_, [](const Unit& unit) { return unit.rest.empty(); }) &&
         std::ranges::none_of(targets_, [](const Target& one) { return one.best.parts.empty(); });
}

void SplitProgram::compile(std::span<const Order> orders) const {
  in_parallel(workshop_.jobs, orders.size(), [&](size_t index) {
    Variant& variant = *orders[index].variant;
    const Target& target = targets_[orders[index].target];
    std::optional<double> usual;
    if (&variant != &target.best) usual = target.best.seconds;
    for (const auto& [unit, names] : target.functions) {
      PartRequest request;
      for (const std::string& name : names) request.functions[name] = variant.recipe;
      const auto began = Clock::now();
      const auto part = units_[unit].server->compile(request, workshop_.stop, usual);
      variant.seconds += seconds_since(began);
      if (!part) {
        variant.parts.clear();
        return;
      }
      variant.parts.push_back(*part);
    }
  });
}

const Variant& SplitProgram::variant_of(size_t target, std::span<const Order> changes) const {
  const auto changed = std::ranges::find(changes, target, &Order::target);
  return changed == changes.end() ? targets_[target].best : *changed->variant;
}

Result<Version> SplitProgram::assemble(std::span<const Order> changes) const {
  std::vector<std::vector<fs::path>> parts;
  parts.reserve(units_.size());
  for (const Unit& unit : units_) parts.push_back({unit.rest});
  for (size_t target = 0; target < targets_.size(); ++target) {
    auto part = variant_of(target, changes).parts.begin();
    for (const auto& [unit, names] : targets_[target].functions) parts[unit].push_back(*part++);
  }
  std::vector<std::optional<fs::path>> joined(units_.size());
  in_parallel(workshop_.jobs, units_.size(), [&](size_t unit) {
    joined[unit] = join_parts(parts[unit], workshop_.build.session());
  });
  std::map<Hash, fs::path> objects;
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    if (!joined[unit]) return no_version();
    objects[units_[unit].record->input] = joined[unit].value_or("");
  }
  auto version = workshop_.build_with(objects, recipes(changes));
  // Each is as large as its unit, and is seldom wanted twice.
  for (const auto& [input, object] : objects) {
    if (std::error_code ignored; object.extension() == ".joined") fs::remove(object, ignored);
  }
  return version;
}

Recipes SplitProgram::recipes(std::span<const Order> changes) const {
  Recipes recipes;
  for (const Unit& unit : units_) (recipes[unit.record->input] = unit.recipe).functions.clear();
  for (size_t target = 0; target < targets_.size(); ++target) {
    for (const auto& [unit, names] : targets_[target].functions) {
      for (const std::string& name : names) {
        recipes[units_[unit].record->input].functions[name] = variant_of(target, changes).recipe;
      }
    }
  }
  return recipes;
}

}  // namespace hone
