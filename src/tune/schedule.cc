#include "tune/schedule.h"

#include <cmath>
#include <thread>

#include "recipe/pool.h"
#include "support/format.h"

namespace hone {
namespace {

// Units in a wave start from the same experience and pool what they learn when it ends.
constexpr size_t kWaveSize = 8;
// A shorter slice would only price the unit and confirm it.
constexpr double kLeastTrials = 3;
// A sweep should be worth several times what it costs to start and confirm its units.
constexpr double kSweepWorth = 12;
constexpr int kMaxSweeps = 5;

struct Slice {
  UnitSearch* unit;
  double weight;
};

// The cost of a trial grows with the unit, so an equal gain a byte earns an equal number of trials.
std::vector<Slice> plan_sweep(Units units, double core_seconds, double trials) {
  std::vector<Slice> slices;
  for (const auto& unit : units) {
    if (unit->promise() > 0) slices.push_back({.unit = unit.get(), .weight = unit->promise()});
  }
  std::ranges::stable_sort(slices, std::greater(), &Slice::weight);
  std::vector<Slice> affordable;
  for (const Slice& slice : slices) {
    const double least = slice.unit->least_seconds();
    if (core_seconds < least || (trials < kLeastTrials && !affordable.empty())) continue;
    core_seconds -= 2 * least;
    trials -= 2 * kLeastTrials;
    affordable.push_back(slice);
  }
  return affordable;
}

class Sweep {
 public:
  Sweep(std::vector<Slice> slices, double seconds, double trials, size_t jobs)
      : slices_(std::move(slices)), seconds_(seconds), jobs_(jobs) {
    for (const Slice& slice : slices_) {
      weight_left_ += slice.weight;
      least_left_ += slice.unit->least_seconds();
    }
    const double spare =
        std::max(0.0, trials - (kLeastTrials * static_cast<double>(slices_.size())));
    trials_per_weight_ = spare / weight_left_;
  }

  void run(search::Experience& experience, bool keep_servers,
           const std::function<void()>& checkpoint) {
    const size_t size = std::isinf(seconds_) ? kWaveSize : std::max(kWaveSize, jobs_);
    for (size_t first = 0; first < slices_.size() && !interrupted(); first += size) {
      run_wave(std::span(slices_).subspan(first, std::min(size, slices_.size() - first)),
               experience, keep_servers);
      checkpoint();
    }
  }

 private:
  // Time that earlier waves left, or overran, is shared by the rest.
  void run_wave(std::span<const Slice> wave, search::Experience& experience, bool keep_servers) {
    const size_t lanes = wave.size() >= 4 * jobs_ ? jobs_ : std::max<size_t>(1, jobs_ / 4);
    const size_t workers = jobs_ / std::min(lanes, wave.size());
    const double left = seconds_ - seconds_since(began_);
    const double spare = std::max(0.0, (left * static_cast<double>(jobs_)) - least_left_);
    const double seconds_per_weight = spare / weight_left_;

    const search::Experience origin = experience;
    std::vector<search::Experience> learnt(wave.size(), origin);
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t index = next++; index < wave.size() && !interrupted(); index = next++) {
        const auto [unit, weight] = wave[index];
        const double share = unit->least_seconds() + (weight * seconds_per_weight);
        const double seconds =
            std::min(share / static_cast<double>(workers), seconds_ - seconds_since(began_));
        if (seconds <= 0) continue;
        unit->run_slice(seconds, kLeastTrials + (weight * trials_per_weight_), workers,
                        learnt[index]);
        if (!keep_servers) unit->rest();
      }
    };
    {
      std::vector<std::jthread> threads(lanes);
      for (auto& thread : threads) thread = std::jthread(work);
    }
    for (size_t index = 0; index < wave.size(); ++index) {
      experience.absorb(learnt[index], origin);
      weight_left_ -= wave[index].weight;
      least_left_ -= wave[index].unit->least_seconds();
    }
  }

  std::vector<Slice> slices_;
  Clock::time_point began_ = Clock::now();
  double seconds_;
  size_t jobs_;
  double weight_left_ = 0;
  double least_left_ = 0;
  double trials_per_weight_ = 0;
};

// Each sweep is twice as long as the one before, so that a first result comes soon.
int count_sweeps(Units units, double core_seconds, double trials) {
  double least_seconds = 0;
  for (const auto& unit : units) least_seconds += unit->least_seconds();
  const double least_trials = 2 * kLeastTrials * static_cast<double>(units.size());
  const double affordable =
      std::min(core_seconds / least_seconds, trials / least_trials) / kSweepWorth;
  return static_cast<int>(
      std::clamp<double>(std::log2(1 + std::max(0.0, affordable)), 1, kMaxSweeps));
}

template <class Item>
void trace_records(std::span<const Item> items,
                   std::span<const search::Experience::Record> records) {
  for (size_t gene = 0; gene < records.size(); ++gene) {
    if (records[gene].tries == 0) continue;
    print_line(stderr, "experience: {} tried {} times for {:.3f}% each", items[gene].name,
               records[gene].tries, records[gene].reward / records[gene].tries);
  }
}

}  // namespace

void search_units(Units units, double seconds, double trials, const TuneOptions& options,
                  search::Experience experience, const std::function<void()>& checkpoint) {
  const auto began = Clock::now();
  const auto cores = static_cast<double>(options.jobs);
  for (int sweeps = count_sweeps(units, seconds * cores, trials); sweeps > 0; --sweeps) {
    double trials_left = trials;
    for (const auto& unit : units) trials_left -= unit->trials();
    const double fraction = 1 / (std::exp2(sweeps) - 1);
    const double sweep_seconds = (seconds - seconds_since(began)) * fraction;
    const double sweep_trials = trials_left * fraction;
    Sweep(plan_sweep(units, sweep_seconds * cores, sweep_trials), sweep_seconds, sweep_trials,
          options.jobs)
        .run(experience, /*keep_servers=*/units.size() == 1, checkpoint);
  }
  for (const auto& unit : units) unit->rest();
  if (options.trace) {
    trace_records(pool::passes(), experience.steps());
    trace_records(pool::function_settings(), experience.settings());
  }
}

}  // namespace hone
