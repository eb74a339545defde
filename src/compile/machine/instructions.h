// What Hone's passes ask of LLVM's machine instructions, on any target.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/MC/MCInst.h>

#include "compile/llvm.h"

namespace hone {

// A pass on the machine code of all of a module's functions at once.
class CodePass : public llvm::ModulePass {
 public:
  CodePass(char& id, llvm::StringRef name) : ModulePass(id), name_(name) {}

  llvm::StringRef getPassName() const final { return name_; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const final;
  bool runOnModule(llvm::Module& module) final;

 protected:
  virtual void run(llvm::Module& module, llvm::MachineModuleInfo& code,
                   llvm::ArrayRef<llvm::MachineFunction*> functions) = 0;

 private:
  llvm::StringRef name_;
};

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

// Other passes harden returns and loads function by function.
bool is_hardened(const llvm::MachineFunction& function);

}  // namespace hone
