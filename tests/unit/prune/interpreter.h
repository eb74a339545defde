// Runs LLVM IR on integers by the language reference, with poison. It shares no code with the
// passes.
#pragma once

#include "prune/llvm.h"

namespace hone::test {

struct Behaviour {
  enum class End : uint8_t { Normal, Undefined, TooLong };

  End end = End::Normal;
  uint64_t trace = 0;  // Of the calls to declared functions, which also decides what they return.

  bool operator==(const Behaviour&) const = default;
};

class Interpreter {
 public:
  explicit Interpreter(llvm::Function& function);

  // The arguments are taken from the bits of `input`.
  Behaviour run(uint64_t input, int most_steps);

 private:
  struct Cell {
    llvm::APInt value;
    bool is_poison = false;
    bool overflowed = false;
  };

  const Cell& at(const llvm::Value* value) { return cells_[slots_.at(value)]; }
  unsigned width_of(llvm::Type* type) const;
  const llvm::BasicBlock* run_block(const llvm::BasicBlock& block, const llvm::BasicBlock* from);
  const llvm::BasicBlock* leave(const llvm::Instruction& last);
  Cell compute(const llvm::Instruction& instruction);
  Cell arithmetic(const llvm::BinaryOperator& instruction);
  Cell division(const llvm::BinaryOperator& instruction, const Cell& left, const Cell& right);
  Cell conversion(const llvm::CastInst& instruction);
  Cell address(const llvm::GetElementPtrInst& instruction);
  Cell call(const llvm::CallInst& instruction);
  void require(bool is_defined);

  llvm::Function& function_;
  llvm::DenseMap<const llvm::Value*, unsigned> slots_;
  std::vector<Cell> cells_;
  Behaviour behaviour_;
};

}  // namespace hone::test
