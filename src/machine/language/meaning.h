// Checks the types in a `means` while working out its effects.
#pragma once

#include "machine/description.h"

namespace hone::machine {

inline constexpr unsigned kMaxBits = 512;

Effects elaborate(const Shape& shape);

// For each operand of the instruction its width, and whether it is a register, memory or a value.
std::vector<int> operand_kinds(const Shape& shape);

bool is_builtin(std::string_view name);

}  // namespace hone::machine
