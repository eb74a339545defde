#include "tune/speed/workload.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "search/statistics.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/targets.h"
#include "tune/build.h"
#include "tune/speed/sampler.h"

namespace hone {
namespace {

constexpr double kShortestRun = 0.02;
constexpr size_t kCalibrationRuns = 3;
constexpr double kSamplesInRun = 4000;
constexpr double kLeastSamplePeriod = 50e-6;
constexpr const char* kRunVariable = "HONE_RUN";

// A program may leave its process group, as timeout(1) does, but it keeps its environment.
void end_strays(const fs::path& session) {
  const std::string mark = formatted("{}={}", kRunVariable, session.string()) + '\0';
  for (bool found = true; std::exchange(found, false);) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
      const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
      if (id > 0 && read_file(entry.path() / "environ").value_or("").contains(mark)) {
        found = kill(id, SIGKILL) == 0 || found;
      }
    }
  }
}

// A pipe, and a hash of what has come through it.
class Output {
 public:
  Output() {
    std::array<int, 2> ends = {-1, -1};
    std::ignore = pipe2(ends.data(), O_CLOEXEC);
    reading_ = Descriptor(ends[0]);
    writing_ = Descriptor(ends[1]);
    fcntl(reading_.get(), F_SETFL, O_NONBLOCK);
    fcntl(reading_.get(), F_SETPIPE_SZ, buffer_.size());
    XXH3_64bits_reset(&state_);
  }

  void drain() {
    const ssize_t got = read(reading_.get(), buffer_.data(), buffer_.size());
    if (got <= 0) return;
    bytes_ += got;
    XXH3_64bits_update(&state_, buffer_.data(), got);
  }

  int reading() const { return reading_.get(); }
  int writing() const { return writing_.get(); }
  uint64_t bytes() const { return bytes_; }
  Hash hash() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
  Descriptor reading_;
  Descriptor writing_;
  std::vector<char> buffer_ = std::vector<char>(1 << 20);
  uint64_t bytes_ = 0;
};

std::map<fs::path, fs::file_time_type> dates_of(const Paths& paths) {
  std::map<fs::path, fs::file_time_type> dates;
  std::error_code ignored;
  for (const fs::path& path : paths) dates[path] = fs::last_write_time(path, ignored);
  return dates;
}

}  // namespace

Workload::Workload(std::string command, fs::path session)
    : command_(std::move(command)),
      session_(std::move(session)),
      watchdog_([this] { end_strays(session_); }) {}

void Workload::set_target(const std::string& triple, std::span<const std::string> arguments) {
  if (!targets::is_emulated(triple)) return;
  emulated_ = triple;
  for (size_t at = 1; at < arguments.size(); ++at) {
    if (arguments[at - 1] == "-target-cpu") cpu_ = arguments[at];
  }
}

Result<Workload::Observation> Workload::observe(const Version& version, double limit_seconds,
                                                bool sampled) const {
  if (version) HONE_CHECK(version->install());
  Output output;
  std::optional<Sampler> sampler;
  std::optional<Meter> meter;
  std::map<std::string, std::string> environment = {{kRunVariable, session_}};
  if (is_modelled())
    environment.insert_range(meter.emplace(HONE_TRY(Meter::create(emulated_, cpu_))).environment());
  if (sampled && !meter) sampler.emplace(std::max(kLeastSamplePeriod, seconds_ / kSamplesInRun));
  const bool interruptible = !interrupted();
  Observation seen;
  const auto began = Clock::now();
  {
    Process process = HONE_TRY(Process::start({.arguments = {"/bin/sh", "-c", command_},
                                               .environment = environment,
                                               .log = expected_ ? "/dev/null" : session_ / "log",
                                               .output = output.writing()}));
    const Descriptor ending(static_cast<int>(syscall(SYS_pidfd_open, process.id(), 0)));
    if (!ending) return failure("cannot wait for the workload: {}", std::strerror(errno));
    std::array waits = {pollfd{.fd = ending.get(), .events = POLLIN, .revents = 0},
                        pollfd{.fd = output.reading(), .events = POLLIN, .revents = 0}};
    while (waits[0].revents == 0 && seen.run.seconds <= limit_seconds &&
           !(interruptible && interrupted())) {
      poll(waits.data(), waits.size(), 50);
      seen.run.seconds = seconds_since(began);
      output.drain();
      if (sampler) sampler->drain();
    }
    if (waits[0].revents == 0) seen.run.fault = kTooSlow;
    if (waits[0].revents != 0) seen.behaviour.status = HONE_TRY(process.wait());
  }
  end_strays(session_);
  if (interruptible && interrupted()) return interruption();
  seen.behaviour.bytes = output.bytes();
  seen.behaviour.output = output.hash();
  Samples samples = sampler ? sampler->samples() : Samples();
  seen.run.wall_seconds = seen.run.seconds;
  if (meter) seen.run.seconds = total_of(samples = meter->samples());
  if (!sampled) return seen;
  for (const Snapshot::File& file : version->files()) {
    for (const auto& [name, seconds] : by_function(file.copy, samples[file.path])) {
      seen.run.functions[name] += seconds;
    }
  }
  return seen;
}

Result<Run> Workload::run(const Version& version, double limit_seconds, bool sampled) const {
  Observation seen = HONE_TRY(observe(version, limit_seconds, sampled));
  if (seen.run.fault.empty() && seen.behaviour != expected_) {
    seen.run.fault = seen.behaviour.status == 0
                         ? kOtherOutput
                         : formatted("failed with exit status {}", seen.behaviour.status);
  }
  return seen.run;
}

Result<> Workload::calibrate(const Paths& outputs, double seconds_left) {
  const auto dates = dates_of(outputs);
  const Observation first = HONE_TRY(observe(nullptr, seconds_left, false));
  if (!first.run.fault.empty()) {
    return bad_input(
        "the --run command did not end within the budget\n"
        "It runs many times. Give it a smaller input: 0.1 to 1 s is best.");
  }
  if (first.behaviour.status != 0) {
    return bad_input(
        "the --run command fails before any tuning, with exit status {}{}\n"
        "It runs in this folder, with no standard input.",
        first.behaviour.status, tail_of(session_ / "log"));
  }
  if (dates != dates_of(outputs)) {
    return bad_input(
        "the --run command builds the program again\n"
        "It should only run it, as in: --run './program input'");
  }
  if (first.run.seconds == 0) {
    return bad_input(
        "the program is for {}, and the --run command ran nothing under a qemu that loads plugins\n"
        "Name the emulator, as in: --run 'qemu-ARCH ./program input'",
        emulated_);
  }
  expected_ = first.behaviour;
  modelled_seconds_ = first.run.seconds;
  std::vector<double> times = {first.run.wall_seconds};
  // One run of a long workload already shows that the budget is too small.
  while (times.size() < kCalibrationRuns && times[0] * 10 < seconds_left) {
    const Run next = HONE_TRY(run(nullptr, 10 + (10 * times[0])));
    if (!next.fault.empty()) return varies(next.fault);
    times.push_back(next.wall_seconds);
  }
  seconds_ = search::median(times);
  if (seconds_ >= kShortestRun) return {};
  return bad_input(
      "the --run command is too short to time: it takes {:.1f} ms, and the least is {:.0f} ms\n"
      "Give it a larger input: 0.1 to 1 s is best.",
      1000 * seconds_, 1000 * kShortestRun);
}

std::unexpected<Error> varies(const std::string& fault) {
  return bad_input(
      "the --run command's output varies: with the same program, another run {}\n"
      "Its standard output shows that a candidate is right. Send times, dates and the like to "
      "standard error, and fix any random seed.",
      fault);
}

}  // namespace hone
