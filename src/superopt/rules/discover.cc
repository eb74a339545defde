#include "superopt/rules/discover.h"

#include <cmath>

#include "superopt/region.h"
#include "superopt/rules/generalize.h"
#include "superopt/rules/rewriter.h"
#include "superopt/rules/windows.h"
#include "support/interrupt.h"
#include "support/parallel.h"

namespace hone::superopt {
namespace {

constexpr size_t kFirstRound = 64;
// Evaluations for a window at its first visit, by its length. Each further visit has four times as
// many.
constexpr std::array<uint64_t, 6> kFirstTrials = {0, 1000, 3000, 6000, 8000, 9000};
// Where all instructions are of one size, a gain takes a whole one away. Such gains are rarer and
// simpler, so windows are longer and visits shorter.
constexpr std::array<uint64_t, kMaxRuleLength + 1> kFirstTrialsOfOneSize = {
    0, 300, 1000, 2000, 2700, 3000, 3000, 3000, 3000};
// Of the gain in a window that stands once, a window that covers it finds about this much.
constexpr double kCovered = 0.8;
constexpr unsigned kMaxVisits = 3;
constexpr double kProofSeconds = 1;

struct Visit {
  Hash key;
  const Window* window;
  uint64_t trials;
  double promise;
  std::optional<std::string> rule = {};
  Tally tally = {};
};

bool is_of_one_size(const Repertoire& repertoire, std::span<const Unit> units) {
  std::set<double> sizes;
  for (const Unit& unit : units) {
    for (const auto& [stretch, weight] : unit.stretches) {
      if (const auto price = price_of(repertoire.assembler, stretch.code))
        sizes.insert(static_cast<double>(price->bytes) / static_cast<double>(stretch.code.size()));
      if (sizes.size() > 1) return false;
    }
  }
  return true;
}

class Discoverer {
 public:
  Discoverer(const Repertoire& repertoire, std::span<const Unit> units, const Limits& limits,
             size_t threads)
      : repertoire_(repertoire), units_(units), limits_(limits), workspaces_(threads) {
    if (limits.goal == Goal::Size && is_of_one_size(repertoire, units))
      first_trials_ = kFirstTrialsOfOneSize;
  }

  Discovery run(const Rules& known) {
    rules_ = known;
    auto rewriting = Clock::duration::zero();
    for (size_t round = kFirstRound;; round += round / 2) {
      const auto began = Clock::now();
      const std::vector<Unit> rewritten = rewrite_with_proved_rules();
      rewriting = Clock::now() - began;
      if (must_stop(2 * rewriting)) break;
      Windows windows;
      for (const Unit& unit : rewritten) {
        for (const auto& [stretch, weight] : unit.stretches)
          add_windows(repertoire_, stretch, weight, first_trials_.size() - 1, windows);
      }
      std::vector<Visit> visits = choose(windows, round);
      if (visits.empty()) break;
      for_each(visits.size(), [&](size_t at, Workspace& workspace) {
        if (!must_stop(rewriting)) search_window(visits[at], workspace);
      });
      for (const Visit& visit : visits) note(visit);
    }
    return std::move(made_);
  }

 private:
  bool must_stop(Clock::duration reserve) const {
    return interrupted() || Clock::now() + reserve >= limits_.deadline;
  }

  void for_each(size_t count, const std::function<void(size_t, Workspace&)>& work) {
    std::atomic<size_t> next = 0;
    in_parallel(workspaces_.size(), workspaces_.size(), [&](size_t thread) {
      for (size_t at = next++; at < count; at = next++) work(at, workspaces_[thread]);
    });
  }

  std::vector<Unit> rewrite() {
    Rewriter rewriter(repertoire_.description, limits_.goal);
    std::erase_if(rules_, [&](const std::string& rule) { return !rewriter.add(rule); });
    std::vector<Unit> units(units_.begin(), units_.end());
    made_.used.assign(units.size(), {});
    made_.gains.assign(units.size(), 0);
    for (size_t index = 0; index < units.size(); ++index) {
      auto& stretches = units[index].stretches;
      std::vector<std::vector<Change>> changes(stretches.size());
      for_each(stretches.size(), [&](size_t at, Workspace& /*workspace*/) {
        changes[at] = rewriter.rewrite(repertoire_.assembler, stretches[at].first);
      });
      for (size_t at = 0; at < changes.size(); ++at) {
        for (const Change& change : changes[at]) {
          made_.used[index].insert(*change.rule);
          made_.gains[index] += change.gain * stretches[at].second;
        }
      }
    }
    return units;
  }

  std::vector<Unit> rewrite_with_proved_rules() {
    for (;;) {
      std::vector<Unit> units = rewrite();
      std::vector<std::string> unproved;
      for (const auto& used : made_.used) {
        std::ranges::copy_if(used, std::back_inserter(unproved),
                             [&](const std::string& rule) { return proved_.insert(rule).second; });
      }
      std::vector<uint8_t> holds(unproved.size());
      for_each(unproved.size(), [&](size_t at, Workspace& workspace) {
        const auto rule = parse_rule(repertoire_.description, unproved[at]);
        holds[at] = rule && is_proved(repertoire_, *rule, workspace) ? 1 : 0;
      });
      if (!std::ranges::contains(holds, 0)) return units;
      for (size_t at = 0; at < unproved.size(); ++at) {
        if (holds[at] == 0) rules_.erase(unproved[at]);
      }
    }
  }

  // A window that gave nothing is less likely to next time, and dearer.
  std::vector<Visit> choose(const Windows& windows, size_t count) {
    std::vector<Visit> visits;
    for (const auto& [key, window] : windows) {
      const auto earlier = visits_.find(key);
      const unsigned times = earlier == visits_.end() ? 0 : earlier->second;
      const uint64_t trials = first_trials_[window.stretch.code.size()] << (2 * times);
      if (times < kMaxVisits)
        visits.push_back({key, &window, trials,
                          (window.weight - kCovered) / static_cast<double>(trials << times)});
    }
    std::ranges::sort(visits, std::greater(),
                      [](const Visit& visit) { return std::pair(visit.promise, visit.key); });
    const auto beyond = std::ranges::find_if(visits, [&](const Visit& visit) {
      if (count-- == 0 || spent_ + visit.trials > limits_.trials.value_or(UINT64_MAX)) return true;
      spent_ += visit.trials;
      return false;
    });
    visits.erase(beyond, visits.end());
    return visits;
  }

  void search_window(Visit& visit, Workspace& workspace) const {
    const Stretch& stretch = visit.window->stretch;
    const Limits limits = {limits_.goal, limits_.deadline, visit.trials,
                           combine(limits_.seed, visit.key + visit.trials), kProofSeconds};
    const Cells writable = (repertoire_.scalars | repertoire_.flags) &
                           ~cell_bit(repertoire_.description.convention.stack.cell);
    const auto found = improve_region(repertoire_, stretch.code, stretch.live, writable, limits,
                                      {&workspace, 1}, visit.tally);
    const auto before = price_of(repertoire_.assembler, stretch.code);
    if (!found || !before ||
        before->rank(limits_.goal) - found->price.rank(limits_.goal) < kLeastRuleGain)
      return;
    if (const auto rule = generalize(repertoire_, {stretch, found->code}, workspace))
      visit.rule = text_of(repertoire_.description, *rule);
  }

  void note(const Visit& visit) {
    ++visits_[visit.key];
    made_.searched += visit.tally.counts.proposals > 0 ? 1 : 0;
    made_.tally.add(visit.tally);
    if (!visit.rule || !rules_.insert(*visit.rule).second) return;
    proved_.insert(*visit.rule);
    if (limits_.trace) limits_.trace(formatted("{:.0f}: {}", visit.window->weight, *visit.rule));
  }

  const Repertoire& repertoire_;
  std::span<const Unit> units_;
  const Limits& limits_;
  std::vector<Workspace> workspaces_;
  std::span<const uint64_t> first_trials_ = kFirstTrials;
  Rules rules_;
  Rules proved_;  // Or refuted, and then no longer among the rules.
  std::unordered_map<Hash, unsigned> visits_;
  uint64_t spent_ = 0;
  Discovery made_;
};

}  // namespace

Discovery discover(const Repertoire& repertoire, std::span<const Unit> units, const Rules& known,
                   const Limits& limits, size_t threads) {
  return Discoverer(repertoire, units, limits, threads).run(known);
}

}  // namespace hone::superopt
