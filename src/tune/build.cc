#include "tune/build.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>

#include "recipe/lock.h"
#include "support/process.h"
#include "tune/allowance.h"

namespace hone {
namespace {

// Build tools take an old output for one that needs making. It is not deleted: it still works.
void outdate(const Record& record) {
  const std::array<timespec, 2> times = {timespec{.tv_sec = 0, .tv_nsec = UTIME_OMIT},
                                         timespec{.tv_sec = 2, .tv_nsec = 0}};
  for (const std::string& output : record.outputs) {
    if (is_file(output)) utimensat(AT_FDCWD, output.c_str(), times.data(), 0);
  }
}

Recipe recipe_for(const Recipes& recipes, Hash input) {
  const auto found = recipes.find(input);
  return found == recipes.end() ? Recipe{} : found->second;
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
        usleep(50'000);
        touch(lock_);
      }) {}

Result<Build> Build::create(std::vector<std::string> command, std::string check, fs::path lock) {
  return Build(HONE_TRY(TemporaryFolder::create()), std::move(command), std::move(check),
               std::move(lock));
}

Result<> Build::offer(const Recipes& recipes) {
  Lock candidates;
  for (const auto& [input, recipe] : recipes) {
    Entry& entry = candidates.emplace_back();
    entry.file = fmt::format("{:016x}", input);
    entry.recipe = recipe;
  }
  return write_atomically(session_.path() / kCandidates, format_lock(std::move(candidates)));
}

Result<int> Build::run(const std::vector<std::string>& arguments, bool quiet,
                       double seconds) const {
  Process process = HONE_TRY(
      Process::start({.arguments = arguments,
                      .environment = {{kSessionVariable, session_.path()}, {"HONE_LOCK", lock_}},
                      .log = quiet ? session_.path() / "log" : ""}));
  return process.wait(std::isinf(seconds) ? Clock::time_point::max()
                                          : later(Clock::now(), seconds));
}

std::string Build::log_tail() const {
  const std::string log = read_file(session_.path() / "log").value_or("");
  const size_t from = log.size() > 2000 ? log.find('\n', log.size() - 2000) + 1 : 0;
  const std::string tail = log.substr(from, log.find_last_not_of('\n') + 1 - from);
  return tail.empty() ? "" : ":\n" + tail;
}

Result<std::vector<Record>> Build::read_records() const {
  std::vector<Record> records;
  for (const auto& file : fs::directory_iterator(session_.path())) {
    if (file.path().extension() != ".record") continue;
    Record record = nlohmann::json::from_msgpack(HONE_TRY(read_file(file.path())));
    if (is_file(record.source)) records.push_back(std::move(record));
    fs::remove(file.path());
  }
  std::ranges::sort(records, {}, [](const Record& record) {
    return std::tie(record.source, record.input, record.outputs);
  });
  return records;
}

Result<std::vector<Record>> Build::record() {
  // Two tuners in one folder take turns, since their builds may write the same files.
  const Descriptor turn = HONE_TRY(lock_folder(lock_.parent_path()));
  HONE_CHECK(offer({}));
  // Whatever lists the lock file among its dependencies is now out of date.
  touch(lock_);
  const auto began = Clock::now();
  auto status = run(command_, /*quiet=*/false, kUnlimited);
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
                         *status, log_tail());
    }
  }
  // These outputs ignore the lock file. However this run ends, the next build replaces them.
  recorded_ = HONE_TRY(read_records());
  outdate_all();
  HONE_CHECK(status);
  return recorded_;
}

void Build::outdate_all() const {
  for (const Record& record : recorded_) {
    if (record.skipped.empty()) outdate(record);
  }
}

Result<Build::Outcome> Build::replay(const Recipes& recipes) {
  const Descriptor turn = HONE_TRY(lock_folder(lock_.parent_path()));
  HONE_CHECK(offer(recipes));
  for (const Record& record : recorded_) {
    if (recipe_for(recipes, record.input) != recipe_for(built_, record.input)) outdate(record);
  }
  built_ = recipes;
  Outcome outcome;
  // A wrong program may never end, and a build may run programs too.
  const auto attempt = [&](std::string_view what, const std::vector<std::string>& arguments,
                           double usual_seconds) -> Result<> {
    const auto status = run(arguments, /*quiet=*/true, 10 + (10 * usual_seconds));
    if (!status && status.error().exit != Exit::Failed) return tl::unexpected(status.error());
    if (!status) outcome.fault = fmt::format("{} timed out", what);
    if (status && *status != 0) outcome.fault = fmt::format("{} failed{}", what, log_tail());
    return {};
  };
  HONE_CHECK(attempt("the build", command_, build_seconds_ + 10));
  if (outcome.fault.empty() && has_check()) {
    HONE_CHECK(attempt("the check", {"/bin/sh", "-c", check_}, seconds()));
  }
  outcome.records = HONE_TRY(read_records());
  return outcome;
}

}  // namespace hone
