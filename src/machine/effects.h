// What an instruction does, as terms. Every read sees the state before the instruction, and the
// writes then happen in order.
#pragma once

#include "term/term.h"

namespace hone::machine {

// A cell of a register operand, counted from its first, or else one of the machine.
struct Place {
  int operand = -1;
  uint16_t cell = 0;

  auto operator<=>(const Place&) const = default;
};

enum class Source : uint8_t { Cell, Integer, Memory, Undefined, Next };

struct Input {
  Source source;
  Place place = {};
  term::Term address = 0;
  unsigned offset = 0;  // In bytes, from the address.
};

struct Write {
  Place place;
  unsigned low;
  term::Term value;
};

struct Access {
  term::Term address;
  unsigned bytes;
  std::vector<term::Term> stored = {};  // 64 bits at a time, lowest first. Empty for a load.
};

enum class Transfer : uint8_t { None, Jump, Call, Return };

struct Effects {
  std::vector<term::Node> nodes = {};  // A variable's `value` is its index in `inputs`.
  std::vector<Input> inputs = {};
  std::vector<Access> accesses = {};
  std::vector<Write> writes = {};
  term::Term traps = 0;
  Transfer transfer = Transfer::None;
  term::Term transfers = 0;
  term::Term target = 0;

  bool always(term::Term claim) const {
    return nodes[claim].op == term::Op::Constant && nodes[claim].value == 1;
  }
  bool always_returns() const { return transfer == Transfer::Return && always(transfers); }
};

}  // namespace hone::machine
