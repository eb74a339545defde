// This folder is the compiler: the driver, and the plugin that it loads into clang (compilation.h).
// `hone cc` is stock clang. It adds the plugin only for a recipe, a tuner or a flag of Hone's.
#pragma once

#include "compile/tools.h"

namespace hone {

// Becomes clang. Returns only on failure.
Error run_compiler(Language language, const std::vector<std::string>& arguments);

}  // namespace hone
