// One instruction with its operands, its text, and how its effects are carried out.
#pragma once

#include "machine/description.h"

namespace hone::machine {

inline constexpr uint32_t kNoSymbol = ~uint32_t{0};

// A register's first cell, an integer, or what is added to a symbol's address.
struct Operand {
  uint64_t value = 0;
  uint32_t symbol = kNoSymbol;

  bool operator==(const Operand&) const = default;
};

struct Instruction {
  const Shape* shape = nullptr;
  std::vector<Operand> operands;

  Cell cell(Place place) const {
    return place.cell + (place.operand < 0 ? 0 : operands[place.operand].value);
  }
  bool operator==(const Instruction&) const = default;
};

// Whether the machine leaves open what it does with these registers.
bool clashes(const Instruction& instruction);

// In a text, this byte and a number after it stand for an operand that is not known yet. In the
// instruction it has that number, and kHole for a symbol.
inline constexpr char kHoleByte = '\1';
inline constexpr uint32_t kHole = kNoSymbol - 1;

struct Hole {
  const View* view = nullptr;  // Null for a constant.
  bool is_symbol = false;
};

// The first instruction that assembles to this text, whose words are one space apart. Symbols are
// written N0, N1 and so on.
std::optional<Instruction> match(const Description& description, std::string_view text,
                                 std::span<const Hole> holes = {});

// A symbol beyond the names is written as `match` reads it.
std::string print(const Instruction& instruction, std::span<const std::string> symbols = {});

// The interpreter, the emulator and the prover each give one of these. `Value` is a number, a row
// of numbers or a term.
template <class Machine, class Value>
void execute(const Instruction& instruction, Machine& machine, std::vector<Value>& values) {
  const Effects& effects = instruction.shape->effects();
  const auto input = [&](const Input& from, unsigned width) -> Value {
    // clang-format off
    switch (from.source) {
      case Source::Cell: return machine.read(instruction.cell(from.place));
      case Source::Integer: return machine.integer(instruction.operands[from.place.operand], width);
      case Source::Memory: return machine.load(values[from.address], from.offset, width);
      case Source::Undefined: return machine.undefined(width);
      default: return machine.next();
    }
    // clang-format on
  };
  values.resize(effects.nodes.size());
  for (size_t at = 0; at < effects.nodes.size(); ++at) {
    const term::Node& node = effects.nodes[at];
    if (node.op == term::Op::Constant) {
      values[at] = machine.integer({node.value}, node.width);
    } else if (node.op == term::Op::Variable) {
      values[at] = input(effects.inputs[node.value], node.width);
    } else {
      values[at] = machine.compute(node, effects.nodes[node.slots[0]].width, values);
    }
  }
  machine.trap(values[effects.traps]);
  for (const Access& access : effects.accesses) {
    machine.access(values[access.address], access.bytes, !access.stored.empty());
    for (size_t word = 0; word < access.stored.size(); ++word) {
      const term::Term stored = access.stored[word];
      machine.store(values[access.address], 8 * word, values[stored], effects.nodes[stored].width);
    }
  }
  for (const auto& [place, low, value] : effects.writes)
    machine.write(instruction.cell(place), low, values[value], effects.nodes[value].width);
  if (effects.transfer != Transfer::None)
    machine.transfer(values[effects.transfers], values[effects.target]);
}

}  // namespace hone::machine
