// The user's build and check commands, run so that each compile is recorded.
#pragma once

#include "compile/protocol.h"
#include "recipe/profile.h"
#include "support/watchdog.h"

namespace hone {

// By the input that each is for.
using Recipes = std::map<Hash, Recipe>;

// The end of a log, after a colon, for a message; or nothing.
std::string tail_of(const fs::path& path);

bool is_crate(const Record& record);

// For the compiles in a session: their recipes, and the profiles that those name.
Result<> offer_recipes(const fs::path& session, const Recipes& recipes);
Result<> offer_profiles(const fs::path& session, const Profiles& profiles);

class Build {
 public:
  static Result<Build> create(std::vector<std::string> command, std::string check, fs::path lock);

  // Builds as plain clang would, with the output on view, and runs the check. Both must succeed.
  // What is up to date is built again.
  // Compiles of files that are gone afterwards, such as a configure script's probes, are left out.
  Result<std::vector<Record>> record();

  struct Outcome {
    std::string fault;  // Why the build or the check failed; empty if neither did.
    std::vector<Record> records;
  };

  struct Plan {
    Recipes recipes = {};
    std::map<Hash, fs::path> ready = {};  // By a compile's id, an object that it only has to copy.
    bool trial = false;  // Those compiles do not even look whether their sources have changed.
    bool counting = false;
    bool checked = true;
    bool harvesting = false;
  };

  // Builds again, quietly, and runs the check.
  Result<Outcome> replay(const Plan& plan);

  // Comes before the first build, whose objects stay in the session folder. From here until it is
  // released, no other tuner builds in the lock file's folder.
  Result<> keep_objects();
  void release_folder() { turn_ = Descriptor(); }

  // The files that the first build is known to have made.
  std::set<fs::path> outputs() const;
  const fs::path& session() const { return session_.path(); }

  // Makes the next build compile every recorded file.
  void outdate_all() const;

  bool has_check() const { return !check_.empty(); }
  bool saw_link_time_optimization() const { return is_file(session() / kLinkTime); }

  // Of the first build and check.
  double seconds() const { return build_seconds_ + check_seconds_; }
  double seconds_without_check() const { return build_seconds_; }

 private:
  Build(TemporaryFolder session, std::vector<std::string> command, std::string check,
        fs::path lock);

  Result<Descriptor> take_turn() const;
  Result<> offer_shortcuts(const Plan& plan) const;
  Result<> offer(const Plan& plan) const;
  Result<int> run_first();
  Result<int> run(const std::vector<std::string>& arguments, bool quiet, double seconds) const;
  Result<std::vector<Record>> read_records() const;

  TemporaryFolder session_;
  std::vector<std::string> command_;
  std::string check_;
  fs::path lock_;
  Watchdog watchdog_;
  std::optional<Watchdog> outputs_watchdog_;
  std::vector<Record> recorded_;
  Descriptor turn_;
  fs::file_time_type began_;
  Plan built_;
  bool complete_ = true;  // The last build did all that was planned.
  double build_seconds_ = 0;
  double check_seconds_ = 0;
};

}  // namespace hone
