#include "tune/settle.h"

#include "tune/bisect.h"
#include "tune/entries.h"

namespace hone {
namespace {

constexpr int kPassesAfterFault = 3;

Recipes recipes_of(const Findings& findings) {
  Recipes recipes;
  for (const auto& [input, finding] : findings) {
    if (!finding.recipe.empty()) recipes[input] = finding.recipe;
  }
  return recipes;
}

class Settlement {
 public:
  Settlement(Build& build, const std::vector<Record>& records, const Findings& stored,
             Findings& findings)
      : build_(build), stored_(stored), findings_(findings) {
    for (const Record& record : records) {
      if (findings.contains(record.input)) recorded_.try_emplace(record.input, &record);
    }
  }

  Result<std::vector<std::string>> run() {
    do {
      const std::string fault = HONE_TRY(replay(recipes_of(findings_)));
      if (fault.empty() || HONE_TRY(was_by_chance())) continue;
      HONE_CHECK(bisect(fault));
      const std::string again = HONE_TRY(replay(recipes_of(findings_)));
      if (!again.empty()) return failure("with recipes that passed before, {}", again);
    } while (take_real_sizes());
    HONE_CHECK(prefer_stored());
    for (const auto& [input, finding] : findings_) {
      if (finding.recipe.empty() || built_.contains(input)) continue;
      notes_.push_back(
          formatted("{}: running the build again did not compile it, so its "
                    "output is not the tuned one yet; remove it and build",
                    shown(*recorded_[input])));
    }
    return notes_;
  }

 private:
  // Why the build or the check failed, if it did.
  Result<std::string> replay(const Recipes& recipes) {
    Build::Outcome outcome = HONE_TRY(build_.replay({.recipes = recipes}));
    for (Record& record : outcome.records) {
      if (const auto input = tuned_program(record.source); input && !record.skipped.empty()) {
        // It has built like this before, so something else is amiss, such as too little memory.
        if (!recipes.contains(*input) || recipes.at(*input) == stored_.at(*input).recipe)
          return failure("{}: cannot be built with Hone now: {}", shown(record), record.skipped);
        outcome.fault = formatted("the build failed: {}", record.skipped);
        build_.outdate_all();
      }
      if (!recorded_.contains(record.input)) changed_sources_.insert(record.source);
      const auto recipe = recipes.find(record.input);
      built_[record.input] = {.recipe = recipe == recipes.end() ? Recipe{} : recipe->second,
                              .object = std::move(record.object)};
    }
    return outcome.fault;
  }

  std::optional<Hash> tuned_program(const std::string& source) const {
    for (const auto& [input, record] : recorded_) {
      if (record->source == source && record->object.program != 0) return input;
    }
    return {};
  }

  // What a bisection leaves of a recipe may be worse than the one that it was to replace.
  Result<> prefer_stored() {
    Findings earlier = findings_;
    for (const Hash input : revised_) {
      const ObjectFacts& clangs = recorded_[input]->object;
      if (final_size(stored_.at(input).object, clangs) <
          final_size(findings_[input].object, clangs))
        earlier[input] = stored_.at(input);
    }
    if (recipes_of(earlier) == recipes_of(findings_)) return {};
    if (HONE_TRY(replay(recipes_of(earlier))).empty()) {
      findings_ = std::move(earlier);
      return {};
    }
    const std::string fault = HONE_TRY(replay(recipes_of(findings_)));
    return fault.empty() ? Result<>() : failure("with recipes that passed before, {}", fault);
  }

  // A build or a check may have been killed. One pass would not clear a recipe that fails at times.
  Result<bool> was_by_chance() {
    for (int pass = 0; pass < kPassesAfterFault; ++pass) {
      if (!HONE_TRY(replay(recipes_of(findings_))).empty()) return false;
    }
    return true;
  }

  Result<> bisect(const std::string& fault) {
    const std::string untuned = HONE_TRY(replay({}));
    if (!untuned.empty()) return failure("when run again without any recipe, {}", untuned);
    Recipes kept = HONE_TRY(drop_faults(recipes_of(findings_), [&](const Recipes& recipes) {
      return replay(recipes).transform([](const std::string& fault) { return fault.empty(); });
    }));
    for (auto& [input, finding] : findings_) {
      if (kept[input] == finding.recipe) continue;
      notes_.push_back(dropped_note(*recorded_[input], finding.recipe, kept[input], fault));
      finding.recipe = kept[input];
      revised_.insert(input);
    }
    return {};
  }

  // Unless a bisection found fault with it, nothing speaks against what the lock file had.
  void take_back(Hash input, Finding& finding) {
    const Finding earlier = revised_.contains(input) ? Finding() : stored_.at(input);
    if (finding.recipe.empty() || finding.recipe == earlier.recipe) return;
    notes_.push_back(formatted(
        "{}: dropped its {}recipe, since running the build again did not compile the same code",
        shown(*recorded_[input]), earlier.recipe.empty() ? "" : "new "));
    finding = earlier;
  }

  // True if a recipe had to go, so that the outputs need building again.
  bool take_real_sizes() {
    bool dropped = false;
    for (auto& [input, finding] : findings_) {
      const Record& clangs = *recorded_[input];
      const auto built = built_.find(input);
      const bool seen = built != built_.end() && built->second.recipe == finding.recipe;
      if (seen) finding.object = built->second.object;
      // A recipe that the check has not seen at work is not known to pass it.
      const bool unsure = !seen && (build_.has_check() || revised_.contains(input) ||
                                    changed_sources_.contains(clangs.source));
      if (unsure) {
        take_back(input, finding);
      } else if (!finding.recipe.empty() && !improves_on(finding.object, clangs.object)) {
        finding.recipe = {};
        dropped = dropped || seen;
      }
      if (finding.recipe.empty()) finding.object = clangs.object;
    }
    return dropped;
  }

  Build& build_;
  const Findings& stored_;
  Findings& findings_;
  std::map<Hash, const Record*> recorded_;
  Findings built_;  // What each input's last compile used and gave.
  std::set<Hash> revised_;
  std::set<std::string> changed_sources_;
  std::vector<std::string> notes_;
};

}  // namespace

Result<std::vector<std::string>> settle(Build& build, const std::vector<Record>& records,
                                        const Findings& stored, Findings& findings) {
  auto notes = Settlement(build, records, stored, findings).run();
  if (!notes) build.outdate_all();
  return notes;
}

}  // namespace hone
