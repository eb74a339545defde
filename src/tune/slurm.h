// Jobs on a Slurm cluster. Each is one message, in a folder that the nodes share, and gives
// another.
#pragma once

#include <nlohmann/json.hpp>

#include "support/clock.h"
#include "tune/tune.h"

namespace hone {

// The hidden command of `hone` that runs the job in a folder.
inline constexpr const char* kJobCommand = "job";

// In a job's folder. A result may be replaced by a better one until the job is done.
inline constexpr const char* kJobFile = "job";
inline constexpr const char* kResultFile = "result";
inline constexpr const char* kDoneFile = "done";

class Cluster {
 public:
  // The jobs' folders are in `folder`.
  Cluster(fs::path folder, const TuneOptions& options, std::vector<std::string>& notes)
      : folder_(std::move(folder)), options_(options), notes_(notes) {}

  // A job's share of the time, given how many run at once.
  double seconds_for_each(size_t jobs, double seconds) const;

  // Runs them as an array, and lost ones again. A result is null if its job has none by the
  // deadline. The key names the work: what a killed run has finished under it is not done twice.
  Result<std::map<Hash, nlohmann::json>> run(const std::map<Hash, nlohmann::json>& jobs,
                                             double seconds) const;

  // Once the results are in the lock file.
  void remove_results() const;

 private:
  Result<std::string> slurm(std::vector<std::string> arguments) const;
  Result<> run_array(const std::vector<std::string>& names, Clock::time_point deadline) const;

  fs::path folder_;
  const TuneOptions& options_;
  std::vector<std::string>& notes_;
};

}  // namespace hone
