#pragma once

#include <limits>

#include "support/clock.h"
#include "support/interrupt.h"

namespace hone {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// How far a piece of the search may go: up to a time, and up to a reading of a count of trials.
// A trial is one compile of a unit. Compiling one function counts as its share of the unit's code.
class Allowance {
 public:
  Allowance(const double& count, double seconds, double trials)
      : count_(&count), began_(Clock::now()), seconds_(seconds), last_trial_(count + trials) {}

  double seconds_left() const { return seconds_ - seconds_since(began_); }
  double trials_left() const { return last_trial_ - *count_; }
  bool out_of_time() const { return seconds_left() <= 0 || interrupted(); }
  bool spent() const { return out_of_time() || trials_left() <= 0; }

  Allowance share(double fraction) const {
    return {*count_, seconds_left() * fraction, trials_left() * fraction};
  }
  Allowance less(double seconds, double trials) const {
    return {*count_, seconds_left() - seconds, trials_left() - trials};
  }

 private:
  const double* count_;
  Clock::time_point began_;
  double seconds_;
  double last_trial_;
};

}  // namespace hone
