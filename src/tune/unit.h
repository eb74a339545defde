// The search for one translation unit. It works in slices, and keeps its place between them.
#pragma once

#include <atomic>

#include "tune/functions.h"
#include "tune/inlining.h"
#include "tune/tune.h"

namespace hone {

// A recipe, and the object that it gives.
struct Finding {
  Recipe recipe;
  ObjectFacts object;
};

// The size that the user sees. Until a program is linked, it is taken to gain what its object does.
uint64_t final_size(const ObjectFacts& object, const ObjectFacts& clangs);

// Whether an object may stand in for clang's.
bool improves_on(const ObjectFacts& object, const ObjectFacts& clangs);

class UnitSearch {
 public:
  // All that is needed of a search once it has ended.
  struct State {
    Finding best;
    bool is_confirmed = false;  // Some recipe has been compiled whole.
    bool is_exhausted = false;
    double trials = 0;
    uint64_t peak_worker_bytes = 0;
  };

  // `earlier` is the lock file's entry for this file, current or stale, or else empty.
  UnitSearch(Record record, Entry earlier, std::set<std::string> pinned,
             const TuneOptions& options);

  void run_slice(double seconds, double trials, size_t workers, search::Experience& experience);

  // Ends the server and its workers, until the next slice.
  void rest();

  // A recipe for the closing build to try, if the search has not got as far as one of its own.
  Recipe guess() const;
  bool is_unsearched() const {
    return !state_.is_confirmed && !state_.is_exhausted && earlier_trials() == 0;
  }

  const State& state() const { return state_; }
  void adopt(State state) { state_ = std::move(state); }

  const Record& record() const { return record_; }
  const Entry& earlier() const { return earlier_; }
  const std::set<std::string>& pinned() const { return pinned_; }
  const Finding& best() const { return state_.best; }
  double trials() const { return state_.trials; }
  uint64_t earlier_trials() const { return continues() ? earlier_.trials : 0; }
  uint64_t peak_worker_bytes() const { return state_.peak_worker_bytes; }

  // The time that a slice takes before it has tried anything.
  double least_seconds() const { return 0.15 + (4 * record_.seconds); }

  // The bytes that another slice may be expected to gain, up to a factor common to all units.
  double promise() const;

  // For the progress line, from any thread.
  uint64_t estimated_size() const { return estimated_size_; }
  double trials_so_far() const { return shown_trials_; }

 private:
  struct Attempt {
    Draft draft;
    InliningSearch inlining;
    FunctionSearches functions;
    double code_bytes;  // What one trial compiles.
  };

  bool continues() const { return earlier_.input == record_.input; }
  Workbench workbench();
  bool begin(const Choices& start, const Allowance& allowance);
  bool choose_start(const Allowance& allowance);
  void improve_functions(const Allowance& allowance, search::Experience& experience);
  std::vector<uint64_t> try_recipes(std::span<const Recipe> recipes, const Stop& stop);
  bool may_catch_up(uint64_t size) const;
  bool affords(const Allowance& allowance, double trials) const;
  Recipe drafted() const;
  uint64_t confirm(const Allowance& allowance, bool with_settings);
  void trace(std::string_view step) const;

  Record record_;
  Entry earlier_;
  std::set<std::string> pinned_;
  const TuneOptions& options_;
  search::Space space_;
  Random random_;
  size_t workers_ = 1;

  std::unique_ptr<TrialServer> server_;
  std::unique_ptr<Attempt> attempt_;
  Choices module_settings_;
  State state_;
  size_t failed_starts_ = 0;
  double late_gain_ = 0;  // Bytes a trial, in the second half of the last slice.
  std::atomic<uint64_t> estimated_size_;
  std::atomic<double> shown_trials_ = 0;
};

}  // namespace hone
