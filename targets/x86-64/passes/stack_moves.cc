// A push and a pop need no prefix for 64 bits, and a pushed constant can be one byte.
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/MC/MCDwarf.h>

#include "compile/machine/passes.h"
#include "instructions.h"

namespace hone::x86 {

using namespace llvm;

namespace {

class StackMoves : public MachineFunctionPass {
 public:
  StackMoves() : MachineFunctionPass(id) {}

  StringRef getPassName() const override { return "Hone: move by the stack"; }

 protected:
  bool runOnMachineFunction(MachineFunction& function) override {
    if (!may_compact(function) || uses_red_zone(function)) return false;
    const Instructions instructions(function);
    for (MachineBasicBlock& block : function) {
      for (MachineInstr& move : make_early_inc_range(block)) {
        if (instructions.saving_by_stack(move) > 0) replace(instructions, move);
      }
    }
    return true;
  }

 private:
  static void replace(const Instructions& instructions, MachineInstr& move) {
    MachineFunction& function = *move.getMF();
    const auto build = [&](StringRef name) {
      return BuildMI(*move.getParent(), move, move.getDebugLoc(), instructions.named(name));
    };
    // For a debugger. Exceptions need the frame at calls alone.
    const bool is_described = function.getFunction().getParent()->getDwarfVersion() != 0 &&
                              !function.getSubtarget().getFrameLowering()->hasFP(function);
    const auto adjust = [&](int offset) {
      if (!is_described || !function.needsFrameMoves()) return;
      build("CFI_INSTRUCTION")
          .addCFIIndex(
              function.addFrameInst(MCCFIInstruction::createAdjustCfaOffset(nullptr, offset)));
    };
    const MachineOperand& value = encoded(move).back();
    build(value.isReg() ? "PUSH64r" : "PUSH64i32").add(value);
    adjust(8);
    const MachineInstrBuilder pop = build(move.mayStore() ? "POP64rmm" : "POP64r");
    for (const MachineOperand& operand : encoded(move).drop_back()) pop.add(operand);
    adjust(-8);
    move.eraseFromParent();
  }

  static inline char id = 0;
};

}  // namespace

}  // namespace hone::x86

llvm::Pass* hone::make_stack_mover() { return new x86::StackMoves(); }
