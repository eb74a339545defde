// The search for each hot function's recipe. Where time can be sampled by function, one candidate
// program tests a change to every one of them.
#pragma once

#include <atomic>
#include <deque>

#include "tune/speed/program.h"
#include "tune/speed/space.h"
#include "tune/tune.h"

namespace hone {

// For the progress line, from any thread.
struct SpeedProgress {
  std::atomic<uint64_t> trials = 0;
  std::atomic<double> speedup = 1;
};

class Rounds {
 public:
  Rounds(SplitProgram& program, Version incumbent, Track& track, const TuneOptions& options,
         SpeedProgress& progress);

  Result<> run(Clock::time_point deadline);

  // What went wrong with candidates, and how often.
  const std::map<std::string, size_t>& faults() const { return faults_; }

 private:
  struct Trial {
    search::Genome genome;
    Variant variant;
    search::Cost cost = search::kFailed;
    bool is_new = false;  // Its code has not been timed before.
  };

  struct Search {
    SpeedSpace space;
    std::unique_ptr<search::Strategy> strategy = nullptr;
    search::Experience experience = {};
    search::Cost cost = 0;  // Of the best variant.
    double share = 0;
    double credit = 0;  // Seconds that it may spend on compiling.
    std::set<std::vector<fs::path>> seen = {};
    size_t places = 0;  // In this round's candidates, that it has yet to fill.
    std::deque<Trial> trials = {};

    Trial& trial_of(const Variant* variant) {
      return *std::ranges::find(trials, variant, [](const Trial& one) { return &one.variant; });
    }
  };

  using Changes = std::vector<SplitProgram::Order>;

  void take_shares(const Run& run);
  void begin_round(size_t width);
  bool propose_and_compile();
  std::vector<Changes> fill_candidates(size_t width, Clock::time_point deadline);
  Result<> round(size_t width, Clock::time_point deadline);
  void score(const Changes& changes, const Entrant& entrant);
  bool adopt_winners();

  SplitProgram& program_;
  Version incumbent_;
  Track& track_;
  const TuneOptions& options_;
  SpeedProgress& progress_;
  Random random_;
  std::vector<std::unique_ptr<Search>> searches_;
  std::set<Hash> timed_;
  bool sampled_ = false;
  double run_seconds_ = 0;
  size_t idle_rounds_ = 0;
  std::map<std::string, size_t> faults_;
};

}  // namespace hone
