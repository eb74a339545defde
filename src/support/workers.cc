#include "support/workers.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>

namespace hone {
namespace {

// A worker is replaced well before its limit, which is meant for jobs that run away.
constexpr uint64_t kRetireBytes = kWorkerMemoryLimit * 6 / 10;

// No job exits with this status by accident.
constexpr int kAnswered = 77;

void limit(int resource, rlim_t value) {
  rlimit limits{};
  getrlimit(resource, &limits);
  limits.rlim_cur = std::min(value, limits.rlim_max);
  setrlimit(resource, &limits);
}

pid_t fork_dependent() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
  }
  return child;
}

// The limit is on CPU time, so that a busy machine does not change which jobs fail.
void answer(const Channel& channel, const nlohmann::json& job, const JobHandler& handle) {
  const auto micros = static_cast<long>(job[1].get<double>() * 1e6);
  const itimerval timer{.it_interval = {},
                        .it_value = {.tv_sec = micros / 1000000, .tv_usec = micros % 1000000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  nlohmann::json reply = handle(job[0]);
  const itimerval off{};
  setitimer(ITIMER_PROF, &off, nullptr);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  channel.send(nlohmann::json::array({std::move(reply), usage.ru_maxrss * 1024}));
}

[[noreturn]] void work(const Channel& channel, const JobHandler& handle) noexcept {
  signal(SIGCHLD, SIG_DFL);
  limit(RLIMIT_DATA, kWorkerMemoryLimit);
  while (const auto job = channel.receive()) {
    if (!(*job)[2].get<bool>()) {
      answer(channel, *job, handle);
      continue;
    }
    const pid_t copy = fork_dependent();
    if (copy == 0) {
      answer(channel, *job, handle);
      _exit(kAnswered);
    }
    int status = 0;
    if (copy < 0 || waitpid(copy, &status, 0) != copy || status != W_EXITCODE(kAnswered, 0)) break;
  }
  _exit(0);
}

// The worker's own next job, or else the last of the longest queue.
std::optional<size_t> take(std::vector<std::deque<size_t>>& queues, size_t worker) {
  if (auto& own = queues[worker]; !own.empty()) {
    const size_t job = own.front();
    own.pop_front();
    return job;
  }
  auto& longest = *std::ranges::max_element(queues, {}, &std::deque<size_t>::size);
  if (longest.empty()) return {};
  const size_t job = longest.back();
  longest.pop_back();
  return job;
}

}  // namespace

void serve_workers(const Channel& control, const JobHandler& handle) {
  // The host program's handlers would print a slow stack trace for each crash.
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  signal(SIGCHLD, SIG_IGN);
  limit(RLIMIT_CORE, 0);
  while (const auto channel = control.receive_channel()) {
    if (fork_dependent() == 0) work(*channel, handle);
  }
  _exit(0);
}

int Workers::send(size_t worker, const Job& job) {
  const auto message = nlohmann::json::array({job.request, job.cpu_seconds, job.destroys});
  auto& channel = channels_[worker];
  if (channel && channel->send(message)) return channel->descriptor();
  auto pair = Channel::pair();
  if (!pair || !control_.send_channel(pair->second)) return -1;
  const Channel& fresh = channel.emplace(std::move(pair->first));
  return fresh.send(message) ? fresh.descriptor() : -1;
}

nlohmann::json Workers::receive(size_t worker) {
  auto& channel = channels_[worker];
  auto message = channel ? channel->receive() : std::nullopt;
  const uint64_t bytes = message ? (*message)[1].get<uint64_t>() : 0;
  peak_bytes_ = std::max(peak_bytes_, bytes);
  if (!message || bytes > kRetireBytes) channel.reset();
  return message ? std::move((*message)[0]) : nullptr;
}

std::vector<nlohmann::json> Workers::run(std::span<const Job> jobs,
                                         const std::function<bool()>& stop) {
  const size_t count = channels_.size();
  std::vector<std::deque<size_t>> queues(count);
  for (size_t job = 0; job < jobs.size(); ++job) queues[jobs[job].affinity % count].push_back(job);

  std::vector<nlohmann::json> replies(jobs.size());
  std::vector<size_t> running(count);
  std::vector<pollfd> waits(count, {.fd = -1, .events = POLLIN, .revents = 0});
  const auto busy = [](const pollfd& wait) { return wait.fd >= 0; };
  while (!stop()) {
    for (size_t worker = 0; worker < count; ++worker) {
      while (!busy(waits[worker])) {
        const auto job = take(queues, worker);
        if (!job) break;
        running[worker] = *job;
        waits[worker].fd = send(worker, jobs[*job]);
      }
    }
    if (std::ranges::none_of(waits, busy)) break;
    if (poll(waits.data(), count, 20) <= 0) continue;
    for (size_t worker = 0; worker < count; ++worker) {
      if (waits[worker].revents == 0) continue;
      replies[running[worker]] = receive(worker);
      waits[worker].fd = -1;
    }
  }
  for (size_t worker = 0; worker < count; ++worker) {
    if (busy(waits[worker])) channels_[worker].reset();
  }
  return replies;
}

}  // namespace hone
