#pragma once

#include "superopt/rules/rule.h"
#include "superopt/runner.h"

namespace hone::superopt {

bool is_proved(const Repertoire& repertoire, const Rule& rule, Workspace& workspace);

// A proved rule with as few instructions, conditions and fixed integers as could be proved.
std::optional<Rule> generalize(const Repertoire& repertoire, Rule rule, Workspace& workspace);

}  // namespace hone::superopt
