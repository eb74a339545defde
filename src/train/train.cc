#include "train/train.h"

#include "support/interrupt.h"

namespace hone::train {
namespace {

// Orders are judged this many at a time, between looks at the clock.
constexpr size_t kAtOnce = 8;
constexpr size_t kFinalists = 6;
constexpr size_t kRounds = 9;
// A timed gain of less than this is not believed.
constexpr double kLeastGain = 0.01;

struct Entrant {
  Order order;
  Trial trial;
  double fitness;
};

// The best of many timings is partly luck, so the best few and the start are timed again in turns.
Result<> time_again(Trials& trials, std::span<Entrant> entrants) {
  std::vector<std::vector<double>> least(entrants.size());
  for (size_t round = 0; round < kRounds; ++round) {
    for (size_t at = 0; at < entrants.size(); ++at) {
      HONE_CHECK(trials.repeat(entrants[at].trial));
      least[at].resize(entrants[at].trial.costs.size(), HUGE_VAL);
      std::ranges::transform(least[at], entrants[at].trial.costs, least[at].begin(),
                             std::ranges::min);
    }
  }
  for (size_t at = 0; at < entrants.size(); ++at) {
    entrants[at].trial.costs = least[at];
    entrants[at].fitness = (total(least[0]) / total(least[at])) - (at == 0 ? 0 : kLeastGain);
  }
  return {};
}

class Course {
 public:
  Course(Trials& trials, Entrant start, const Limits& limits)
      : trials_(trials), limits_(limits), entrants_{std::move(start)} {
    if (trials.is_timed() && limits.deadline != Clock::time_point::max())
      limits_.deadline = later(limits.deadline,
                               -1.2 * total(entrants_[0].trial.costs) * (kFinalists + 1) * kRounds);
  }

  std::vector<Score> judge(std::span<const Order> orders) {
    std::vector<Score> scores;
    auto last = Clock::duration::zero();
    while (!orders.empty() && made_.trials < limits_.trials &&
           Clock::now() + last < limits_.deadline && !interrupted()) {
      const auto began = Clock::now();
      const auto some =
          orders.first(std::min({orders.size(), kAtOnce, limits_.trials - made_.trials}));
      for (size_t at = 0; const Trial& trial : trials_.run(some))
        scores.push_back(note(some[at++], trial));
      orders = orders.subspan(some.size());
      last = Clock::now() - began;
    }
    return scores;
  }

  void close_generation(std::span<const double> members) {
    made_.generations.push_back({made_.trials, std::ranges::max(members),
                                 total(members) / static_cast<double>(members.size())});
  }

  const Entrant& best() const {
    return *std::ranges::max_element(entrants_, {}, &Entrant::fitness);
  }
  uint64_t count() const { return made_.trials; }

  Result<Learnt> finish() {
    if (trials_.is_timed() && !interrupted()) {
      HONE_CHECK(time_again(trials_, entrants_));
    }
    made_.order = best().order;
    made_.before = entrants_[0].trial.costs;
    made_.after = best().trial.costs;
    return std::move(made_);
  }

 private:
  Score note(const Order& order, const Trial& trial) {
    ++made_.trials;
    if (!trial.fault.empty()) {
      made_.failures += interrupted() ? 0 : 1;
      return {0, trial.used};
    }
    const double fitness = total(entrants_[0].trial.costs) / total(trial.costs);
    if (std::ranges::none_of(
            entrants_, [&](const Entrant& each) { return each.trial.objects == trial.objects; }))
      entrants_.push_back({order, trial, fitness});
    std::ranges::stable_sort(std::span(entrants_).subspan(1), std::greater(), &Entrant::fitness);
    if (entrants_.size() > kFinalists + 1) entrants_.pop_back();
    return {fitness, trial.used};
  }

  Trials& trials_;
  Limits limits_;
  std::vector<Entrant> entrants_;  // The start, and then the best.
  Learnt made_ = {};
};

}  // namespace

Result<Learnt> learn(Trials& trials, const Order& start, Strategy& strategy, const Limits& limits,
                     const std::function<void(uint64_t, double)>& progress) {
  HONE_CHECK(trials.prepare());
  const Trial first = trials.run({&start, 1})[0];
  if (!first.fault.empty()) return interrupted() ? interruption() : failure("{}", first.fault);
  Course course(trials, {start, first, 1}, limits);
  const auto judge = [&](std::span<const Order> orders) {
    std::vector<Score> scores = course.judge(orders);
    progress(course.count(), course.best().fitness);
    return scores;
  };
  strategy({start, judge, std::bind_front(&Course::close_generation, &course)},
           Random(limits.seed));
  return course.finish();
}

}  // namespace hone::train
