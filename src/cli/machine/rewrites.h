#pragma once

#include "cli/common.h"

namespace hone {

void add_rewrites(CLI::App& app, Action& action);

}  // namespace hone
