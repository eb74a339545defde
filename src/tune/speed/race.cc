#include "tune/speed/race.h"

#include <cmath>
#include <numeric>

namespace hone {
namespace {

constexpr size_t kMaxLaps = 7;
constexpr size_t kRepeatsKept = 40;
constexpr double kLeastNoise = 0.004;
constexpr double kUnknownNoise = 0.03;
// In standard errors, what a change must show to win.
constexpr double kWinningMargin = 2.2;
// Of the whole run, the least that is worth another lap, and the least that is kept at the end.
constexpr double kLeastWorth = 0.002;
constexpr double kLeastGain = 1.01;
// Each look at the pairs is a chance to be fooled, so there are few.
constexpr std::array<size_t, 3> kLooks = {Track::kLeastPairs, 20, 48};

double limit_for(double seconds) { return 0.1 + (3 * seconds); }

// The mean, without the highest and the lowest once there are enough.
double centre(std::vector<double> values) {
  if (values.size() < 5) return search::median(values);
  std::ranges::sort(values);
  return std::accumulate(values.begin() + 1, values.end() - 1, 0.0) /
         static_cast<double>(values.size() - 2);
}

double log_ratio(const Run& run, const Run& other, const Portion& portion) {
  return std::log((seconds_in(run, portion) + 1e-4) / (seconds_in(other, portion) + 1e-4));
}

}  // namespace

double seconds_in(const Run& run, const Portion& portion) {
  if (portion.empty()) return run.seconds;
  double seconds = 0;
  for (const auto& [symbol, own] : run.functions) seconds += portion.contains(symbol) ? own : 0;
  return seconds;
}

// The standard deviation of the logarithm of the ratio of two runs.
double Track::noise(const Portion& portion) const {
  if (repeats_.size() < 4) return kUnknownNoise;
  std::vector<double> sizes;
  sizes.reserve(repeats_.size());
  for (const auto& [first, second] : repeats_) {
    sizes.push_back(std::abs(log_ratio(first, second, portion)));
  }
  return std::max(kLeastNoise, 1.48 * search::median(sizes));
}

// Whether it should run again.
bool Track::judge(Entrant& entrant, const Runs& own, const Runs& others) const {
  const auto laps = static_cast<double>(own.size());
  double worth = 0;
  for (auto& [portion, verdict] : entrant.changes) {
    std::vector<double> differences;
    differences.reserve(own.size());
    for (size_t lap = 0; lap < own.size(); ++lap) {
      differences.push_back(log_ratio(own[lap], others[lap], portion));
    }
    const double gain = -centre(differences);
    const double margin = gain * std::sqrt(laps) / noise(portion);
    const auto ahead = std::ranges::count_if(differences, [](double one) { return one < 0; });
    verdict.ratio = std::exp(-gain);
    verdict.wins =
        own.size() > 1 && margin > kWinningMargin && static_cast<double>(ahead) > 0.7 * laps;
    const bool settled = verdict.wins && (own.size() > 3 || margin > 3 * kWinningMargin);
    if (!settled && margin > 0.3 * laps) {
      worth = std::max(worth, gain * seconds_in(others.back(), portion) / others.back().seconds);
    }
  }
  return worth > kLeastWorth;
}

Result<> Track::run_lap(const Version& incumbent, Runs& own, std::span<Entrant> entrants,
                        std::span<Runs> others, std::vector<size_t> running) {
  const bool sampled = entrants.empty() || !entrants[0].changes.contains({});
  for (size_t left = running.size(); left > 1; --left) {
    std::swap(running[left - 1], running[random_.below(left)]);
  }
  // In the middle, it is nearest to all the others.
  const size_t middle = (running.size() + random_.below(2)) / 2;
  running.insert(running.begin() + static_cast<ptrdiff_t>(middle), entrants.size());
  for (const size_t index : running) {
    const bool defends = index == entrants.size();
    const double usual = latest_seconds_ > 0 ? latest_seconds_ : workload_.seconds();
    const Run run =
        HONE_TRY(workload_.run(defends ? incumbent : entrants[index].version,
                               defends ? 10 + (10 * usual) : limit_for(usual), sampled));
    if (defends && !run.fault.empty()) return varies(run.fault);
    if (defends) latest_seconds_ = run.wall_seconds;
    if (!defends) entrants[index].fault = run.fault;
    Runs& runs = defends ? own : others[index];
    if (!runs.empty() && run.fault.empty()) repeats_.emplace_back(runs.back(), run);
    runs.push_back(run);
  }
  if (repeats_.size() > kRepeatsKept)
    repeats_.erase(repeats_.begin(), repeats_.end() - kRepeatsKept);
  return {};
}

Result<Run> Track::race(const Version& incumbent, std::span<Entrant> entrants,
                        Clock::time_point deadline, size_t least_laps) {
  Runs own;
  std::vector<Runs> others(entrants.size());
  std::vector<size_t> running(entrants.size());
  std::ranges::iota(running, 0);
  const auto has_time = [&] {
    return later(Clock::now(), latest_seconds_ * static_cast<double>(1 + running.size())) <
           deadline;
  };
  do {
    HONE_CHECK(run_lap(incumbent, own, entrants, others, running));
    std::erase_if(running, [&](size_t index) {
      if (!entrants[index].fault.empty()) return true;
      return !judge(entrants[index], others[index], own) && own.size() >= least_laps;
    });
  } while (!running.empty() && own.size() < kMaxLaps && has_time());
  std::ranges::sort(own, {}, &Run::seconds);
  return own[(own.size() - 1) / 2];
}

bool Track::Confirmation::is_gain() const {
  return speedup && speedup->low > 1 && speedup->estimate >= kLeastGain;
}

Result<Track::Confirmation> Track::confirm(const Version& original, const Version& winner,
                                           Clock::time_point deadline) {
  Confirmation result;
  std::vector<double> times;
  std::vector<double> differences;
  const double limit = 10 + (10 * workload_.seconds());
  for (const size_t pairs : kLooks) {
    const auto has_time = [&] { return later(Clock::now(), 2.2 * latest_seconds_) < deadline; };
    while (times.size() < pairs && (times.size() < kLeastPairs || has_time())) {
      const bool winner_first = random_.chance(0.5);
      Run before = HONE_TRY(workload_.run(winner_first ? winner : original, limit));
      Run after = HONE_TRY(workload_.run(winner_first ? original : winner, limit));
      if (winner_first) std::swap(before, after);
      if (!before.fault.empty()) return varies(before.fault);
      if (!after.fault.empty()) return Confirmation{.speedup = {}, .fault = after.fault};
      latest_seconds_ = before.wall_seconds;
      times.push_back(before.seconds);
      differences.push_back(std::log(before.seconds / after.seconds));
    }
    const auto logs = search::centre_of(differences, kConfidence).value_or(search::Interval{});
    result.seconds = search::median(times);
    result.speedup = {std::exp(logs.estimate), std::exp(logs.low), std::exp(logs.high)};
    if (result.is_gain() || result.speedup->high < kLeastGain || times.size() < pairs) break;
  }
  return result;
}

}  // namespace hone
