#include "tune/slurm.h"

#include <unistd.h>

#include <cmath>
#include <thread>

#include "compile/arguments.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/text.h"
#include "tune/build.h"

namespace hone {
namespace {

constexpr int kAttempts = 3;
// Slurm's usual MaxArraySize is one more.
constexpr size_t kMostTasks = 1000;
// For a task to be scheduled, and for its result to be seen.
constexpr double kSecondsToStart = 4;
constexpr double kSecondsBetweenQueries = 3;

constexpr const char* kScript = R"(#!/bin/sh
hone=$1
shift "$SLURM_ARRAY_TASK_ID"
exec "$hone" job "$1" 2>"$1/log"
)";

std::string name_for(Hash key) { return formatted("{:016x}", key); }

}  // namespace

double Cluster::seconds_for_each(size_t jobs, double seconds) const {
  const auto count = static_cast<double>(jobs);
  const double turns = std::ceil(count / static_cast<double>(options_.tasks.value_or(jobs)));
  return std::max(seconds / turns / 2, (seconds / turns) - kSecondsToStart);
}

// Returns what the command printed.
Result<std::string> Cluster::slurm(std::vector<std::string> arguments) const {
  const fs::path log = folder_ / formatted("slurm-{}.log", getpid());
  const std::string program = arguments[0];
  const Command command = {.arguments = std::move(arguments), .folder = folder_, .log = log};
  if (HONE_TRY(run_to_end(command)) != 0) return failure("{} failed{}", program, tail_of(log));
  return read_file(log);
}

Result<> Cluster::run_array(const std::vector<std::string>& names,
                            Clock::time_point deadline) const {
  std::vector<std::string> command = {
      "sbatch", "--parsable", "--job-name=hone", "--output=/dev/null",
      formatted("--array=1-{}%{}", names.size(), options_.tasks.value_or(names.size()))};
  command.append_range(split_arguments(options_.slurm_options));
  command.insert(command.end(), {"run.sh", resolved("/proc/self/exe")});
  command.append_range(names);
  const std::string printed = HONE_TRY(slurm(command));
  const auto lines = words(printed, '\n');
  if (lines.empty()) return failure("sbatch printed no job number");
  const std::string array(lines.back().substr(0, lines.back().find(';')));

  const auto count_done = [&] {
    return std::ranges::count_if(names,
                                 [&](auto& name) { return is_file(folder_ / name / kDoneFile); });
  };
  const ProgressLine progress([&] {
    return formatted("hone: Slurm job {}: {} of {} tasks done", array, count_done(), names.size());
  });
  for (auto asked = Clock::now(); count_done() < std::ssize(names);) {
    if (interrupted() || Clock::now() > deadline) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    if (seconds_since(asked) < kSecondsBetweenQueries) continue;
    // A controller that does not answer may come back, with the tasks still there.
    const auto queue = slurm({"squeue", "--noheader", "--name=hone", "--me", "--format=%F"});
    if (queue && !std::ranges::contains(words(*queue, '\n'), array)) return {};
    asked = Clock::now();
  }
  if (count_done() < std::ssize(names)) std::ignore = slurm({"scancel", array});
  return {};
}

Result<std::map<Hash, nlohmann::json>> Cluster::run(const std::map<Hash, nlohmann::json>& jobs,
                                                    double seconds) const {
  const auto deadline = later(Clock::now(), std::min(seconds, 1e8));
  std::vector<std::string> pending;
  for (const auto& [key, job] : jobs) {
    const fs::path own = folder_ / pending.emplace_back(name_for(key));
    std::error_code ignored;
    fs::create_directories(own, ignored);
    HONE_CHECK(write_message(own / kJobFile, job, Durability::Synced));
  }
  HONE_CHECK(write_atomically(folder_ / "run.sh", kScript));
  const auto is_done = [&](const std::string& name) { return is_file(folder_ / name / kDoneFile); };
  const auto is_over = [&] { return interrupted() || Clock::now() > deadline; };
  std::erase_if(pending, is_done);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    for (const auto names : std::views::chunk(pending, kMostTasks)) {
      const auto ran = is_over() ? Result<>() : run_array({std::from_range, names}, deadline);
      if (!ran && !interrupted()) return std::unexpected(ran.error());
    }
    std::erase_if(pending, is_done);
  }
  std::map<Hash, nlohmann::json> results;
  for (const auto& [key, job] : jobs)
    results[key] = read_message(folder_ / name_for(key) / kResultFile).value_or(nullptr);
  if (!pending.empty() && !interrupted()) {
    notes_.push_back(formatted(
        "{} of {} on Slurm {}; only what they had saved is used{}", pending.size(),
        counted(jobs.size(), "job"),
        is_over() ? "did not finish within the budget" : formatted("were lost {} times", kAttempts),
        tail_of(folder_ / pending[0] / "log")));
  }
  return results;
}

void Cluster::remove_results() const {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace hone
