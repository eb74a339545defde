// The flags of `hone cc` that clang does not know.
#pragma once

#include <vector>

#include "support/files.h"

namespace hone {

struct OwnFlags {
  std::vector<std::string> for_clang = {};
  std::vector<std::string> for_plugin = {};  // If there are any, it must be loaded.
  std::vector<fs::path> files = {};          // That the output depends on.
  bool uses_backend = false;
  bool writes_text = false;  // For the simulator.
};

// Whether the argument after this flag of clang's is its value.
bool takes_value(std::string_view flag);

// Takes them out of the arguments.
Result<OwnFlags> take_own_flags(std::vector<std::string>& arguments);

}  // namespace hone
