// Instructions as the search holds them. Memory is cut into cells like the registers, so that one
// set of bits says what is read, written or live.
#pragma once

#include <algorithm>
#include <bit>

#include "assembly/assembler.h"

namespace hone::superopt {

using Cells = unsigned __int128;

inline constexpr size_t kCells = 128;
inline constexpr size_t kMaxMemoryCells = 28;
inline constexpr size_t kFirstMemory = kCells - kMaxMemoryCells;
inline constexpr size_t kMaxLength = 96;
inline constexpr size_t kMaxOperands = 7;
inline constexpr size_t kMaxWrites = 15;
inline constexpr size_t kMaxFixedRange =
    20;  // Cells from the first that one writes unnamed to the last.
// The value of this operand has every bit set.
inline constexpr uint8_t kNoOperand = kMaxOperands;

// A load is quicker than a shift of 128 bits. Beyond the cells it gives none.
inline constexpr auto kCellBits = [] {
  std::array<Cells, 2 * kCells> bits = {};
  for (size_t cell = 0; cell < kCells; ++cell) bits[cell] = Cells{1} << cell;
  return bits;
}();

constexpr Cells cell_bit(size_t cell) { return kCellBits[cell]; }
constexpr Cells cell_range(size_t first, size_t count) { return (cell_bit(count) - 1) << first; }
constexpr bool has(Cells cells, size_t cell) { return (cells & cell_bit(cell)) != 0; }
inline constexpr Cells kMemory = cell_range(kFirstMemory, kMaxMemoryCells);

inline Cells written_by(const machine::Instruction& instruction) {
  Cells cells = 0;
  for (const machine::Write& write : instruction.shape->effects().writes)
    cells |= cell_bit(instruction.cell(write.place));
  return cells;
}

inline Cells written_by(std::span<const machine::Instruction> code) {
  Cells cells = 0;
  for (const machine::Instruction& instruction : code) cells |= written_by(instruction);
  return cells;
}

// A cell of an operand, or else one of the machine.
struct Spot {
  uint8_t operand;
  uint8_t offset;

  static Spot of(machine::Place place) {
    return place.operand < 0 ? fixed(place.cell)
                             : Spot(static_cast<uint8_t>(place.operand), place.cell);
  }
  static constexpr Spot fixed(size_t cell) { return Spot(kNoOperand, cell + 1); }
  bool operator==(const Spot&) const = default;
};

// It pads a list, so that the usual few are gone through without a branch to mispredict.
inline constexpr Spot kNowhere = Spot::fixed(kCells);

struct Slot {
  Cells registers = 0;  // The first cell of each that it can name. None for an integer.
  const machine::Type* type = nullptr;
  uint8_t width = 0;
  uint8_t plain_bits = 0;  // Every integer of so many bits, with a sign, is one of its own.
  bool is_read = false;
  bool is_written = false;
  bool is_address = false;
};

// A shape that neither jumps nor always traps. What every proposal needs comes first.
struct alignas(64) Opcode {
  Cells fixed_reads = 0;
  Cells fixed_writes = 0;
  uint16_t index = 0;
  uint8_t count = 0;
  uint8_t first_fixed = 0;  // The lowest of the fixed writes.
  uint8_t result = kNoOperand;
  uint8_t choice = kNoOperand;  // An integer with so few values that each gets its own kernel.
  uint8_t displacement = kNoOperand;
  uint8_t width = 0;  // Of its result.
  uint8_t access_bytes = 0;
  uint8_t short_bytes = 0;  // With the cheapest operands,
  uint8_t long_bytes = 0;   // and with a large integer.
  bool stores = false;
  bool is_vector = false;
  bool is_copy = false;
  bool is_count = false;  // The choice is a count, which matters to the kernel only for the flags.
  uint8_t write_count = 0;
  std::array<Spot, 6> writes = {kNowhere};  // Of its operands.
  std::array<Slot, kMaxOperands> slots = {};

  const machine::Shape* shape = nullptr;
  uint64_t operations = 0;               // A bit for each kind of arithmetic in its results.
  uint64_t mode = 0;                     // Equal if the operands of the address are alike.
  std::vector<term::Term> address = {};  // The nodes that lead to it.
  std::vector<uint8_t> order = {};       // Of the operands in the text. An address is kNoOperand.
  const Opcode* twin = nullptr;          // It has a register in place of memory.
  const std::vector<const Opcode*>* alike = nullptr;  // Those with the same operands.
  float weight = 0;                                   // 0 if it is not to be proposed.
  assembly::Cost cost = {};
};

struct Kernel;

struct Code {
  // The first cell of a register, or an integer. A symbol is its address in the tests.
  std::array<uint64_t, kMaxOperands + 1> values = {0, 0, 0, 0, 0, 0, 0, ~uint64_t{0}};
  const Opcode* opcode = nullptr;
  uint8_t place = 0;  // The first byte that it accesses, counted through the cells of memory.

  // These follow from the rest, and from what is live. `writes` is 0 until they are known.
  std::array<uint8_t, 3> first_inputs = {};  // Of the kernel.
  float share = 0;                           // Of the program's price.
  const Kernel* kernel = nullptr;
  Cells writes = 0;
  Cells needed = 0;
  Cells reads = 0;

  uint8_t cell(Spot spot) const { return values[spot.operand] + spot.offset; }

  Cells written_registers() const {
    Cells cells = opcode->fixed_writes | cell_bit(cell(opcode->writes[0]));
    for (size_t at = 1; at < opcode->write_count; ++at) cells |= cell_bit(cell(opcode->writes[at]));
    return cells;
  }
};

using Program = std::vector<Code>;
using Instructions = std::vector<machine::Instruction>;

}  // namespace hone::superopt
