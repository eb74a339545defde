// --in and --out, which give assembly a signature.
#pragma once

#include "cli/common.h"
#include "machine/interface.h"

namespace hone {

struct Registers {
  std::optional<std::string> in;
  std::optional<std::string> out;
};

void add_registers(CLI::App& command, Registers& registers);

using GivenPorts = std::array<std::optional<std::vector<machine::Port>>, 2>;

// The inputs and the outputs.
Result<GivenPorts> ports_given(const machine::Description& description, const Registers& registers);

}  // namespace hone
