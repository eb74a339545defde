// The instructions of one CPU, with what the search needs to know of each. All of it is derived
// from the description and from LLVM's model.
#pragma once

#include "superopt/code.h"

namespace hone::superopt {

// Safe to use from several threads.
class Repertoire {
 public:
  Repertoire(const machine::Description& description, const assembly::Assembler& assembler);

  // Each group is made when first asked for.
  const std::deque<Opcode>& opcodes(bool are_vectors) const;

  // Null if the search cannot hold the shape.
  const Opcode* find(const machine::Shape& shape) const;

  const machine::Description& description;
  const assembly::Assembler& assembler;
  std::vector<std::string> features;  // That the CPU has.
  Cells flags = 0;
  Cells scalars = 0;
  Cells vectors = 0;  // The first cell of each.
  uint8_t vector_cells = 1;

 private:
  struct Group {
    std::once_flag once;
    std::deque<Opcode> opcodes;
    std::unordered_map<const machine::Shape*, const Opcode*> by_shape;
    std::map<std::vector<uint64_t>, std::vector<const Opcode*>> by_operands;
  };

  void fill(Group& group, bool are_vectors) const;
  void relate(Group& group) const;
  bool is_proposed(const Opcode& opcode) const;

  mutable std::array<Group, 2> groups_;
};

}  // namespace hone::superopt
