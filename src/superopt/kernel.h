// An instruction's meaning as steps on rows of tests. Only the results that are live are computed,
// so an addition whose flags are dead is one step.
#pragma once

#include <memory_resource>

#include "superopt/code.h"
#include "term/batch.h"

namespace hone::superopt {

using term::Row;

// After the cells come the address of each cell of memory, then junk, and then all ones.
inline constexpr size_t kAddresses = kCells;
inline constexpr size_t kJunk = kAddresses + kMaxMemoryCells;
inline constexpr size_t kOnes = kJunk + 1;
inline constexpr size_t kFaults = kOnes + 1;  // After a run that failed.
inline constexpr size_t kRows = 160;
inline constexpr size_t kMaxKernelRows = 256;

using Rows = std::array<const Row*, kRows>;

struct alignas(64) Kernel {
  // Some bits of a row. An integer is some bits of the row of ones.
  struct [[gnu::packed]] Value {
    uint64_t mask = 0;
    uint16_t row = 0;  // Counted through the ones, the inputs and then the steps.
    uint8_t operand = kNoOperand;
  };
  struct Step {
    term::Op op;
    uint8_t width;
    uint8_t from;
    uint8_t count;
    uint16_t value;
    std::array<Value, 3> operands;
  };
  struct Output {
    Spot spot;
    uint8_t row;
  };

  // It has at least so many inputs.
  static constexpr size_t kUsualInputs = 3;

  Cells fixed_reads = 0;
  const Spot* inputs = nullptr;  // The operands' first.
  const Step* steps = nullptr;
  const Output* outputs = nullptr;
  uint8_t input_count = 0;
  uint8_t step_count = 0;
  uint8_t output_count = 0;
  uint8_t named_inputs = 0;
  uint8_t fault = 0;  // A row that is not 0 where it traps, or misses its place in memory.
  std::array<Spot, kUsualInputs> first_inputs = {};
  Output first_output = {};
};

// For one thread.
class Kernels {
 public:
  // `overlaps` are the cells of memory that a store by the code may change as well. Null if the
  // kernel would be too long.
  const Kernel* find(const Code& code, Cells needed, Cells overlaps) {
    const Opcode& opcode = *code.opcode;
    const bool is_usual =
        (needed & opcode.fixed_writes) == 0 && (opcode.choice == kNoOperand || opcode.is_count);
    if (!is_usual || opcode.access_bytes != 0 || opcode.write_count != 1)
      return look_up(code, needed, overlaps, is_usual);
    const Kernel*& usual = usual_[opcode.index];
    if (usual == nullptr) usual = look_up(code, needed, overlaps, is_usual);
    return usual;
  }

  void prefetch(const Opcode& opcode) const {
    const auto* bytes = reinterpret_cast<const char*>(usual_[opcode.index]);
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + sizeof(Kernel));
  }

 private:
  struct Entry {
    uint64_t key = 0;
    uint32_t overlaps = 0;
    const Kernel* kernel = nullptr;
  };

  Entry& entry(uint64_t key, uint32_t overlaps);
  // With `is_general`, the choice is an integer like any other.
  const Kernel* look_up(const Code& code, Cells needed, Cells overlaps, bool is_general);

  std::vector<const Kernel*> usual_ = std::vector<const Kernel*>(size_t{1} << 16);
  unsigned shift_ = 52;
  std::vector<Entry> table_ = std::vector<Entry>(size_t{1} << (64 - shift_));
  size_t count_ = 0;
  std::pmr::monotonic_buffer_resource memory_;  // The parts of a kernel lie together.
};

// The cells of memory that it accesses.
inline Cells memory_of(const Code& code) {
  const size_t first = code.place / 8;
  return cell_range(kFirstMemory + first,
                    ((code.place + code.opcode->access_bytes + 7) / 8) - first);
}

}  // namespace hone::superopt
