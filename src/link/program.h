// Tuning at the link. The whole program becomes one module of IR, which is a unit like any other:
// clang compiles it with the plugin, and the user's linker takes that object in place of its own.
#pragma once

#include <functional>
#include <set>

#include "support/files.h"
#include "support/process.h"

namespace hone::link {

struct Program {
  fs::path name;  // What its entry in the lock file is for.
  fs::path output;
  fs::path bitcode = {};
  std::vector<std::string> flags = {};  // For clang. The module gives the target.
  std::set<std::string> archived = {};  // What the native members of its libraries define.
  bool finds_all_at_start = false;      // It loads libraries, and the link saw all that it needs.
  std::function<Result<>()> link_as_usual = {};
  std::function<Result<>(const fs::path& object)> link_with = {};
};

// Makes the output with its recipe, if one applies, and else as usual. In a tuner's build it leaves
// a record. `folder` takes temporary files.
Result<> build(Program program, const fs::path& folder);

// Makes the output as usual, and says why: to the tuner, or else as a warning.
Result<> build_untuned(const Program& program, const std::string& reason);

// A failure has no message, since the command has had its say.
Result<> run(const Command& command);

// A failure has the command's output as its message.
Result<> run_quietly(Command command, const fs::path& folder);

}  // namespace hone::link
