// The commands around the code generator: train, run and rules.
#pragma once

#include "cli/common.h"

namespace hone {

void add_train(CLI::App& app, Action& action, const std::vector<std::string>& programs);
void add_run(CLI::App& app, Action& action);
void add_rules(CLI::App& app, Action& action);

}  // namespace hone
