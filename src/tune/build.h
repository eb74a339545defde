// The user's build and check commands, run so that each compile is recorded.
#pragma once

#include "compile/protocol.h"
#include "support/watchdog.h"

namespace hone {

// By the input that each is for.
using Recipes = std::map<Hash, Recipe>;

class Build {
 public:
  static Result<Build> create(std::vector<std::string> command, std::string check, fs::path lock);

  // Builds as plain clang would, with the output on view, and runs the check. Both must succeed.
  // Compiles of files that are gone afterwards, such as a configure script's probes, are left out.
  Result<std::vector<Record>> record();

  struct Outcome {
    std::string fault;  // Why the build or the check failed; empty if neither did.
    std::vector<Record> records;
  };

  // Builds again, quietly, with recipes, and runs the check.
  Result<Outcome> replay(const Recipes& recipes);

  // Makes the next build compile every recorded file.
  void outdate_all() const;

  bool has_check() const { return !check_.empty(); }
  bool saw_link_time_optimization() const { return is_file(session_.path() / "link-time"); }

  // Of the first build and check.
  double seconds() const { return build_seconds_ + check_seconds_; }

 private:
  Build(TemporaryFolder session, std::vector<std::string> command, std::string check,
        fs::path lock);

  Result<> offer(const Recipes& recipes);
  Result<int> run(const std::vector<std::string>& arguments, bool quiet, double seconds) const;
  Result<std::vector<Record>> read_records() const;
  std::string log_tail() const;

  TemporaryFolder session_;
  std::vector<std::string> command_;
  std::string check_;
  fs::path lock_;
  Watchdog watchdog_;
  std::vector<Record> recorded_;
  Recipes built_;
  double build_seconds_ = 0;
  double check_seconds_ = 0;
};

}  // namespace hone
