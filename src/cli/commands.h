// The commands that run in `hone` itself, other than cc and c++. Each adds itself to the parser.
#pragma once

#include "cli/common.h"

namespace hone {

void add_tune(CLI::App& app, Action& action);

// Those that `hone tune` runs itself.
void add_hidden_commands(CLI::App& app, Action& action);

}  // namespace hone
