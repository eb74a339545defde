// Timing that can be trusted on a noisy machine. Versions run in turn, in a random order, and are
// only ever compared with runs made at about the same time.
#pragma once

#include "search/statistics.h"
#include "support/clock.h"
#include "support/random.h"
#include "tune/speed/workload.h"

namespace hone {

// A share of the program that is timed by itself: some symbols, or with none, the whole run.
using Portion = std::set<std::string>;

double seconds_in(const Run& run, const Portion& portion);

struct Verdict {
  double ratio = 1;  // Of its time to the incumbent's.
  bool wins = false;
};

struct Entrant {
  Version version;
  std::map<Portion, Verdict> changes;  // Where it differs from the incumbent.
  std::string fault = {};
};

// What is known of the machine, kept from race to race.
class Track {
 public:
  Track(const Workload& workload, uint64_t seed) : workload_(workload), random_(seed) {}

  // Fills in the verdicts and faults. An entrant stops running once none of its changes may still
  // win. Returns a typical run of the incumbent.
  Result<Run> race(const Version& incumbent, std::span<Entrant> entrants,
                   Clock::time_point deadline, size_t least_laps = 1);

  struct Confirmation {
    double seconds = 0;                       // Of the original.
    std::optional<search::Interval> speedup;  // Nothing if the winner misbehaved.
    std::string fault;
    bool is_gain() const;
  };

  // Fresh pairs of runs, with more of them while the answer is open and there is time.
  Result<Confirmation> confirm(const Version& original, const Version& winner,
                               Clock::time_point deadline);

  double run_seconds() const { return workload_.seconds(); }

  static constexpr size_t kLeastPairs = 8;
  static constexpr double kConfidence = 0.99;

 private:
  using Runs = std::vector<Run>;

  Result<> run_lap(const Version& incumbent, Runs& own, std::span<Entrant> entrants,
                   std::span<Runs> others, std::vector<size_t> running);
  bool judge(Entrant& entrant, const Runs& own, const Runs& others) const;
  double noise(const Portion& portion) const;

  const Workload& workload_;
  Random random_;
  std::vector<std::pair<Run, Run>> repeats_;  // Successive runs of one version.
  double latest_seconds_ = 0;
};

}  // namespace hone
