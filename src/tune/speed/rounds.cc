#include "tune/speed/rounds.h"

#include <cmath>

#include "support/format.h"
#include "support/interrupt.h"

namespace hone {
namespace {

constexpr size_t kWidth = 6;  // Candidate programs in a round.
constexpr size_t kMaxBatches = 4;
constexpr double kLeastCompile = 0.015;
constexpr search::Cost kStartingCost = 100'000'000;
// Timing a candidate takes about this many runs, and compiling for it may take as long.
constexpr double kRunsForTrial = 2.5;
// A smaller share of the run has too few samples to show a gain.
constexpr double kLeastShare = 0.01;
// After this many rounds with nothing new to time, there is nothing left to try.
constexpr size_t kMaxIdleRounds = 12;

}  // namespace

Rounds::Rounds(SplitProgram& program, Version incumbent, Track& track, const TuneOptions& options,
               SpeedProgress& progress)
    : program_(program),
      incumbent_(std::move(incumbent)),
      track_(track),
      options_(options),
      progress_(progress),
      random_(options.seed),
      timed_({incumbent_->hash()}) {
  for (const Target& target : program.targets()) {
    Search& search = *searches_.emplace_back(std::make_unique<Search>(
        SpeedSpace(program.triple(), target.facts.shape, target.facts.loops, target.facts.work)));
    search.cost = kStartingCost;
    search.seen = {target.best.parts};
    const search::Genome genome = search.space.genome(target.best.recipe);
    auto* make = options.strategy == search::make_local_search ? search::make_guided_search
                                                               : options.strategy;
    search.strategy = make(search.space.space(), {genome, search.cost, genome.sequence});
  }
}

void Rounds::take_shares(const Run& run) {
  run_seconds_ = run.wall_seconds;
  double sampled = 0;
  for (size_t index = 0; index < searches_.size(); ++index) {
    sampled += searches_[index]->share = seconds_in(run, program_.targets()[index].portion);
  }
  sampled_ = sampled > 0;
  for (size_t index = 0; index < searches_.size(); ++index) {
    double& share = searches_[index]->share;
    share = sampled_ ? share / sampled : program_.targets()[index].share;
  }
}

// Each search earns time for compiling in proportion to its share of the run.
void Rounds::begin_round(size_t width) {
  const double seconds = kRunsForTrial * run_seconds_ * static_cast<double>(width * options_.jobs);
  for (size_t index = 0; index < searches_.size(); ++index) {
    Search& search = *searches_[index];
    search.trials.clear();
    const double places = static_cast<double>(width) * (sampled_ ? 1 : search.share);
    search.places =
        search.share < kLeastShare ? 0 : static_cast<size_t>(places + random_.fraction());
    const double most = 2 * (places + 1) * (program_.targets()[index].best.seconds + kLeastCompile);
    search.credit = std::min(search.credit + (seconds * search.share), most);
  }
}

// False if no search could afford a proposal, or had a place for one.
bool Rounds::propose_and_compile() {
  Changes orders;
  for (size_t index = 0; index < searches_.size(); ++index) {
    Search& search = *searches_[index];
    const double each = program_.targets()[index].best.seconds + kLeastCompile;
    const size_t count =
        std::min(search.places, static_cast<size_t>(std::max(0.0, search.credit / each)));
    if (count == 0) continue;
    for (auto& genome : search.strategy->propose(count, random_, search.experience)) {
      Trial& trial = search.trials.emplace_back(genome, Variant{search.space.recipe(genome)});
      orders.push_back({index, &trial.variant});
    }
  }
  std::ranges::stable_sort(orders, std::greater(), [&](const SplitProgram::Order& order) {
    return program_.targets()[order.target].best.seconds;
  });
  program_.compile(orders);
  for (const auto [index, variant] : orders) {
    Search& search = *searches_[index];
    search.credit -= variant->seconds + kLeastCompile;
    if (variant->parts.empty()) continue;
    Trial& trial = search.trial_of(variant);
    trial.cost = search.cost;
    trial.is_new = search.seen.insert(variant->parts).second;
    if (trial.is_new) --search.places;
  }
  return !orders.empty();
}

// The changes for each candidate program. Many proposals cannot be applied, or change nothing.
std::vector<Rounds::Changes> Rounds::fill_candidates(size_t width, Clock::time_point deadline) {
  begin_round(width);
  for (size_t batch = 0; batch < kMaxBatches && Clock::now() < deadline; ++batch) {
    if (!propose_and_compile()) break;
  }
  std::vector<Changes> candidates;
  for (size_t index = 0; index < searches_.size(); ++index) {
    size_t slot = sampled_ ? 0 : candidates.size();
    for (Trial& trial : searches_[index]->trials) {
      if (!trial.is_new || slot >= width) continue;
      if (slot == candidates.size()) candidates.emplace_back();
      candidates[slot++].push_back({index, &trial.variant});
    }
  }
  return candidates;
}

void Rounds::score(const Changes& changes, const Entrant& entrant) {
  if (!entrant.fault.empty()) ++faults_[entrant.fault];
  for (const auto [index, variant] : changes) {
    Search& search = *searches_[index];
    const Target& target = program_.targets()[index];
    const Verdict verdict = entrant.changes.at(sampled_ ? target.portion : Portion{});
    double ratio = verdict.wins ? verdict.ratio : std::clamp(verdict.ratio, 1.001, 10.0);
    if (!entrant.fault.empty()) ratio = 2;
    search.trial_of(variant).cost = std::llround(static_cast<double>(search.cost) * ratio);
    if (!options_.trace) continue;
    print_line(stderr, "{} ({:.0f}%): {:.3f}{} {}: {}", target.name, 100 * search.share,
               verdict.ratio, verdict.wins ? " wins" : "", entrant.fault,
               describe(variant->recipe));
  }
}

bool Rounds::adopt_winners() {
  bool changed = false;
  for (size_t index = 0; index < searches_.size(); ++index) {
    Search& search = *searches_[index];
    if (search.trials.empty()) continue;
    std::vector<search::Outcome> outcomes;
    outcomes.reserve(search.trials.size());
    for (const Trial& trial : search.trials) {
      outcomes.push_back({trial.genome, trial.cost, trial.genome.sequence});
    }
    search.strategy->learn(outcomes, search.experience);
    const Trial& best = *std::ranges::min_element(search.trials, {}, &Trial::cost);
    if (best.cost >= search.cost) continue;
    const double saved = 1 - (static_cast<double>(best.cost) / static_cast<double>(search.cost));
    progress_.speedup = progress_.speedup / (1 - (saved * (sampled_ ? search.share : 1)));
    search.cost = best.cost;
    program_.targets()[index].best = best.variant;
    changed = true;
  }
  return changed;
}

Result<> Rounds::round(size_t width, Clock::time_point deadline) {
  const auto began = Clock::now();
  std::vector<Changes> candidates;
  std::vector<Entrant> entrants;
  const auto is_late = [&] {
    const auto runs = static_cast<double>(2 * (entrants.size() + 2));
    return interrupted() || later(Clock::now(), runs * run_seconds_) > deadline;
  };
  std::vector<Changes> compiled = fill_candidates(width, deadline);
  const auto compiled_at = Clock::now();
  for (Changes& changes : compiled) {
    if (is_late()) break;
    const Version version = HONE_TRY(program_.assemble(changes));
    if (!version) ++faults_["did not build"];
    if (!version || !timed_.insert(version->hash()).second) continue;
    Entrant& entrant = entrants.emplace_back(Entrant{.version = version, .changes = {}});
    for (const auto& change : changes) {
      entrant.changes[sampled_ ? program_.targets()[change.target].portion : Portion{}];
    }
    candidates.push_back(std::move(changes));
  }
  const bool proposed =
      std::ranges::any_of(searches_, [](const auto& one) { return !one->trials.empty(); });
  idle_rounds_ = entrants.empty() ? idle_rounds_ + (proposed ? 1 : 0) : 0;
  const auto built_at = Clock::now();
  std::optional<Run> typical;
  if (!entrants.empty()) typical = HONE_TRY(track_.race(incumbent_, entrants, deadline));
  progress_.trials += entrants.size();
  if (options_.trace) {
    print_line(stderr, "{} candidates: {:.2f} s compiling, {:.2f} s building, {:.2f} s timing",
               entrants.size(), seconds_between(began, compiled_at),
               seconds_between(compiled_at, built_at), seconds_since(built_at));
  }
  for (size_t index = 0; index < entrants.size(); ++index)
    score(candidates[index], entrants[index]);
  if (adopt_winners()) {
    const Version combined = HONE_TRY(program_.assemble({}));
    if (!combined) return failure("the build failed with objects that it took before");
    incumbent_ = combined;
    timed_.insert(combined->hash());
  }
  if (typical) take_shares(*typical);
  return {};
}

Result<> Rounds::run(Clock::time_point deadline) {
  take_shares(HONE_TRY(track_.race(incumbent_, {}, deadline)));
  const uint64_t most = options_.trials.value_or(UINT64_MAX);
  const auto is_timed = [](const auto& search) { return search->share >= kLeastShare; };
  while (std::ranges::any_of(searches_, is_timed) && progress_.trials < most &&
         idle_rounds_ < kMaxIdleRounds && !interrupted() &&
         later(Clock::now(), 6 * run_seconds_) < deadline) {
    HONE_CHECK(round(std::min<uint64_t>(kWidth, most - progress_.trials), deadline));
  }
  return {};
}

}  // namespace hone
