// Runs a straight sequence of instructions on term::kLanes states at once, in vector registers.
#pragma once

#include "machine/interpreter.h"
#include "term/batch.h"

namespace hone::machine {

class Emulator {
 public:
  // Only the `live` cells are computed. Only the last instruction may leave the sequence.
  Emulator(const Description& description, std::span<const Instruction> code,
           const Surroundings& surroundings, std::span<const Cell> live);

  term::Row& before(Cell cell) { return rows_[cell]; }
  Memory& memory(size_t lane) { return memories_[lane]; }

  void run();

  const term::Row& after(Cell cell) const { return rows_[cells_[cell]]; }
  Outcome outcome(size_t lane) const;

 private:
  using Index = uint32_t;  // Of a row.
  struct Compiler;

  // Memory differs from lane to lane, so it is reached between runs of steps.
  struct Move {
    size_t steps_before;
    Index address;
    unsigned offset;
    unsigned bytes;
    Index value;
    bool is_store;
  };

  struct Reach {
    Index address;
    unsigned bytes;
    bool is_store;
  };

  void drop_unused_steps(std::span<const Cell> live);

  std::vector<term::Row> rows_;
  std::vector<Index> cells_;
  std::vector<term::Step> steps_;
  std::vector<Move> moves_;
  std::vector<Reach> reaches_;
  Index traps_ = 0;
  Index transfers_ = 0;
  Index target_ = 0;
  std::array<Memory, term::kLanes> memories_;
};

}  // namespace hone::machine
