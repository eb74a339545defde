// The user's --run command, timed and held to what it printed at first.
#pragma once

#include <map>
#include <optional>

#include "tune/speed/outputs.h"

namespace hone {

inline constexpr const char* kOtherOutput = "printed something else";

inline constexpr std::string_view kTooSlow = "hung or ran far too long";

struct Run {
  double seconds = 0;
  double wall_seconds = 0;  // The same, unless the others are modelled.
  std::string fault;        // How it differed from the untuned program; empty if it did not.
  std::map<std::string, double> functions;  // Seconds by symbol, if it was sampled.
};

// The error for a program that does not always do the same.
std::unexpected<Error> varies(const std::string& fault);

class Workload {
 public:
  // Comes before any thread is started.
  Workload(std::string command, fs::path session);

  // From now on, time is modelled if the target needs an emulator. `arguments` are for clang -cc1.
  void set_target(const std::string& triple, std::span<const std::string> arguments);
  bool is_modelled() const { return !emulated_.empty(); }

  // Runs it a few times as it is built now, and refuses one that cannot be timed. `outputs` are
  // what the build made.
  Result<> calibrate(const Paths& outputs, double seconds_left);

  // Of the untuned program.
  bool is_silent() const { return expected_ && expected_->bytes == 0; }
  double seconds() const { return seconds_; }
  double modelled_seconds() const { return modelled_seconds_; }

  // A version, if there is one, is installed first. All processes of the run have ended on return.
  Result<Run> run(const Version& version, double limit_seconds, bool sampled = false) const;

 private:
  struct Behaviour {
    int status = 0;
    uint64_t bytes = 0;
    Hash output = 0;

    bool operator==(const Behaviour&) const = default;
  };

  struct Observation {
    Run run;
    Behaviour behaviour;
  };

  Result<Observation> observe(const Version& version, double limit_seconds, bool sampled) const;

  std::string command_;
  fs::path session_;
  Watchdog watchdog_;
  std::optional<Behaviour> expected_;
  double seconds_ = 0;
  double modelled_seconds_ = 0;
  std::string emulated_;  // A triple.
  std::string cpu_;
};

}  // namespace hone
