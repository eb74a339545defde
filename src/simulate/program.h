// A program for a machine that LLVM has no assembler for. docs/iloc.md gives the form of the text.
#pragma once

#include "machine/instruction.h"

namespace hone::simulate {

// Instructions are not in memory, but they have addresses, this far apart.
inline constexpr uint64_t kCodeStart = 1 << 30;
inline constexpr uint64_t kInstructionBytes = 4;
inline constexpr uint64_t kDataStart = 1 << 20;
inline constexpr uint64_t kMemoryBytes = 1 << 29;

struct Program {
  std::string file;
  std::vector<machine::Instruction> code = {};  // Without symbols.
  std::vector<uint32_t> lines = {};             // By instruction.
  // Names that it uses and does not define. Their addresses come after the code's and one more.
  std::vector<std::string> library = {};
  std::vector<std::pair<uint64_t, std::string>> data = {};  // Bytes, by their address.
  uint64_t data_end = kDataStart;
  std::optional<size_t> main = {};
};

Result<Program> parse_program(const machine::Description& description, std::string_view text,
                              const std::string& file);

}  // namespace hone::simulate
