// `hone tune`: records a build, searches for each unit's recipe, builds again to confirm the
// results, and stores them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recipe/lock.h"
#include "search/search.h"

namespace hone {

struct TuneOptions {
  std::vector<std::string> build;
  std::string check;
  std::optional<double> budget_seconds;
  std::optional<uint64_t> trials;
  uint64_t seed = 1;
  size_t jobs = 1;
  search::MakeStrategy* strategy = search::make_local_search;
  bool trace = false;
};

struct TuneResult {
  fs::path lock;
  Lock entries;  // One for each file that was recorded.
  std::vector<std::string> notes;
  double trials = 0;
  double seconds = 0;
  double search_seconds = 0;
  uint64_t peak_worker_bytes = 0;
  bool interrupted = false;
};

Result<TuneResult> tune(const TuneOptions& options);

}  // namespace hone
