// What Hone's passes know of x86-64 instructions. LLVM does not install their numbers, so opcodes
// and registers go by name.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>

#include "compile/machine/instructions.h"
#include "compile/repeats.h"

namespace hone::x86 {

bool is_flags(const llvm::TargetRegisterInfo& registers, llvm::MCRegister number);

class Instructions {
 public:
  explicit Instructions(const llvm::MachineFunction& any);

  // A barrier for all that is not known to mean the same in another function.
  Token describe(const llvm::MachineInstr& instruction);

  // At -Oz a small constant is pushed and popped. The pair leaves the stack pointer as it was.
  Token describe_constant(const llvm::MachineInstr& push, const llvm::MachineInstr& pop);
  bool pushes_constant(const llvm::MachineInstr& instruction) const;
  bool pops(const llvm::MachineInstr& instruction) const;

  // If the block is `called`, stack slots are a return address further off, and a call is a jump.
  void append_copy(llvm::MachineBasicBlock& block, const llvm::MachineInstr& original,
                   bool called) const;

  const llvm::MCInstrDesc& named(llvm::StringRef name) const;

 private:
  std::optional<llvm::MCInst> lower(const llvm::MachineInstr& instruction) const;
  std::optional<llvm::MCInst> behind_return_address(llvm::MCInst instruction) const;
  int bytes(llvm::MCInst instruction) const;
  uint32_t text_of(std::initializer_list<const llvm::MachineInstr*> instructions);
  llvm::StringRef name_of(unsigned opcode) const { return table_.getName(opcode); }

  const llvm::MCInstrInfo& table_;
  const llvm::TargetRegisterInfo& registers_;
  const llvm::MCSubtargetInfo& subtarget_;
  std::unique_ptr<llvm::MCCodeEmitter> encoder_;
  const llvm::MCExpr* any_address_;
  llvm::MCRegister stack_pointer_;
  llvm::StringMap<unsigned> opcodes_;
  llvm::StringMap<uint32_t> texts_;
};

}  // namespace hone::x86
