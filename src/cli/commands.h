// The commands other than cc and c++. Each adds itself to the parser.
#pragma once

#include <CLI/CLI.hpp>

#include "support/result.h"

namespace hone {

// The command that the parser chose, ready to run.
using Action = std::function<Result<Exit>()>;

void add_tune(CLI::App& app, Action& action);
void add_report(CLI::App& app, Action& action);

}  // namespace hone
