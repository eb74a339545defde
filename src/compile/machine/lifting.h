// LLVM's machine instructions as the description has them, and what is live between them.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>

#include "assembly/session.h"
#include "compile/llvm.h"
#include "superopt/rules/rule.h"

namespace hone {

// A stretch that rules may change, and the instructions that it was made from.
struct Lifted {
  superopt::Stretch stretch;
  std::vector<llvm::MachineInstr*> origins;
};

class Lifter {
 public:
  Lifter(const machine::Description& description, const assembly::Assembler& assembler);

  // A register that the function may not change counts as live.
  std::vector<Lifted> lift(llvm::MachineFunction& function);

  // Puts the instruction before another.
  llvm::MachineInstr* lower(const machine::Instruction& instruction,
                            llvm::MachineInstr& before) const;

  const std::optional<machine::Register>& named(llvm::MCRegister number) const {
    return registers_[number.id()];
  }

 private:
  class Flow;

  // Null if it is not described. All symbols are one.
  const machine::Instruction* described(const llvm::MachineInstr& instruction);

  const machine::Description& description_;
  const assembly::Assembler& assembler_;
  std::unique_ptr<assembly::Session> session_;
  std::vector<std::optional<machine::Register>> registers_;
  std::vector<machine::Bits> overlaps_;  // By LLVM's register: the bits that it has a part in.
  llvm::StringMap<std::optional<machine::Instruction>> known_;
};

}  // namespace hone
