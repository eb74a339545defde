// Hone's instructions as LLVM's. Its assembler reads the text of each different one once.
#pragma once

#include "assembly/session.h"
#include "expand/generate.h"

namespace hone::expand {

class Encoding {
 public:
  static Result<Encoding> create(const Codes& codes, const llvm::TargetMachine& machine);

  // One for each instruction of a function, by its place among the codes.
  std::span<const uint32_t> numbers(size_t function) const { return numbers_[function]; }

  // A symbol is named N and the place of its operand.
  std::span<const llvm::MCInst> instructions(uint32_t number) const {
    const Batch& batch = batches_[number % batches_.size()];
    const size_t at = number / batches_.size();
    return std::span(batch.instructions)
        .subspan(batch.starts[at], batch.starts[at + 1] - batch.starts[at]);
  }

  int dwarf_number(machine::Cell cell) const { return dwarf_numbers_[cell]; }

 private:
  struct Batch {
    std::unique_ptr<assembly::Session> session;
    std::vector<llvm::MCInst> instructions;
    std::vector<uint32_t> starts;
    Result<> outcome;
  };

  using Use = std::pair<const backend::Code*, const backend::Line*>;

  void read(std::span<const Use> all, size_t first, const assembly::Tools& tools);

  std::optional<assembly::Assembler> assembler_;
  std::vector<std::vector<uint32_t>> numbers_;
  std::vector<Batch> batches_;
  std::vector<int> dwarf_numbers_;
};

}  // namespace hone::expand
