#include "tune/rewrites.h"

#include <cmath>

#include "recipe/pool.h"
#include "support/process.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr double kShareForSize = 0.15;
constexpr double kShareForSpeed = 0.04;
constexpr double kHarvestingBuilds = 1.3;
constexpr double kLeastSeconds = 0.5;
// By then every window has been searched at length.
constexpr double kMostSecondsPerByte = 0.002;
// With --trials, a trial buys this many evaluations. One for speed takes far longer.
constexpr uint64_t kEvaluationsForSize = 4000;
constexpr uint64_t kEvaluationsForSpeed = 100'000;

}  // namespace

double seconds_for_rewrites(const Build& build, std::span<const Record> records,
                            const TuneOptions& options, double seconds) {
  double bytes = 0;
  for (const Record& record : records) {
    if ((targets::kind_of(record.target) & targets::kDescribed) != 0)
      bytes += static_cast<double>(record.object.size);
  }
  const double harvest = kHarvestingBuilds * build.seconds_without_check();
  const double search =
      std::min((options.goal == Goal::Size ? kShareForSize : kShareForSpeed) * seconds,
               kLeastSeconds + (kMostSecondsPerByte * bytes));
  return bytes == 0 || !options.rewrites || search < kLeastSeconds || 4 * harvest > seconds
             ? 0
             : harvest + search;
}

Result<Recipes> with_rewrites(Build& build, Build::Plan plan, const TuneOptions& options,
                              Clock::time_point deadline) {
  plan.harvesting = true;
  plan.checked = false;
  if (!HONE_TRY(build.replay(plan)).fault.empty()) return plan.recipes;
  std::vector<std::string> command = {HONE_TRY(companion("hone-machine")),
                                      "rewrites",
                                      "find",
                                      "--goal",
                                      std::string(name_of(options.goal)),
                                      "--jobs",
                                      std::to_string(options.jobs),
                                      "--seed",
                                      std::to_string(options.seed)};
  if (options.budget_seconds)
    command.append_range(std::array<std::string, 2>{
        "--seconds", std::to_string(seconds_between(Clock::now(), deadline))});
  const uint64_t each = options.goal == Goal::Size ? kEvaluationsForSize : kEvaluationsForSpeed;
  if (options.trials)
    command.append_range(
        std::array<std::string, 2>{"--trials", std::to_string(each * *options.trials)});
  if (!options.rule_cache.empty()) command.push_back("--rule-cache=" + options.rule_cache);
  if (options.trace) command.emplace_back("--trace");
  command.push_back(build.session());
  for (const auto& [input, recipe] : plan.recipes) {
    const std::string known = join(recipe.rewrites, "\n");
    HONE_CHECK(write_atomically(session_file(build.session(), input, kRules), known));
  }
  if (HONE_TRY(HONE_TRY(Process::start({.arguments = command})).wait()) != 0)
    return failure("the search for rewrites failed");
  for (auto& [input, recipe] : plan.recipes) {
    const std::string rules = HONE_TRY(read_file(session_file(build.session(), input, kRules)));
    recipe.rewrites.clear();
    for (const std::string_view rule : words(rules, '\n')) recipe.rewrites.emplace(rule);
  }
  return plan.recipes;
}

}  // namespace hone
