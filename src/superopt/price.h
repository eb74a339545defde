// What code costs: instructions, bytes, and cycles by LLVM's model of the CPU.
#pragma once

#include "superopt/repertoire.h"
#include "support/hash.h"

namespace hone::superopt {

enum class Goal : uint8_t { Size, Speed, Length };

struct Price {
  size_t instructions = 0;
  size_t bytes = 0;
  double cycles = 0;

  // Lower is better, and an instruction is worth about 1. The other goals break ties.
  float rank(Goal goal) const {
    const auto [count, size, time] = std::tuple<float, float, float>(instructions, bytes, cycles);
    if (goal == Goal::Length) return count + (time * 1e-3F) + (size * 1e-4F);
    return goal == Goal::Size ? (size * (1.0F / 3)) + (time * 5e-4F)
                              : (0.7F * time) + (0.3F * count) + (size * 1e-4F);
  }
};

// Less than this between two ranks is rounding.
inline constexpr float kLeastGain = 2e-5F;

// The longest chain of dependencies, or the time on the busiest port if that is more.
class Schedule {
 public:
  void add(Cells reads, Cells writes, const assembly::Cost& cost);
  double cycles() const;

 private:
  std::array<uint16_t, kCells> ready_ = {};
  std::array<float, assembly::kMaxPorts> busy_ = {};
  uint16_t end_ = 0;
};

// Nothing if it cannot be encoded. Each stretch between jumps counts once, and a return not at all.
std::optional<Price> price_of(const assembly::Assembler& assembler,
                              std::span<const machine::Instruction> code);

// By its opcode and the size of its integers alone.
inline unsigned least_bytes(const Code& code) {
  const Opcode& opcode = *code.opcode;
  if (opcode.long_bytes == opcode.short_bytes) return opcode.short_bytes;
  bool is_long = true;
  for (size_t at = 0; at < opcode.count; ++at) {
    const Slot& slot = opcode.slots[at];
    if (slot.plain_bits != 0) is_long &= ((code.values[at] + 128) & term::ones(slot.width)) >= 256;
  }
  return is_long ? opcode.long_bytes : opcode.short_bytes;
}

}  // namespace hone::superopt
