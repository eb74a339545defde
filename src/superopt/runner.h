// Makes codes ready to run, and runs whole programs.
#pragma once

#include "superopt/engine.h"
#include "superopt/price.h"
#include "superopt/suite.h"

namespace hone::superopt {

// What one thread keeps from one search to the next. It serves one repertoire.
struct Workspace {
  static constexpr size_t kRowsInArena = 2048;

  Kernels kernels;
  std::unordered_map<Hash, int> bytes;  // Negative for what cannot be encoded.
  smt::Circuits circuits;
  std::unique_ptr<Row[]> kept = std::make_unique_for_overwrite<Row[]>(kRowsInArena);
  std::unique_ptr<Row[]> scratch = std::make_unique_for_overwrite<Row[]>(kRowsInArena);
};

using Codes = std::span<const Code* const>;

class Runner {
 public:
  Runner(const Suite& suite, const Tests& tests, Goal goal, Workspace& workspace);

  // Finds what a changed code writes and costs. False if the subject does not allow it.
  bool admit(Code& code) const {
    code.writes = code.written_registers();
    code.needed = 0;
    code.share = Price(1, usual_bytes(code)).rank(goal);
    // Kernels take two parts that are written to be of different registers.
    const auto& writes = code.opcode->writes;
    if (code.opcode->write_count == 2 && code.opcode->width < 32 &&
        code.cell(writes[0]) == code.cell(writes[1]))
      return false;
    return (code.writes & ~writable_) == 0 &&
           (code.opcode->access_bytes == 0 || admit_access(code));
  }

  // Gives it the kernel that computes these of its results.
  bool bind(Code& code, Cells needed) const {
    code.kernel = workspace.kernels.find(code, needed, code.opcode->stores ? overlaps_of(code) : 0);
    if (code.kernel == nullptr) return false;
    code.needed = needed;
    code.reads = code.kernel->fixed_reads;
#pragma GCC unroll 4
    for (size_t at = 0; at < Kernel::kUsualInputs; ++at) {
      code.first_inputs[at] = code.cell(code.kernel->first_inputs[at]);
      code.reads |= cell_bit(code.first_inputs[at]);
    }
    for (size_t at = Kernel::kUsualInputs; at < code.kernel->named_inputs; ++at)
      code.reads |= cell_bit(code.cell(code.kernel->inputs[at]));
    return true;
  }

  // Binds each code, and drops those that are dead. Returns what is live at the start.
  std::optional<Cells> settle(Program& program, Cells live) const;

  static bool run(const Program& program, Rows& rows, Row*& next, const Row* end);

  // A lane in which the settled program is wrong.
  std::optional<size_t> failure(const Program& program, const Block& block) const;
  std::optional<size_t> first_difference(const Rows& rows, const Block& block) const;
  bool passes(Program program) const;

  // As Price::rank, by opcodes alone. It is at least the sum of the codes' shares.
  float estimate(Codes codes) const;
  // The same with true sizes. Infinite if a code cannot be encoded.
  float rank(Codes codes) const;

  const Suite& suite;
  const Tests& tests;
  const Goal goal;
  Workspace& workspace;
  Cells outputs = 0;

 private:
  unsigned usual_bytes(const Code& code) const {
    return goal == Goal::Size ? least_bytes(code) : code.opcode->short_bytes;
  }
  bool admit_access(Code& code) const;
  // The cells of other spans that a store may change.
  Cells overlaps_of(const Code& code) const;
  int bytes_of(const Code& code) const;

  Cells writable_;
  Cells private_ = 0;
};

}  // namespace hone::superopt
