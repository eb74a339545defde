// Ccache knows nothing of hone.lock. It tells compiles apart by what the preprocessor prints.
#pragma once

#include <vector>

#include "support/files.h"

namespace hone {

// If ccache has started this process, flags with which the preprocessor names a file that does not
// exist. The name changes with the recipes and `files`, and its absence keeps ccache from
// answering out of its list of headers alone.
Result<std::vector<std::string>> flags_for_ccache(const std::vector<fs::path>& sources,
                                                  const std::vector<fs::path>& files);

}  // namespace hone
