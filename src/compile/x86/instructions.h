// What Hone's passes know of x86-64 instructions. LLVM does not install their numbers, so opcodes
// and registers go by name.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>

#include "compile/llvm.h"
#include "compile/repeats.h"

namespace hone::x86 {

// The operands that are encoded.
llvm::ArrayRef<llvm::MachineOperand> encoded(const llvm::MachineInstr& instruction);

// The symbol stands for every operand that is neither a register nor a number.
llvm::MCInst with_one_symbol(const llvm::MachineInstr& instruction, const llvm::MCExpr* symbol);

// Whether something else refers to it as it is.
bool is_marked(const llvm::MachineInstr& instruction);

// Whether it gives no code and means nothing to the machine.
bool is_invisible(const llvm::MachineInstr& instruction);

// Marks the functions of Hone's outliner, whose calls list all that they read and write.
inline constexpr const char* kOwnOutlining = "hone-outlined";

// By either outliner. Null for any other instruction.
const llvm::Function* outlined_callee(const llvm::MachineInstr& call);
// By Hone's.
bool goes_to_outlined(const llvm::MachineInstr& call);
bool is_flags(const llvm::TargetRegisterInfo& registers, llvm::MCRegister number);

// Passes after Hone's harden returns and loads function by function.
bool is_hardened(const llvm::MachineFunction& function);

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
