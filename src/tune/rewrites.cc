#include "tune/rewrites.h"

#include <cmath>

#include "recipe/pool.h"
#include "support/process.h"
#include "support/text.h"
#include "tune/allowance.h"

namespace hone {
namespace {

constexpr double kShareForSize = 0.15;
constexpr double kShareForSpeed = 0.04;
constexpr double kHarvestingBuilds = 1.3;
constexpr double kLeastSeconds = 0.5;
// By then every window has been searched at length.
constexpr double kMostSecondsPerByte = 0.002;
// With --trials, a trial buys this many evaluations. One for speed takes far longer.
constexpr double kEvaluationsForSize = 4000;
constexpr double kEvaluationsForSpeed = 100'000;

using Json = nlohmann::json;

Json job_for(const Sharing& group, const Build& build, const Recipes& recipes,
             const TuneOptions& options) {
  std::vector<std::string> flags = {formatted("--goal={}", name_of(options.goal)),
                                    formatted("--seed={}", options.seed)};
  const double each = options.goal == Goal::Size ? kEvaluationsForSize : kEvaluationsForSpeed;
  if (options.trials) flags.push_back(formatted("--trials={:.0f}", each * group.trials));
  if (!options.rule_cache.empty()) {
    flags.push_back("--rule-cache=" +
                    (options.rule_cache == "off" ? "off" : resolved(options.rule_cache).string()));
  }
  if (options.trace) flags.emplace_back("--trace");
  Json job = {{"flags", flags}, {"units", Json::array()}};
  for (const Hash input : group.inputs) {
    const auto stretches = read_file(session_file(build.session(), input, kStretches));
    const auto recipe = recipes.find(input);
    if (stretches && recipe != recipes.end())
      job["units"].push_back({input, *stretches, join(recipe->second.rewrites, "\n")});
  }
  return job;
}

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

Result<Json> find_rules(const Json& job, size_t cores) {
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  const std::vector<std::tuple<Hash, std::string, std::string>> units = job["units"];
  for (const auto& [input, stretches, known] : units) {
    HONE_CHECK(write_atomically(session_file(folder.path(), input, kStretches), stretches,
                                Durability::None));
    HONE_CHECK(
        write_atomically(session_file(folder.path(), input, kRules), known, Durability::None));
  }
  std::vector<std::string> command = {HONE_TRY(companion("hone-machine")), "rewrites", "find",
                                      folder.path(), formatted("--jobs={}", cores)};
  command.append_range(job["flags"].get<std::vector<std::string>>());
  if (job.contains("seconds"))
    command.push_back(formatted("--seconds={:f}", job["seconds"].get<double>()));
  if (HONE_TRY(run_to_end({.arguments = command})) != 0)
    return failure("the search for rewrites failed");
  std::map<Hash, std::string> rules;
  for (const auto& [input, stretches, known] : units)
    rules[input] = HONE_TRY(read_file(session_file(folder.path(), input, kRules)));
  return rules;
}

Result<Recipes> with_rewrites(Build& build, Build::Plan plan, const TuneOptions& options,
                              Clock::time_point deadline, std::vector<Sharing> groups,
                              const Cluster* cluster) {
  plan.harvesting = true;
  plan.checked = false;
  if (!HONE_TRY(build.replay(plan)).fault.empty()) return plan.recipes;
  if (groups.empty()) {
    groups.push_back({{std::from_range, std::views::keys(plan.recipes)},
                      static_cast<double>(options.trials.value_or(1))});
  }
  const double seconds =
      options.budget_seconds ? seconds_between(Clock::now(), deadline) : kUnlimited;
  std::map<Hash, Json> jobs;
  for (const Sharing& group : groups) {
    Json job = job_for(group, build, plan.recipes, options);
    if (job["units"].empty() || group.trials <= 0) continue;
    const Hash key =
        hash_text(HONE_VERSION + job.dump(-1, ' ', false, Json::error_handler_t::replace));
    if (options.budget_seconds)
      job["seconds"] =
          cluster != nullptr ? cluster->seconds_for_each(groups.size(), seconds) : seconds;
    jobs[key] = std::move(job);
  }
  std::map<Hash, Json> results;
  if (cluster != nullptr) {
    results = HONE_TRY(cluster->run(jobs, seconds));
  } else {
    for (const auto& [key, job] : jobs) results[key] = HONE_TRY(find_rules(job, options.jobs));
  }
  for (const auto& [key, result] : results) {
    if (result.is_null()) continue;
    for (const auto& [input, rules] : result.get<std::map<Hash, std::string>>())
      plan.recipes[input].rewrites = std::ranges::to<std::set<std::string>>(words(rules, '\n'));
  }
  return plan.recipes;
}

}  // namespace hone
