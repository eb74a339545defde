// A linker's command, with its bitcode told from its native code.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "support/files.h"

namespace hone::link {

struct Inputs {
  std::vector<std::string> merging;  // The command, with modules that have no summaries.
  std::vector<std::string> native;   // The command, with stand-ins that hold no bitcode.
  size_t first_bitcode = 0;          // Its place in both; 0 if there is none.
  std::map<std::string, std::string> originals;  // By their stand-ins.
  std::set<std::string> archived;                // What native members of libraries define.
};

// The file that it was compiled from, if it is bitcode; or else itself.
fs::path source_of_input(const fs::path& path);

// `folder` takes the files that are made.
Result<Inputs> sort_inputs(const std::vector<std::string>& command, const fs::path& folder);

}  // namespace hone::link
