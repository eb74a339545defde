// Runs a program by the meanings in its machine's description. One instruction starts in each
// cycle, in order, once its operands are ready.
#pragma once

#include <functional>

#include "simulate/program.h"

namespace hone::simulate {

struct Outcome {
  int64_t result = 0;
  uint64_t cycles = 0;
  uint64_t operations = 0;
};

// An error names the line at which the program went wrong.
Result<Outcome> run(const machine::Description& description, const Program& program,
                    const std::function<void(std::string_view)>& print,
                    uint64_t most_operations = UINT64_MAX);

}  // namespace hone::simulate
