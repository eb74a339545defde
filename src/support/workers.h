// Jobs run in workers forked from a warm server. A job that crashes, hangs or eats memory takes its
// worker with it, and the next job gets a new one.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "support/channel.h"
#include "support/clock.h"

namespace hone {

inline constexpr uint64_t kWorkerMemoryLimit = 1'800'000'000;

struct Job {
  nlohmann::json request;
  double cpu_seconds = 1;
  size_t affinity = 0;    // Jobs that share it go to one worker, unless another is idle.
  bool destroys = false;  // The job ruins the worker's state, so it runs in a copy.
};

using JobHandler = std::function<nlohmann::json(const nlohmann::json& request)>;

// The server's side. Forks a worker for each channel that arrives, and exits when `control` closes.
[[noreturn]] void serve_workers(const Channel& control, const JobHandler& handle);

// The same for a server that goes on with its own work. This returns once for each job, with its
// request, in a copy of the process. If that exits with 0, the reply is true.
nlohmann::json fork_for_each_job(const Channel& control);

class Workers {
 public:
  Workers(Channel control, size_t count) : control_(std::move(control)), channels_(count) {}

  // One reply for each job; null for a job that failed, or that `stop` cut off.
  std::vector<nlohmann::json> run(std::span<const Job> jobs, const std::function<bool()>& stop);

  uint64_t peak_bytes() const { return peak_bytes_; }

 private:
  bool send(size_t worker, const Job& job, bool idle);
  nlohmann::json receive(size_t worker);

  Channel control_;
  std::vector<std::optional<Channel>> channels_;
  uint64_t peak_bytes_ = 0;
};

}  // namespace hone
