// `hone tune`: records a build, searches for each unit's recipe, builds again to confirm the
// results, and stores them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recipe/lock.h"
#include "search/search.h"
#include "search/statistics.h"

namespace hone {

struct TuneOptions {
  Goal goal = Goal::Size;
  std::vector<std::string> build;
  std::string run;
  std::string check;
  std::optional<double> budget_seconds;
  std::optional<uint64_t> trials;
  uint64_t seed = 1;
  size_t jobs = 1;
  search::MakeStrategy* strategy = search::make_local_search;
  bool rewrites = true;
  std::string rule_cache;  // A folder, or "off", or empty for the usual one.
  bool trace = false;
  bool on_slurm = false;
  std::string slurm_options;
  std::optional<size_t> tasks;  // As the user gave --jobs. On Slurm, the most that run at once.
};

struct SpeedResult {
  double before = 0;  // Seconds. They are equal unless a gain was confirmed.
  double after = 0;
  std::optional<search::Interval> measured = {};  // The best candidate's speed-up, kept or not.
};

struct TuneResult {
  fs::path lock;
  Lock entries;  // Those that were written.
  SpeedResult speed;
  std::vector<std::string> notes;
  double trials = 0;
  double seconds = 0;
  double search_seconds = 0;
  uint64_t peak_worker_bytes = 0;
  bool interrupted = false;
};

Result<TuneResult> tune(const TuneOptions& options);

}  // namespace hone
