#pragma once

#include "cli/common.h"

namespace hone {

void add_superopt(CLI::App& app, Action& action, const std::vector<std::string>& clang_flags);

}  // namespace hone
