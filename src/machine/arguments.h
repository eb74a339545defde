// Where a calling convention puts arguments. The code generator and the prover both ask here.
#pragma once

#include "machine/description.h"

namespace hone::machine {

// One register's worth of an argument, or an object that is passed by copying.
struct Argument {
  int64_t bytes = 8;
  int64_t alignment = 8;
  // How many stay together, from this one on: a wide integer or an array. 0 for all but the first.
  size_t members = 1;
  bool is_vector = false;  // Or a real.
  bool is_copied = false;
  bool is_in_array = false;
  bool is_variadic = false;
  bool is_result_address = false;

  // Where it goes, which may be both.
  std::optional<Cell> cell = {};
  std::optional<int64_t> offset = {};  // From the stack pointer before the call.
};

class Placer {
 public:
  explicit Placer(const Convention& convention)
      : stack_bytes(static_cast<int64_t>(convention.argument_area)), convention_(&convention) {}

  // For each in order.
  void place(Argument& argument);

  // Whether the members of an array stay together, or are arguments of their own.
  static bool keeps_arrays(const Convention& convention) {
    return convention.argument_runs != 0 || convention.argument_area != 0;
  }

  size_t integers = 0;  // The registers that are taken or passed over.
  size_t vectors = 0;
  int64_t stack_bytes;
  std::map<Cell, int64_t> mirrors;  // Registers that carry the word at an offset in its place.

 private:
  int64_t take_stack(const Argument& argument, int64_t alignment);
  void place_in_turn(Argument& argument);
  void place_in_area(Argument& argument);

  const Convention* convention_;
  int64_t end_ = 0;  // Of the last on the stack.
  bool is_on_stack_ = false;
};

}  // namespace hone::machine
