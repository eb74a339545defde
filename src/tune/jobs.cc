#include "tune/jobs.h"

#include "tune/rewrites.h"

namespace hone {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, recipe, object)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnitSearch::State, best, is_confirmed, is_exhausted, trials,
                                   peak_worker_bytes)

namespace {

using Json = nlohmann::json;

// Its key leaves out what differs between two runs of the same command.
Result<std::pair<Hash, Json>> job_for(const Group& group, Json job) {
  job["trials"] = group.trials;
  Hash key = hash_text(HONE_VERSION + job.dump());
  for (const auto& unit : group.units) {
    // An entry without a name could not be read back.
    Entry earlier = unit->earlier();
    earlier.file = "unit";
    const std::string entry = format_lock({earlier});
    const std::string bitcode = HONE_TRY(read_file(unit->record().bitcode));
    key = combine(combine(key, unit->record().id), hash_text(entry + join(unit->pinned(), "\n")));
    job["units"].push_back({{"record", unit->record()},
                            {"earlier", entry},
                            {"pinned", unit->pinned()},
                            {"bitcode", bitcode}});
  }
  return std::pair(key, std::move(job));
}

Result<> run_search(const Json& job, const fs::path& result, size_t cores) {
  const TemporaryFolder session = HONE_TRY(TemporaryFolder::create());
  TuneOptions options;
  options.seed = job["seed"];
  options.jobs = cores;
  options.strategy = search::kStrategies.at(job["strategy"]).make;
  options.rewrites = job["rewrites"];
  std::vector<std::unique_ptr<UnitSearch>> units;
  for (const Json& unit : job["units"]) {
    Record record = unit["record"];
    if (record.llvm != llvm_version())
      return failure("this node has LLVM {}, and the build has {}", llvm_version(), record.llvm);
    record.bitcode = session_file(session.path(), record.id, kBitcode);
    HONE_CHECK(
        write_atomically(record.bitcode, unit["bitcode"].get<std::string>(), Durability::None));
    const Lock earlier = HONE_TRY(parse_lock(unit["earlier"].get<std::string>(), "the job"));
    units.push_back(std::make_unique<UnitSearch>(record, earlier.at(0), unit["pinned"], options));
  }
  const auto save = [&] {
    Json states;
    for (const auto& unit : units) states.push_back(unit->state());
    return write_message(result, states, Durability::Synced);
  };
  search_units(units, job["seconds"], job["trials"], options, experience_of(job["winners"]),
               [&] { std::ignore = save(); });
  return save();
}

}  // namespace

Result<> search_on(const Cluster& cluster, std::span<const Group> groups, const Winners& winners,
                   double seconds, const TuneOptions& options) {
  const auto* strategy =
      std::ranges::find(search::kStrategies, options.strategy, &search::NamedStrategy::make);
  const Json common = {{"seed", options.seed},
                       {"strategy", strategy - search::kStrategies.data()},
                       {"rewrites", options.rewrites},
                       {"budget", options.budget_seconds.value_or(0)},
                       {"winners", winners}};
  std::map<Hash, Json> jobs;
  std::map<Hash, const Group*> by_key;
  for (const Group& group : groups) {
    if (group.trials <= 0) continue;
    auto [key, job] = HONE_TRY(job_for(group, common));
    job["seconds"] = cluster.seconds_for_each(groups.size(), seconds);
    jobs[key] = std::move(job);
    by_key[key] = &group;
  }
  for (const auto& [key, states] : HONE_TRY(cluster.run(jobs, seconds))) {
    for (size_t at = 0; at < states.size(); ++at) by_key[key]->units[at]->adopt(states[at]);
  }
  return {};
}

Result<> run_job(const fs::path& folder, size_t cores) {
  const Json job = HONE_TRY(read_message(folder / kJobFile));
  const fs::path result = folder / kResultFile;
  if (job.contains("winners")) {
    HONE_CHECK(run_search(job, result, cores));
  } else {
    HONE_CHECK(write_message(result, HONE_TRY(find_rules(job, cores)), Durability::Synced));
  }
  return write_atomically(folder / kDoneFile, "");
}

}  // namespace hone
