// What proposals are drawn from, for one subject: opcodes, registers and integers.
#pragma once

#include "superopt/price.h"
#include "superopt/suite.h"
#include "term/operations.h"

namespace hone::superopt {

// Seeded like Random, and several times as fast.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    const term::Unsigned product = term::Unsigned{state_} * (state_ ^ 0xd1342543de82ef95);
    return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
  }
  size_t below(size_t bound) { return (term::Unsigned{next()} * bound) >> 64; }
  bool percent(unsigned chance) { return below(100) < chance; }
  const auto& pick(const auto& values) { return values[below(std::size(values))]; }

  // The set is not empty.
  uint8_t pick_cell(Cells cells) {
    const auto [low, high] = std::pair<uint64_t, uint64_t>(cells, cells >> 64);
    const size_t in_low = std::popcount(low);
    const size_t index = below(in_low + std::popcount(high));
    return index < in_low
               ? std::countr_zero(term::deposit(uint64_t{1} << index, low))
               : 64 + std::countr_zero(term::deposit(uint64_t{1} << (index - in_low), high));
  }

 private:
  uint64_t state_;
};

class Space {
 public:
  Space(const Suite& suite, std::span<const Program> starts, Goal goal);

  // Storing lane by lane is a far easier start, and would crowd vectors out.
  std::optional<Space> with_vector_stores() const;

  enum Kind : uint8_t { kScalar, kVector, kFlag, kStore, kKinds };

  Kind kind_of(size_t cell) const { return kind_by_cell_[cell]; }

  // Those that write cells of the kind, each as often as it is to be drawn.
  const std::vector<const Opcode*>& opcodes(Kind kind) const { return tables_[kind]; }

  // The cells that are of this one's kind and may be written: for registers, the first of each.
  Cells like(size_t cell) const { return kinds_[kind_of(cell)]; }

  // The first cell of each register that has one among these. Other cells stay.
  Cells firsts(Cells cells) const {
    if ((cells & vector_range_) == 0) return cells;
    Cells spread = cells;
    for (size_t at = 1; at < vector_cells_; ++at) spread |= cells >> at;
    return (cells & ~vector_range_) | (spread & vectors_);
  }

  Cells inputs = 0;
  Cells registers = 0;  // That may be written, without the flags.
  Cells flags = 0;
  size_t most_codes = 0;
  std::vector<uint64_t> constants;
  std::vector<uint64_t> symbols;  // As the subject names them.
  std::vector<Code> accesses;     // The starts' own, outside the frame.

 private:
  void add_constants(const Suite& suite, std::span<const Program> starts);
  void add_opcodes(const Suite& suite, std::span<const Program> starts, Goal goal);

  std::array<Kind, kCells> kind_by_cell_ = {};
  std::array<Cells, kKinds> kinds_ = {};
  std::array<std::vector<const Opcode*>, kKinds> tables_;
  Cells vectors_;
  Cells vector_range_ = 0;
  size_t vector_cells_;
};

}  // namespace hone::superopt
