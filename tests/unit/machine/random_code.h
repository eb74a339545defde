#pragma once

#include "machine/instruction.h"
#include "support/random.h"

namespace hone::test {

inline const machine::Description& x86() {
  static const auto description = machine::load_target("x86_64").value();
  return *description;
}

// With few registers and small numbers, so that instructions depend on each other.
inline machine::Instruction some_instruction(Random& random) {
  const machine::Shape* shape = nullptr;
  while (shape == nullptr || shape->effects().transfer != machine::Transfer::None)
    shape = &random.pick(
        x86().shapes(random.below(x86().instructions.size() / (random.chance(0.8) ? 4 : 1))));
  machine::Instruction instruction = {shape, {}};
  for (const machine::Type* type : shape->operands) {
    const uint64_t number =
        type->name == "scale" ? 1 << random.below(4) : random.pick(std::array{0, 0, 1, 3, 16, 16});
    instruction.operands.push_back(
        {type->view ? type->view->first + (type->view->stride * random.below(3)) : number});
  }
  return instruction;
}

}  // namespace hone::test
