// Where a function finds its arguments and leaves its results.
#pragma once

#include "machine/description.h"

namespace hone::machine {

// At most 64 bits of a value.
struct Port {
  std::string name;
  std::optional<Cell> cell;  // Otherwise it is on the stack,
  uint64_t offset = 0;       // this far above the stack pointer at entry.
  unsigned low = 0;
  unsigned width = 0;
  unsigned extended_to = 0;  // Beyond this and `width`, the bits are junk.
  bool is_signed = false;
  bool is_real = false;  // If it is extended, it is a float in the convention's form.
  bool is_restrict = false;
  uint64_t alignment = 1;  // Of what a pointer points at.

  bool is_at(const Port& other) const {
    return extended_to == other.extended_to && is_signed == other.is_signed &&
           std::tie(cell, offset, low, width) ==
               std::tie(other.cell, other.offset, other.low, other.width);
  }
};

struct Interface {
  std::vector<Port> inputs = {};
  std::vector<Port> outputs = {};
  uint64_t stack_bytes = 0;  // Of arguments, which the function may overwrite.
  // Languages leave open which of two NaNs an operation returns.
  bool allows_any_nan = false;
};

// What an input's place holds for a value, up to `extended_to`.
uint64_t as_held(const Convention& convention, const Port& port, uint64_t value);

// One for each cell that holds some of the register's lowest `width` bits.
std::vector<Port> ports_of(const Register& where, unsigned width, const std::string& name);

// Every register that can hold an argument or a result, whole.
Interface any_interface(const Convention& convention);

// For register names with commas between them.
Result<std::vector<Port>> ports_named(const Description& description, std::string_view names);

}  // namespace hone::machine
