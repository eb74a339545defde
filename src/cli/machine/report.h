#pragma once

#include "cli/common.h"

namespace hone {

void add_report(CLI::App& app, Action& action);

}  // namespace hone
