// This folder tunes at the link (program.h). These are the two ways to a whole program. A failure
// without a message is that of a tool, which has spoken.
#pragma once

#include <vector>

#include "support/files.h"

namespace hone::link {

// Does what this command of clang's does, which links with -flto. `name` is its entry's.
Result<> with_clang(const fs::path& name, const std::vector<std::string>& command);

// The same for a link with no lock file above it. The sources of its inputs may have one.
Result<> from_outside(const fs::path& output, const std::vector<std::string>& command);

// Does what this command of rustc's does, which makes a program or a C library.
Result<> with_rustc(const std::vector<std::string>& command);

}  // namespace hone::link
