#include "tune/speed/speed.h"

#include <cmath>

#include "emulate/meter.h"
#include "recipe/lookup.h"
#include "recipe/pool.h"
#include "support/progress.h"
#include "tune/allowance.h"
#include "tune/bisect.h"
#include "tune/entries.h"
#include "tune/kept.h"
#include "tune/rewrites.h"
#include "tune/speed/profiling.h"
#include "tune/speed/starts.h"
#include "tune/speed/store.h"

namespace hone {
namespace {

// Of the time for searching, the most that goes to other ways of inlining.
constexpr double kStartsShare = 0.25;
// A tuned build inlines more than the first one did.
constexpr double kConfirmingBuilds = 1.5;
// The runs that are set aside for the confirmation, if they fit in this share of the budget.
constexpr double kConfirmingRuns = 44;
constexpr double kConfirmingShare = 0.1;
// Rewrites are tried only if they take less of the budget than this.
constexpr double kRewritingShare = 0.2;

class SpeedTuning {
 public:
  SpeedTuning(const TuneOptions& options, Build& build, const fs::path& lock)
      : options_(options),
        build_(build),
        workload_(options.run, build.session()),
        track_(workload_, options.seed),
        workshop_{.build = build,
                  .programs = {},
                  .records = {},
                  .searched = {},
                  .jobs = options.jobs,
                  .stop = [this] { return interrupted() || Clock::now() > search_deadline_; }} {
    result_.lock = lock;
  }

  Result<TuneResult> run() {
    records_ = HONE_TRY(record_units(build_, result_.notes));
    for (const Record& record : records_) workshop_.records.push_back(&record);
    stored_ = HONE_TRY(read_stored(result_.lock, records_));
    outputs_ = build_.outputs();
    HONE_CHECK(keep_originals());
    if (!options_.trace) line_.emplace([this] { return describe_progress(); });
    // A build may make tools for its own machine too.
    for (const Record& record : records_) workload_.set_target(record.target, record.arguments);
    HONE_CHECK(workload_.calibrate(outputs_, seconds_left()));
    if (workload_.is_silent()) {
      result_.notes.emplace_back(
          "the workload prints nothing, so only its exit status was compared; have it print a "
          "checksum of its results");
    }
    if (workload_.is_modelled()) result_.notes.emplace_back(kModelledNote);
    const double seconds =
        workload_.is_modelled() ? workload_.modelled_seconds() : workload_.seconds();
    result_.speed = {.before = seconds, .after = seconds};

    Recipes found;
    auto done = search(found);
    if (done || done.error().exit == Exit::Interrupted) done = close(std::move(found));
    if (!done) return std::unexpected(blame_edits(done.error(), records_));
    restorer_->release();
    result_.trials = static_cast<double>(progress_.trials);
    result_.seconds = seconds_since(began_);
    result_.interrupted = interrupted();
    return result_;
  }

 private:
  double seconds_left() const {
    return options_.budget_seconds.value_or(kUnlimited) - seconds_since(began_);
  }

  const Record& record_of(Hash input) const {
    return *std::ranges::find(records_, input, &Record::input);
  }

  Clock::time_point before_the_end(double seconds) const {
    return later(Clock::now(), std::min(seconds_left() - seconds, 1e7));
  }

  std::string describe_progress() const {
    if (const char* stage = stage_) return formatted("hone: {}", stage);
    const auto left = static_cast<uint64_t>(std::clamp(seconds_left(), 0.0, 1e7));
    return formatted(
        "hone: about {:.2f} times as fast, {} trials{}", progress_.speedup.load(),
        progress_.trials.load(),
        options_.budget_seconds ? formatted(", {}:{:02} left", left / 60, left % 60) : "");
  }

  Result<> keep_originals() {
    // The old one goes only now, so that there is never none.
    auto next = std::make_unique<Restorer>(HONE_TRY(Snapshot::take(outputs_, build_.session())));
    if (restorer_) restorer_->release();
    restorer_ = std::move(next);
    return {};
  }

  double closing_seconds() const {
    const double least = 2.2 * Track::kLeastPairs * workload_.seconds();
    const double wanted = std::min(kConfirmingRuns * workload_.seconds(),
                                   kConfirmingShare * options_.budget_seconds.value_or(kUnlimited));
    return 0.5 + (kConfirmingBuilds * build_.seconds()) + std::max(least, wanted);
  }

  // What the lock file holds comes first, so that runs add up.
  std::vector<Recipes> starts_for(const Profiling& profiling) {
    std::vector<Recipes> starts;
    Recipes earlier;
    for (const Choices& settings : pool::module_settings_for_speed()) {
      Recipes& start = starts.emplace_back();
      for (const auto& [input, profile] : profiling.hot_units) {
        start[input] = first_recipe(record_of(input), settings, profile);
        stored_.profiles[start[input].profile] = profile;
      }
    }
    for (const auto& [input, recipe] : stored_.recipes) {
      if (recipe.goal == Goal::Speed && recipe.profile != 0 && starts[0].contains(input)) {
        earlier[input] = recipe;
      }
    }
    if (earlier.empty()) return starts;
    earlier.insert(starts[0].begin(), starts[0].end());
    starts.insert(starts.begin(), earlier);
    return starts;
  }

  Result<> search(Recipes& found) {
    const double needed = build_.seconds() + (4 * workload_.seconds()) + closing_seconds();
    if (needed > seconds_left()) {
      result_.notes.push_back(formatted(
          "nothing was tried: with a build of {:.1f} s and a workload of {:.2f} s, the budget must "
          "be at least {:.0f}s",
          build_.seconds(), workload_.seconds(),
          std::ceil(1.2 * (seconds_since(began_) + needed))));
      return {};
    }
    stage_ = "profiling the workload";
    const Profiling profiling = HONE_TRY(profile_workload(build_, workload_, records_));
    if (profiling.output_differed) {
      result_.notes.emplace_back(
          "the output depends on how floating point is optimized, as with -ffast-math, so many "
          "candidates may be rejected; print fewer digits to let them pass");
    }
    workshop_.programs = profiling.programs;
    workshop_.searched = profiling.hottest;
    original_ = HONE_TRY(workshop_.build_with({}, {}));
    if (!original_) return failure("when run again without any recipe, the build failed");
    outputs_.insert(profiling.programs.begin(), profiling.programs.end());
    HONE_CHECK(keep_originals());
    if (profiling.hot_units.empty()) return {};
    const std::vector<Recipes> starts = starts_for(profiling);
    HONE_CHECK(offer_profiles(build_.session(), stored_.profiles));
    // With no time to search, the profile alone may pay.
    found = starts[0];

    stage_ = nullptr;
    const auto began = Clock::now();
    const double rewriting =
        seconds_for_rewrites(build_, records_, options_, seconds_left() - closing_seconds());
    const double judging =
        build_.seconds_without_check() + (2.2 * Track::kLeastPairs * workload_.seconds());
    const bool rewrites = rewriting > 0 && rewriting + judging < kRewritingShare * seconds_left();
    search_deadline_ = before_the_end(closing_seconds() + (rewrites ? rewriting + judging : 0));
    auto searched = search_from(starts, found);
    if (searched && rewrites && !found.empty() && !interrupted())
      searched = try_rewrites(found, rewriting);
    result_.search_seconds = seconds_since(began);
    return searched;
  }

  Result<> search_from(const std::vector<Recipes>& starts, Recipes& found) {
    const double seconds = seconds_between(Clock::now(), search_deadline_);
    Start start = HONE_TRY(choose_start(workshop_, starts, original_, track_,
                                        kStartsShare * seconds, options_, progress_));
    std::map<std::string, size_t> faults;
    for (const std::string& fault : start.faults) ++faults[fault];
    Result<> searched;
    if (start.program) {
      Rounds rounds(*start.program, start.version, track_, options_, progress_);
      searched = rounds.run(search_deadline_);
      found = start.program->recipes();
      for (const auto& [fault, count] : rounds.faults()) faults[fault] += count;
    } else if (start.is_indivisible) {
      result_.notes.emplace_back(
          "only the profile was tried: the hot files cannot be compiled a function at a time, as "
          "with -fsanitize=address");
    } else if (interrupted() || !faults.empty()) {
      found.clear();
    }
    for (const auto& [fault, count] : faults) {
      result_.notes.push_back(
          formatted("rejected {} candidate{} that {}", count, count == 1 ? "" : "s", fault));
    }
    return searched;
  }

  // The model chooses them, and they stay only if the workload is then faster.
  Result<> try_rewrites(Recipes& found, double seconds) {
    stage_ = "searching for rewrites";
    const Recipes rewritten =
        HONE_TRY(with_rewrites(build_, plan_for(found), options_, later(Clock::now(), seconds)));
    if (rewritten == found) return {};
    const Version before = HONE_TRY(Snapshot::take(workshop_.programs, build_.session()));
    for (const fs::path& program : workshop_.programs) outdate(program.c_str());
    if (!HONE_TRY(build_.replay(plan_for(rewritten))).fault.empty()) return {};
    const Version after = HONE_TRY(Snapshot::take(workshop_.programs, build_.session()));
    const Track::Confirmation verdict =
        HONE_TRY(track_.confirm(before, after, before_the_end(closing_seconds())));
    if (options_.trace && verdict.speedup)
      print_line(stderr, "rewrites: {:.3f} times as fast", verdict.speedup->estimate);
    if (verdict.is_gain()) found = rewritten;
    return {};
  }

  // The other units are not compiled again.
  Build::Plan plan_for(const Recipes& recipes) const {
    Build::Plan plan{.recipes = recipes, .checked = false};
    for (const Record& record : records_) {
      if (recipes.contains(record.input) || record.has_side_outputs) continue;
      plan.ready[record.id] = session_file(build_.session(), record.id, kFirstObject);
    }
    return plan;
  }

  // A real build, with what the lock file holds for the other units. Returns why it cannot be kept.
  Result<std::string> build_for_real(Recipes recipes, bool checked) {
    recipes.insert(stored_.recipes.begin(), stored_.recipes.end());
    Build::Plan plan = plan_for(recipes);
    plan.checked = checked;
    for (const fs::path& program : workshop_.programs) outdate(program.c_str());
    Build::Outcome outcome = HONE_TRY(build_.replay(plan));
    for (Record& record : outcome.records) built_[record.input] = std::move(record.object);
    if (!outcome.fault.empty() || !checked) return outcome.fault;
    const Run run = HONE_TRY(workload_.run(nullptr, 10 + (10 * workload_.seconds())));
    return run.fault.empty() ? "" : "the workload " + run.fault;
  }

  Result<> drop_faulty(Recipes& found) {
    const std::string fault = HONE_TRY(build_for_real(found, true));
    if (fault.empty()) return {};
    const auto passes = [&](const Recipes& recipes) {
      return build_for_real(recipes, true).transform([](const std::string& why) {
        return why.empty();
      });
    };
    // Without recipes of their own, units fall back to the lock file's, which may be at fault too.
    for (const auto& [input, recipe] : found) stored_.recipes.erase(input);
    const std::string untuned = HONE_TRY(build_for_real({}, true));
    if (!untuned.empty()) return failure("when run again without any new recipe, {}", untuned);
    Recipes kept = HONE_TRY(drop_faults(found, passes));
    for (const auto& [input, recipe] : found) {
      if (kept[input] == recipe) continue;
      result_.notes.push_back(dropped_note(record_of(input), recipe, kept[input], fault));
    }
    std::erase_if(kept, [](const auto& unit) { return unit.second.empty(); });
    found = std::move(kept);
    if (!HONE_TRY(passes(found))) return failure("recipes that passed before failed together");
    return {};
  }

  // Whether the outputs are now a confirmed winner's.
  Result<bool> confirm(Recipes& found) {
    stage_ = interrupted() ? "confirming the best so far; Ctrl-C again to keep nothing"
                           : "building with the recipes";
    HONE_CHECK(drop_faulty(found));
    const Version winner = HONE_TRY(Snapshot::take(workshop_.programs, build_.session()));
    if (found.empty() || winner->hash() == original_->hash()) return false;
    if (!interrupted()) stage_ = "confirming the gain";
    const auto deadline =
        interrupted() ? Clock::now() : before_the_end(0.5 + (0.2 * build_.seconds()));
    const Track::Confirmation verdict = HONE_TRY(track_.confirm(original_, winner, deadline));
    if (!verdict.speedup) {
      result_.notes.push_back("nothing was kept: in one run, the best candidate " + verdict.fault);
      return false;
    }
    result_.speed = {
        .before = verdict.seconds, .after = verdict.seconds, .measured = verdict.speedup};
    if (!verdict.is_gain()) return false;
    result_.speed.after /= verdict.speedup->estimate;
    HONE_CHECK(winner->install());
    return true;
  }

  Result<> close(Recipes found) {
    touch(result_.lock);
    std::error_code ignored;
    const auto before_outputs = fs::last_write_time(result_.lock, ignored);
    HONE_CHECK(offer_profiles(build_.session(), stored_.profiles));
    const Recipes earlier = stored_.recipes;
    const bool was_interrupted = interrupted();
    auto kept = found.empty() ? false : confirm(found);
    if (!kept && kept.error().exit == Exit::Interrupted && !was_interrupted) kept = confirm(found);
    if (HONE_TRY(std::move(kept))) {
      build_.release_folder();
      for (const auto& [input, recipe] : earlier) {
        if (!stored_.recipes.contains(input))
          found.try_emplace(input).first->second.goal = Goal::Speed;
      }
      if (std::ranges::all_of(found, [&](const auto& unit) {
            return earlier.contains(unit.first) && earlier.at(unit.first) == unit.second;
          }))
        result_.notes.emplace_back(
            "nothing beat the recipes that were stored, so the gain is theirs");
      HONE_CHECK(save(found));
    } else {
      stage_ = "restoring the build";
      stored_.recipes = earlier;
      const std::string fault = HONE_TRY(build_for_real({}, false));
      if (!fault.empty()) return failure("when run again without any new recipe, {}", fault);
    }
    // The outputs agree with the lock file, so build tools should find them up to date.
    fs::last_write_time(result_.lock, before_outputs, ignored);
    return {};
  }

  Result<> save(const Recipes& found) {
    const auto microseconds = [&](double speedup) {
      return static_cast<uint64_t>(std::max(1.0, 1e6 * result_.speed.before / speedup));
    };
    const search::Interval speedup = result_.speed.measured.value_or(search::Interval{1, 1, 1});
    std::vector<Record> tuned;
    for (const Record& record : records_) {
      const auto recipe = found.find(record.input);
      if (recipe == found.end() || (!tuned.empty() && tuned.back().source == record.source &&
                                    tuned.back().input == record.input)) {
        continue;
      }
      tuned.push_back(record);
      Entry& entry = result_.entries.emplace_back(entry_for(result_.lock, record));
      entry.size.after = built_[record.input].size;
      if (entry.program) entry.program->after = built_[record.input].program;
      entry.trials = stored_.trials[record.input] + progress_.trials;
      entry.recipe = recipe->second;
      entry.time = {microseconds(1), microseconds(speedup.estimate), microseconds(speedup.high),
                    microseconds(speedup.low)};
    }
    HONE_CHECK(store(result_.lock, result_.entries, stored_.profiles));
    keep_units(result_.lock, tuned);
    note_unreachable(result_.lock, tuned, result_.notes);
    return {};
  }

  const TuneOptions& options_;
  Build& build_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point search_deadline_ = Clock::time_point::max();
  Workload workload_;
  Track track_;
  Workshop workshop_;
  std::vector<Record> records_;
  Stored stored_;
  Paths outputs_;
  Version original_;
  std::unique_ptr<Restorer> restorer_;
  std::map<Hash, ObjectFacts> built_;
  TuneResult result_;
  SpeedProgress progress_;
  std::atomic<const char*> stage_ = "timing the workload";
  std::optional<ProgressLine> line_;
};

}  // namespace

Result<TuneResult> tune_for_speed(const TuneOptions& options, const fs::path& lock) {
  Build build = HONE_TRY(Build::create(options.build, options.check, lock));
  HONE_CHECK(build.keep_objects());
  return SpeedTuning(options, build, lock).run();
}

}  // namespace hone
