// Writes out includes and families, so that no later stage meets one.
#pragma once

#include <functional>

#include "machine/language/syntax.h"
#include "support/files.h"

namespace hone::machine {

using Reader = std::function<Result<std::string>(const fs::path&)>;

// The declarations of a file and of those that it includes, in order.
std::vector<Syntax> expand(const fs::path& file, const Reader& read);

}  // namespace hone::machine
