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
void start_timer(const nlohmann::json& job) {
  const auto micros = static_cast<long>(job[1].get<double>() * 1e6);
  const itimerval timer{.it_interval = {},
                        .it_value = {.tv_sec = micros / 1000000, .tv_usec = micros % 1000000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void answer(const Channel& channel, const nlohmann::json& job, const JobHandler& handle) {
  start_timer(job);
  nlohmann::json reply = handle(job[0]);
  const itimerval off{};
  setitimer(ITIMER_PROF, &off, nullptr);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  channel.send(nlohmann::json::array({std::move(reply), usage.ru_maxrss * 1024}));
}

[[noreturn]] void work(const Channel& channel, const JobHandler& handle) noexcept {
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

// Jobs that have not been sent, by the worker that they are meant for. The longest go first.
class Backlog {
 public:
  Backlog(std::span<const Job> jobs, size_t workers) : jobs_(jobs), queues_(workers) {
    for (size_t job = 0; job < jobs.size(); ++job)
      queues_[jobs[job].affinity % workers].push_back(job);
    for (auto& queue : queues_) {
      std::ranges::stable_sort(queue, std::greater(),
                               [&](size_t job) { return jobs[job].cpu_seconds; });
    }
  }

  // An idle worker gets its own next job, or else the last of the longest queue. A busy one gets a
  // job ahead, so that it need not wait for it, unless that is one that an idle worker might want.
  std::optional<size_t> take(size_t worker, size_t in_hand) {
    auto& own = queues_[worker];
    if (in_hand > 0 && (in_hand >= kJobsInHand || own.size() <= 2 || jobs_[own[0]].destroys))
      return {};
    auto& from =
        own.empty() ? *std::ranges::max_element(queues_, {}, &std::deque<size_t>::size) : own;
    if (from.empty()) return {};
    const auto place = own.empty() ? std::prev(from.end()) : from.begin();
    const size_t job = *place;
    from.erase(place);
    return job;
  }

  void put_back(size_t worker, std::deque<size_t>& jobs) {
    queues_[worker].insert(queues_[worker].begin(), jobs.begin(), jobs.end());
    jobs.clear();
  }

 private:
  static constexpr size_t kJobsInHand = 3;

  std::span<const Job> jobs_;
  std::vector<std::deque<size_t>> queues_;
};

// Returns only in a worker.
Channel fork_workers(const Channel& control) {
  // The host program's handlers would print a slow stack trace for each crash.
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  signal(SIGCHLD, SIG_IGN);
  limit(RLIMIT_CORE, 0);
  while (auto channel = control.receive_channel()) {
    if (fork_dependent() != 0) continue;
    signal(SIGCHLD, SIG_DFL);
    limit(RLIMIT_DATA, kWorkerMemoryLimit);
    return std::move(*channel);
  }
  _exit(0);
}

}  // namespace

void serve_workers(const Channel& control, const JobHandler& handle) {
  work(fork_workers(control), handle);
}

nlohmann::json fork_for_each_job(const Channel& control) {
  const Channel channel = fork_workers(control);
  while (const auto job = channel.receive()) {
    const pid_t copy = fork_dependent();
    if (copy == 0) {
      start_timer(*job);
      return (*job)[0];
    }
    int status = 0;
    rusage usage{};
    const bool done = copy > 0 && wait4(copy, &status, 0, &usage) == copy && status == 0;
    channel.send(nlohmann::json::array(
        {done ? nlohmann::json(true) : nlohmann::json(), usage.ru_maxrss * 1024}));
  }
  _exit(0);
}

bool Workers::send(size_t worker, const Job& job, bool idle) {
  const auto message = nlohmann::json::array({job.request, job.cpu_seconds, job.destroys});
  auto& channel = channels_[worker];
  // The death of a worker with jobs in hand shows when its replies are read.
  if (channel && (channel->send(message) || !idle)) return true;
  auto pair = Channel::pair();
  if (!pair || !control_.send_channel(pair->second)) return false;
  return channel.emplace(std::move(pair->first)).send(message);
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
  Backlog backlog(jobs, count);
  std::vector<nlohmann::json> replies(jobs.size());
  std::vector<std::deque<size_t>> in_hand(count);
  std::vector<pollfd> waits(count);
  const auto supply = [&](size_t worker) {
    auto& own = in_hand[worker];
    while (const auto job = backlog.take(worker, own.size())) {
      if (send(worker, jobs[*job], own.empty())) own.push_back(*job);
    }
    const auto& channel = channels_[worker];
    waits[worker] = {
        .fd = channel && !own.empty() ? channel->descriptor() : -1, .events = POLLIN, .revents = 0};
  };
  const auto collect = [&](size_t worker) {
    replies[in_hand[worker].front()] = receive(worker);
    in_hand[worker].pop_front();
    if (!channels_[worker]) backlog.put_back(worker, in_hand[worker]);
  };
  while (!stop()) {
    for (size_t worker = 0; worker < count; ++worker) supply(worker);
    if (std::ranges::all_of(in_hand, &std::deque<size_t>::empty)) break;
    if (poll(waits.data(), count, 20) <= 0) continue;
    for (size_t worker = 0; worker < count; ++worker) {
      if (waits[worker].revents != 0) collect(worker);
    }
  }
  for (size_t worker = 0; worker < count; ++worker) {
    if (!in_hand[worker].empty()) channels_[worker].reset();
  }
  return replies;
}

}  // namespace hone
