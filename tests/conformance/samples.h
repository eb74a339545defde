// Instances of a form, and states on which the real CPU can run them.
#pragma once

#include "assembly/assembler.h"
#include "machine/interpreter.h"
#include "records.h"
#include "support/random.h"

namespace hone::conformance {

// The two symbols that an instance may name.
inline constexpr std::array<uint64_t, 2> kAddresses = {HONE_WINDOW, HONE_STUBS};
inline std::array<std::string, 2> names() { return {"hone_window", "hone_target"}; }

struct Sample {
  machine::Instruction instruction;
  unsigned bytes;
  std::vector<machine::State> states;
};

// Every access falls in the window, and every jump goes to the target. Nothing if that fails.
std::optional<Sample> sample(const machine::Shape& shape, const assembly::Assembler& assembler,
                             size_t states, Random& random);

}  // namespace hone::conformance
