#include "tune/build.h"

#include <unistd.h>

#include <cmath>

#include "compile/rustc.h"
#include "recipe/lookup.h"
#include "support/process.h"
#include "support/text.h"
#include "tune/allowance.h"
#include "tune/outdating.h"

namespace hone {
namespace {

// Rustc's part in building a program, and Hone's, against Hone's alone.
constexpr double kCompilesInCrate = 4;
// For a build, once its tuner has been killed.
constexpr useconds_t kMicrosecondsToEnd = 50'000;

std::vector<fs::path> targets_of(const Record& record) {
  std::vector<fs::path> paths;
  for (const std::string& output : record.outputs) {
    // With libtool, make's target is a file that stands for the object.
    fs::path stand_in = fs::path(output).replace_extension(".lo");
    if (stand_in.parent_path().filename() == ".libs")
      stand_in = stand_in.parent_path().parent_path() / stand_in.filename();
    for (const fs::path& path : {fs::path(output), stand_in}) {
      if (is_file(path)) paths.push_back(path);
    }
  }
  return paths;
}

// Outputs are not deleted: they still work.
void outdate(const Record& record) {
  for (const fs::path& path : targets_of(record)) hone::outdate(path.c_str());
}

// All that decides what a compile gives.
auto fate_of(const Record& record, const Build::Plan& plan) {
  const auto ready = plan.ready.find(record.id);
  if (ready != plan.ready.end()) return std::tuple(ready->second, Recipe{}, plan.trial, false);
  const auto recipe = plan.recipes.find(record.input);
  return std::tuple(fs::path(), recipe == plan.recipes.end() ? Recipe{} : recipe->second,
                    plan.counting, plan.harvesting);
}

}  // namespace

// If the tuner is killed, outputs may hold other recipes than the lock file's. Touching it, at once
// and when the build has been killed too, makes the next build replace them.
Build::Build(TemporaryFolder session, std::vector<std::string> command, std::string check,
             fs::path lock)
    : session_(std::move(session)),
      command_(std::move(command)),
      check_(std::move(check)),
      lock_(std::move(lock)),
      watchdog_([this] {
        touch(lock_);
        usleep(kMicrosecondsToEnd);
        touch(lock_);
      }) {}

Result<Build> Build::create(std::vector<std::string> command, std::string check, fs::path lock) {
  return Build(HONE_TRY(TemporaryFolder::create()), std::move(command), std::move(check),
               std::move(lock));
}

Result<> Build::keep_objects() {
  turn_ = HONE_TRY(take_turn());
  return write_atomically(session() / kKeepingObjects, "");
}

// Two tuners in one folder take turns, since their builds may write the same files.
Result<Descriptor> Build::take_turn() const {
  return turn_ ? Descriptor() : lock_folder(lock_.parent_path());
}

bool is_crate(const Record& record) { return record.source.ends_with(".rs"); }

Result<> offer_recipes(const fs::path& session, const Recipes& recipes) {
  Lock candidates;
  for (const auto& [input, recipe] : recipes) {
    Entry& entry = candidates.emplace_back();
    entry.file = formatted("{:016x}", input);
    entry.recipe = recipe;
  }
  return write_atomically(session / kCandidates, format_lock(std::move(candidates)),
                          Durability::None);
}

Result<> offer_profiles(const fs::path& session, const Profiles& profiles) {
  return write_atomically(profile_beside(session / kCandidates), format_profiles(profiles));
}

Result<> Build::offer_shortcuts(const Plan& plan) const {
  for (const Record& record : recorded_) {
    const fs::path path = shortcut_for(session(), record.command, record.source);
    std::error_code ignored;
    if (!plan.trial || !plan.ready.contains(record.id)) {
      fs::remove(path, ignored);
    } else if (!is_file(path)) {
      std::vector<std::string> files = {session_file(session(), record.id, kReadyObject),
                                        record.outputs[0]};
      if (!record.dependencies.empty()) {
        files.insert(files.end(),
                     {session_file(session(), record.id, kFirstDependencies), record.dependencies});
      }
      HONE_CHECK(write_atomically(path, join(files, std::string(1, '\0'))));
    }
  }
  return {};
}

Result<> Build::offer(const Plan& plan) const {
  HONE_CHECK(offer_shortcuts(plan));
  std::error_code error;
  for (const auto& [name, is_on] :
       {std::pair(kCounting, plan.counting), {kHarvesting, plan.harvesting}}) {
    fs::remove(session() / name, error);
    if (is_on) HONE_CHECK(write_atomically(session() / name, ""));
  }
  for (const auto& [id, object] : built_.ready)
    fs::remove(session_file(session(), id, kReadyObject), error);
  for (const auto& [id, object] : plan.ready) {
    fs::create_symlink(object, session_file(session(), id, kReadyObject), error);
    if (error) return failure("{}: {}", session().string(), error.message());
  }
  return offer_recipes(session(), plan.recipes);
}

Result<int> Build::run(const std::vector<std::string>& arguments, bool quiet,
                       double seconds) const {
  return run_to_end({.arguments = arguments,
                     .environment = {{kSessionVariable, session_.path()},
                                     {kLockVariable, lock_},
                                     {"CCACHE_DISABLE", "1"},
                                     {"RUSTC_WRAPPER", HONE_TRY(companion(kRustcWrapper))}},
                     .log = quiet ? session_.path() / "log" : ""},
                    std::isinf(seconds) ? Clock::time_point::max() : later(Clock::now(), seconds));
}

std::string tail_of(const fs::path& path) {
  const std::string log = read_file(path).value_or("");
  const size_t from = log.size() > 2000 ? log.find('\n', log.size() - 2000) + 1 : 0;
  const std::string tail = log.substr(from, log.find_last_not_of('\n') + 1 - from);
  return tail.empty() ? "" : ":\n" + tail;
}

Result<std::vector<Record>> Build::read_records() const {
  std::vector<Record> records;
  for (const auto& file : fs::directory_iterator(session_.path())) {
    if (file.path().extension() != ".record") continue;
    Record record = HONE_TRY(read_message(file.path()));
    if (is_file(record.source)) records.push_back(std::move(record));
    fs::remove(file.path());
  }
  std::ranges::sort(records, {}, [](const Record& record) {
    return std::tie(record.source, record.input, record.outputs);
  });
  return records;
}

Result<int> Build::run_first() {
  const auto has_records = [&] {
    return std::ranges::any_of(fs::directory_iterator(session()), [](const auto& file) {
      return file.path().extension() == ".record";
    });
  };
  // Hone's own commands always compile.
  if (fs::path(command_[0]).filename().string().starts_with("hone"))
    return run(command_, /*quiet=*/false, kUnlimited);
  const Outdating objects(command_, Outdating::Kind::Objects);
  auto status = run(command_, /*quiet=*/false, kUnlimited);
  if (status != 0 || has_records()) return status;
  // A program may be made straight from its sources.
  const Outdating programs(command_, Outdating::Kind::Programs);
  return programs.is_empty() ? status : run(command_, /*quiet=*/false, kUnlimited);
}

Result<std::vector<Record>> Build::record() {
  const Descriptor turn = HONE_TRY(take_turn());
  HONE_CHECK(offer({}));
  // Whatever lists the lock file among its dependencies is now out of date.
  touch(lock_);
  std::error_code ignored;
  began_ = fs::last_write_time(lock_, ignored);
  const auto began = Clock::now();
  HONE_CHECK(write_atomically(session() / kRecording, "", Durability::None));
  auto status = run_first();
  fs::remove(session() / kRecording, ignored);
  build_seconds_ = seconds_since(began);
  if (!status && command_[0].find_first_of(" =") != std::string::npos) {
    status.error().message += "\nFor a shell command, write: hone tune -- sh -c 'CC=hone-cc make'";
  }
  if (status && *status != 0) status = failure("the build failed with exit status {}", *status);
  if (status && has_check()) {
    status = run({"/bin/sh", "-c", check_}, /*quiet=*/true, kUnlimited);
    check_seconds_ = seconds_since(began) - build_seconds_;
    if (status && *status != 0) {
      status = bad_input("the --check command fails before any tuning, with exit status {}{}",
                         *status, tail_of(session() / "log"));
    }
  }
  // These outputs ignore the lock file. However this run ends, the next build replaces them.
  recorded_ = HONE_TRY(read_records());
  outdate_all();
  HONE_CHECK(status);
  // Without dependency files, touching the lock file would not do.
  std::vector<fs::path> targets;
  for (const Record& record : recorded_) targets.append_range(targets_of(record));
  outputs_watchdog_.emplace([&] {
    usleep(kMicrosecondsToEnd);
    for (const fs::path& path : targets) hone::outdate(path.c_str());
  });
  // Cargo builds the dependencies only once.
  if (std::ranges::all_of(recorded_, is_crate)) {
    double seconds = 1;
    for (const Record& record : recorded_) seconds += kCompilesInCrate * record.seconds;
    build_seconds_ = std::min(build_seconds_, seconds);
  }
  return recorded_;
}

void Build::outdate_all() const {
  // A program that could not be tuned this time may still have a recipe.
  for (const Record& record : recorded_) {
    if (record.skipped.empty() || record.object.program != 0) outdate(record);
  }
}

std::set<fs::path> Build::outputs() const {
  std::set<fs::path> paths;
  for (const auto& file : fs::directory_iterator(session())) {
    if (file.path().extension() != kLinked) continue;
    const std::string names = read_file(file.path()).value_or("");
    for (const fs::path path : words(names, '\0')) {
      if (std::error_code ignored; fs::last_write_time(path, ignored) >= began_) paths.insert(path);
    }
  }
  for (const Record& record : recorded_) paths.insert(record.outputs.begin(), record.outputs.end());
  std::erase_if(paths, [](const fs::path& path) { return !is_file(path); });
  return paths;
}

Result<Build::Outcome> Build::replay(const Plan& plan) {
  const Descriptor turn = HONE_TRY(take_turn());
  HONE_CHECK(offer(plan));
  for (const Record& record : recorded_) {
    if (fate_of(record, plan) != fate_of(record, built_) || !complete_) outdate(record);
  }
  built_ = plan;
  complete_ = false;
  Outcome outcome;
  // A wrong program may never end, and a build may run programs too.
  const auto attempt = [&](std::string_view what, const std::vector<std::string>& arguments,
                           double usual_seconds) -> Result<> {
    const auto status = run(arguments, /*quiet=*/true, 10 + (10 * usual_seconds));
    if (!status && status.error().exit != Exit::Failed) return std::unexpected(status.error());
    if (!status) outcome.fault = formatted("{} timed out", what);
    if (status && *status != 0)
      outcome.fault = formatted("{} failed{}", what, tail_of(session() / "log"));
    return {};
  };
  HONE_CHECK(attempt("the build", command_, build_seconds_ + 10));
  complete_ = outcome.fault.empty();
  if (outcome.fault.empty() && plan.checked && has_check()) {
    HONE_CHECK(attempt("the check", {"/bin/sh", "-c", check_}, seconds()));
  }
  outcome.records = HONE_TRY(read_records());
  return outcome;
}

}  // namespace hone
