#include "tune/speed/starts.h"

#include "recipe/pool.h"
#include "support/format.h"

namespace hone {
namespace {

// One of them has to be taken, so a likely gain is enough.
constexpr double kWorthChanging = 0.99;

}  // namespace

Recipe first_recipe(const Record& unit, Choices settings, const Profile& profile) {
  if (unit.floats == Floats::Fused)
    settings.insert(settings.begin(), pool::named(pool::module_settings(), "fused")[0]);
  return {.start = {},
          .settings = std::move(settings),
          .functions = {},
          .goal = Goal::Speed,
          .profile = hash_profile(profile)};
}

Result<Start> choose_start(const Workshop& workshop, const std::vector<Recipes>& starts,
                           const Version& original, Track& track, double seconds,
                           const TuneOptions& options, SpeedProgress& progress) {
  const auto began = Clock::now();
  Start best;
  Version incumbent = original;
  std::set<Hash> seen;
  for (double took = 0; const Recipes& start : starts) {
    const auto turn = Clock::now();
    if (workshop.stop() || (best.program && seconds_since(began) + took > seconds) ||
        progress.trials >= options.trials.value_or(UINT64_MAX)) {
      break;
    }
    auto program = SplitProgram::split(workshop, start);
    const Version version = program ? HONE_TRY(program->assemble({})) : nullptr;
    if (!version && !workshop.stop() && seen.empty()) {
      best.is_indivisible = true;
      break;
    }
    if (!version && !workshop.stop()) best.faults.emplace_back("did not build");
    if (!version || !seen.insert(version->hash()).second) continue;
    Entrant entrant{.version = version, .changes = {{{}, {}}}};
    // What took long to compile is worth timing well.
    const auto laps = static_cast<size_t>(seconds_since(turn) / track.run_seconds() / 2);
    HONE_CHECK(track.race(incumbent, std::span(&entrant, 1), later(began, 2 * seconds),
                          best.program ? laps : 1));
    ++progress.trials;
    took = seconds_since(turn);
    const Verdict verdict = entrant.changes.begin()->second;
    if (options.trace) {
      print_line(stderr, "start '{}': {:.3f}{} {}",
                 pool::names(pool::module_settings(), start.begin()->second.settings),
                 verdict.ratio, verdict.wins ? " wins" : "", entrant.fault);
    }
    if (!entrant.fault.empty()) {
      best.faults.push_back(entrant.fault);
    } else if (verdict.wins || verdict.ratio < kWorthChanging || !best.program) {
      best.program = std::move(program);
      best.version = incumbent = version;
      progress.speedup = progress.speedup / verdict.ratio;
    }
  }
  return best;
}

}  // namespace hone
