// Which bits of the registers may still matter, from the instructions' meanings.
#pragma once

#include "machine/instruction.h"
#include "machine/interface.h"

namespace hone::machine {

using Bits = std::vector<uint64_t>;  // By cell.

// From what is live after the instruction to what is live before it. Its addresses, stores, traps
// and jumps always matter.
void step_back(const Instruction& instruction, Bits& live);

void add(const Register& where, Bits& bits);
void add(std::span<const Port> ports, Bits& bits);

// One for each run of bits.
std::vector<Port> ports_of(const Description& description, const Bits& bits);

}  // namespace hone::machine
