#include "tune/size.h"

#include <cmath>
#include <condition_variable>

#include "recipe/lookup.h"
#include "recipe/notes.h"
#include "support/progress.h"
#include "tune/entries.h"
#include "tune/jobs.h"
#include "tune/kept.h"
#include "tune/rewrites.h"
#include "tune/settle.h"

namespace hone {
namespace {

// Replaying costs more than the first build did.
constexpr double kClosingBuilds = 1.3;
// Even a job array with little to do needs this long.
constexpr double kSecondsForArray = 20;
// Of the time, the most that goes to saving the lock file during the search.
constexpr double kShareOfCheckpoints = 0.05;

// Functions that several units define, of which the linker keeps one.
std::set<std::string> shared_functions(const std::map<Hash, const Record*>& inputs) {
  std::set<std::string> seen;
  std::set<std::string> shared;
  for (const auto& [input, record] : inputs) {
    for (const std::string& name : record->mergeable) {
      if (!seen.insert(name).second) shared.insert(name);
    }
  }
  return shared;
}

class Tuning {
 public:
  Tuning(const TuneOptions& options, fs::path lock) : options_(options) {
    result_.lock = std::move(lock);
    if (options.on_slurm)
      cluster_.emplace(result_.lock.parent_path() / ".hone-jobs", options, result_.notes);
  }

  Result<TuneResult> run() {
    Build build = HONE_TRY(Build::create(options_.build, options_.check, result_.lock));
    records_ = HONE_TRY(record_units(build, result_.notes));
    HONE_CHECK(make_units());
    stored_ = best_findings();
    HONE_CHECK(search(build));
    Findings findings = best_findings();
    // Nothing is saved that a check has yet to pass.
    if (!build.has_check()) HONE_CHECK(save(findings));
    if (!interrupted() || build.has_check()) HONE_CHECK(close(build, findings));
    if (cluster_) cluster_->remove_results();
    note_time(findings);
    keep_units(result_.lock, records_);
    keep_timeline(result_.lock, timeline_);

    for (const auto& unit : units_) {
      result_.trials += unit->trials();
      result_.peak_worker_bytes = std::max(result_.peak_worker_bytes, unit->peak_worker_bytes());
    }
    note_unsearched(build);
    note_unreachable(result_.lock, records_, result_.notes);
    if (interrupted() && !build.has_check()) {
      result_.notes.emplace_back(
          "interrupted; the recipes are saved, and your next build applies them");
    }
    result_.seconds = seconds_since(began_);
    result_.interrupted = interrupted();
    return result_;
  }

 private:
  Result<> make_units() {
    std::map<Hash, const Record*> inputs;
    for (const Record& record : records_) inputs.try_emplace(record.input, &record);

    const Lock stored = HONE_TRY(read_lock(result_.lock));
    winners_ = winners_in(stored);
    const auto shared = shared_functions(inputs);
    for (const auto& [input, record] : inputs) {
      // A stale entry for the file still holds good guesses.
      auto earlier = std::ranges::find(stored, input, &Entry::input);
      if (earlier == stored.end()) {
        const std::string name = entry_name(result_.lock, record->source);
        earlier = std::ranges::find_if(stored, [&](const Entry& entry) {
          return entry.file == name && entry.target == record->target;
        });
      }
      const bool usable = earlier != stored.end() && earlier->recipe.goal == Goal::Size;
      const Entry entry = usable ? *earlier : Entry{};
      if (entry.input == input) saved_[input] = entry.recipe;
      std::set<std::string> pinned;
      std::ranges::set_intersection(record->mergeable, shared, std::inserter(pinned, pinned.end()));
      units_.push_back(std::make_unique<UnitSearch>(*record, entry, std::move(pinned), options_));
    }
    const double trials = options_.trials ? static_cast<double>(*options_.trials) : kUnlimited;
    groups_ = cluster_ || !options_.budget_seconds ? groups_of(units_, trials)
                                                   : std::vector<Group>{{units_, trials}};
    return {};
  }

  std::string describe_progress() const {
    uint64_t before = 0;
    uint64_t now = 0;
    double trials = 0;
    for (const auto& unit : units_) {
      const ObjectFacts& clangs = unit->record().object;
      before += final_size(clangs, clangs);
      now += final_size({.size = unit->estimated_size(), .undefined = {}, .functions = {}}, clangs);
      trials += unit->trials_so_far();
    }
    const double spent = seconds_since(began_);
    double left = options_.budget_seconds.value_or(kUnlimited) - spent;
    if (options_.trials) {
      left = std::min(left, spent * ((static_cast<double>(*options_.trials) / (trials + 1)) - 1));
    }
    const auto whole = static_cast<uint64_t>(std::max(0.0, left));
    const double change = (static_cast<double>(now + 1) / static_cast<double>(before + 1)) - 1;
    return formatted("hone: {} -> about {} bytes ({:+.1f}%), {} trials, {}:{:02} left",
                     grouped(before), grouped(now), 100 * change,
                     grouped(static_cast<uint64_t>(trials)), whole / 60, whole % 60);
  }

  double seconds_until_closing(const Build& build) const {
    return options_.budget_seconds.value_or(kUnlimited) - seconds_since(began_) -
           (kClosingBuilds * build.seconds());
  }

  // The closing build measures what they gain.
  Result<> add_rewrites(Build& build, Findings& findings) const {
    std::optional<ProgressLine> progress;
    if (!cluster_) progress.emplace([] { return "hone: searching for rewrites"; });
    Build::Plan plan;
    for (const auto& [input, finding] : findings) plan.recipes[input] = finding.recipe;
    const auto deadline =
        later(Clock::now(), std::min(rewriting_seconds_, seconds_until_closing(build)));
    std::vector<Sharing> groups;
    for (const Group& group : groups_) {
      Sharing& sharing = groups.emplace_back(std::vector<Hash>(), group.trials);
      for (const auto& unit : group.units) sharing.inputs.push_back(unit->record().input);
    }
    const auto recipes =
        with_rewrites(build, plan, options_, deadline, groups, cluster_ ? &*cluster_ : nullptr);
    if (!recipes)
      return recipes.error().exit == Exit::Interrupted ? Result<>()
                                                       : std::unexpected(recipes.error());
    for (const auto& [input, recipe] : *recipes) findings[input].recipe = recipe;
    return {};
  }

  void note_time(const Findings& findings) {
    double saved = 0;
    for (const auto& unit : units_) {
      const ObjectFacts& clangs = unit->record().object;
      saved += static_cast<double>(final_size(clangs, clangs)) -
               static_cast<double>(final_size(findings.at(unit->record().input).object, clangs));
    }
    timeline_.emplace_back(seconds_since(began_), saved);
  }

  void sample_time(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any wake; !stop.stop_requested();) {
      double saved = 0;
      for (const auto& unit : units_) {
        saved += static_cast<double>(unit->record().object.size) -
                 static_cast<double>(unit->estimated_size());
      }
      timeline_.emplace_back(seconds_since(began_), saved);
      const std::chrono::duration<double> pause(0.1 + (seconds_since(began_) / 50));
      wake.wait_for(lock, stop, pause, [] { return false; });
    }
  }

  void search_here(const Build& build, double seconds) {
    std::optional<ProgressLine> progress;
    if (!options_.trace) progress.emplace([this] { return describe_progress(); });
    const std::jthread sampler([this](const std::stop_token& stop) { sample_time(stop); });
    auto next = Clock::now();
    const auto checkpoint = [&] {
      const auto began = Clock::now();
      if (began < next) return;
      // One that cannot be written is no loss yet; the last save reports it.
      if (!build.has_check()) std::ignore = save(best_findings());
      next = later(began, seconds_since(began) / kShareOfCheckpoints);
    };
    for (const Group& group : groups_) {
      if (group.trials > 0)
        search_units(group.units, seconds, group.trials, options_, experience_of(winners_),
                     checkpoint);
    }
  }

  Result<> search(const Build& build) {
    const auto began = Clock::now();
    note_time(best_findings());
    double seconds = seconds_until_closing(build);
    rewriting_seconds_ = seconds_for_rewrites(build, records_, options_, seconds);
    if (cluster_ && rewriting_seconds_ > 0)
      rewriting_seconds_ = std::max(rewriting_seconds_, std::min(kSecondsForArray, seconds / 4));
    seconds -= rewriting_seconds_;
    if (cluster_) {
      HONE_CHECK(search_on(*cluster_, groups_, winners_, seconds, options_));
    } else {
      search_here(build, seconds);
    }
    note_time(best_findings());
    result_.search_seconds = seconds_since(began);
    return {};
  }

  Result<> close(Build& build, Findings& findings) {
    touch(result_.lock);
    std::error_code ignored;
    const auto before_outputs = fs::last_write_time(result_.lock, ignored);
    // A guess claims no gain, so it stays only if the build shows one.
    for (const auto& unit : units_) {
      Recipe guess = interrupted() ? Recipe{} : unit->guess();
      if (!guess.empty()) findings[unit->record().input].recipe = std::move(guess);
    }
    if (rewriting_seconds_ > 0 && !interrupted()) HONE_CHECK(add_rewrites(build, findings));
    const ProgressLine progress([] { return "hone: building with the recipes"; });
    auto notes = settle(build, records_, stored_, findings);
    if (!notes && notes.error().exit == Exit::Interrupted) {
      if (!build.has_check()) return {};
      notes = settle(build, records_, stored_, findings);
    }
    for (std::string& note : HONE_TRY(std::move(notes))) result_.notes.push_back(std::move(note));
    HONE_CHECK(save(findings));
    // The outputs agree with the lock file, so build tools should find them up to date.
    fs::last_write_time(result_.lock, before_outputs, ignored);
    return {};
  }

  void note_unsearched(const Build& build) {
    const auto count = std::ranges::count_if(units_, &UnitSearch::is_unsearched);
    if (count == 0 || interrupted()) return;
    std::string note = formatted(
        "the budget left no room to search {} of {} files, which got only what usually pays", count,
        units_.size());
    if (options_.budget_seconds) {
      note += formatted("; the build takes {:.1f} s, and runs twice within it", build.seconds());
    }
    result_.notes.push_back(std::move(note));
  }

  Findings best_findings() const {
    Findings findings;
    for (const auto& unit : units_) findings[unit->record().input] = unit->best();
    return findings;
  }

  Entry make_entry(const Record& record, const Finding& finding, uint64_t trials) const {
    Entry entry = entry_for(result_.lock, record);
    entry.size.after = finding.object.size;
    if (entry.program) entry.program->after = final_size(finding.object, record.object);
    entry.trials = trials;
    entry.recipe = finding.recipe;
    if (finding.recipe.empty()) return entry;
    for (const auto& [name, size] : record.object.functions)
      entry.function_sizes[name].before = size;
    for (const auto& [name, size] : finding.object.functions)
      entry.function_sizes[name].after = size;
    return entry;
  }

  Result<> save(const Findings& findings) {
    std::map<Hash, uint64_t> trials;
    for (const auto& unit : units_) {
      if (unit->is_unsearched()) continue;
      trials[unit->record().input] = unit->earlier_trials() + std::llround(unit->trials());
    }
    result_.entries.clear();
    for (const Record* previous = nullptr; const Record& record : records_) {
      if (previous == nullptr || previous->source != record.source ||
          previous->input != record.input) {
        result_.entries.push_back(
            make_entry(record, findings.at(record.input), trials[record.input]));
      }
      previous = &record;
    }
    HONE_CHECK(update_lock(result_.lock, [&](Lock& lock) {
      // What this run read or wrote has been judged since. Another tuner's result has not.
      std::erase_if(lock, [&](const Entry& entry) {
        const auto own = saved_.find(entry.input);
        return own != saved_.end() && own->second == entry.recipe &&
               std::ranges::find(result_.entries, entry.file, &Entry::file) !=
                   result_.entries.end();
      });
      merge_entries(lock, result_.entries);
    }));
    for (const auto& [input, finding] : findings) saved_[input] = finding.recipe;
    note_build(result_.lock, result_.entries, /*matched=*/true);
    return {};
  }

  const TuneOptions& options_;
  Clock::time_point began_ = Clock::now();
  std::vector<Record> records_;
  std::vector<std::unique_ptr<UnitSearch>> units_;
  std::vector<Group> groups_;
  std::optional<Cluster> cluster_;
  Winners winners_;
  Timeline timeline_;
  Findings stored_;
  Recipes saved_;
  double rewriting_seconds_ = 0;
  TuneResult result_;
};

}  // namespace

Result<TuneResult> tune_for_size(const TuneOptions& options, const fs::path& lock) {
  return Tuning(options, lock).run();
}

}  // namespace hone
