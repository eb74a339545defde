#pragma once

#include "machine/instruction.h"

namespace hone::test {

inline machine::Instruction matched(const machine::Description& description,
                                    const std::string& text) {
  const auto instruction = match(description, text);
  if (!instruction) throw std::runtime_error("not described: " + text);
  return *instruction;
}

}  // namespace hone::test
