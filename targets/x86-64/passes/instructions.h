// What Hone's passes know of x86-64 instructions. LLVM does not install their numbers, so opcodes
// and registers go by name.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>

#include "compile/machine/instructions.h"
#include "compile/machine/repeats.h"

namespace hone::x86 {

bool is_flags(const llvm::TargetRegisterInfo& registers, llvm::MCRegister number);

llvm::MCRegister register_named(const llvm::TargetRegisterInfo& registers, llvm::StringRef name);

// An address is five operands. Empty if the instruction has none.
enum : uint8_t { kBase, kScale, kIndex, kDisplacement, kSegment };
llvm::ArrayRef<llvm::MachineOperand> address_of(const llvm::MachineInstr& instruction);

// Whether Hone's passes may change the function's code. Others' code or tools depend on the rest.
bool may_compact(const llvm::MachineFunction& function);

// A call or a push would overwrite what it keeps there.
bool uses_red_zone(llvm::MachineFunction& function);

class Instructions {
 public:
  explicit Instructions(const llvm::MachineFunction& any);

  // A barrier for all that is not known to mean the same in another function.
  Token describe(const llvm::MachineInstr& instruction);

  // A register that holds nothing as a function starts, and whether this one is free to write it.
  llvm::MCRegister scratch() const { return scratch_; }
  bool starts_with_scratch(const llvm::MachineFunction& function) const;

  // At the start of a function, where it may make the frame but must leave that register alone.
  Token describe_opening(const llvm::MachineInstr& instruction);

  // At -Oz a small constant is pushed and popped. The pair leaves the stack pointer as it was.
  Token describe_constant(const llvm::MachineInstr& push, const llvm::MachineInstr& pop);
  bool pushes_constant(const llvm::MachineInstr& instruction) const;
  bool pops(const llvm::MachineInstr& instruction) const;

  // If the block is `called`, stack slots are a return address further off, and a call is a jump.
  void append_copy(llvm::MachineBasicBlock& block, const llvm::MachineInstr& original,
                   bool called) const;

  // It stays a call. To `align` the stack a register is pushed, which the call must lose.
  void append_call(llvm::MachineBasicBlock& block, const llvm::MachineInstr& call,
                   bool align) const;
  bool loses_filler(const llvm::MachineInstr& call) const;

  bool names_stack(const llvm::MachineInstr& instruction) const;

  // The bytes saved if it is a move that a push and a pop can do.
  int saving_by_stack(const llvm::MachineInstr& move) const;

  // Its bytes, or a guess for what is expanded as it is printed.
  int estimate(const llvm::MachineInstr& instruction) const;

  const llvm::MCInstrDesc& named(llvm::StringRef name) const;
  llvm::StringRef name_of(unsigned opcode) const { return table_.getName(opcode); }

 private:
  std::optional<llvm::MCInst> lower(const llvm::MachineInstr& instruction) const;
  std::optional<llvm::MCInst> behind_return_address(llvm::MCInst instruction) const;
  int bytes(llvm::MCInst instruction) const;
  uint32_t text_of(std::initializer_list<const llvm::MachineInstr*> instructions);

  const llvm::MCInstrInfo& table_;
  const llvm::TargetRegisterInfo& registers_;
  const llvm::MCSubtargetInfo& subtarget_;
  std::unique_ptr<llvm::MCCodeEmitter> encoder_;
  const llvm::MCExpr* any_address_;
  llvm::MCRegister stack_pointer_;
  llvm::MCRegister scratch_ = register_named(registers_, "RAX");
  llvm::MCRegister filler_ = register_named(registers_, "RSI");
  const llvm::StringMap<unsigned>& opcodes_;
  llvm::StringMap<uint32_t> texts_;
};

}  // namespace hone::x86
