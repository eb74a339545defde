#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/MC/MCDwarf.h>

#include "compile/llvm.h"
#include "compile/machine/passes.h"

namespace hone::x86 {

using namespace llvm;

namespace {

// Turns the directives between two calls into as few as leave the same state, all in one place.
void pack(ArrayRef<MachineInstr*> directives) {
  if (directives.size() < 2) return;
  MachineBasicBlock& block = *directives.back()->getParent();
  MachineFunction& function = *block.getParent();
  const auto place = std::next(directives.back()->getIterator());
  const auto emit = [&](const MCCFIInstruction& directive) {
    BuildMI(block, place, DebugLoc(), directives.back()->getDesc())
        .addCFIIndex(function.addFrameInst(directive));
  };
  bool absolute = false;
  int64_t offset = 0;
  const auto flush = [&] {
    if (absolute) emit(MCCFIInstruction::cfiDefCfaOffset(nullptr, offset));
    if (!absolute && offset != 0) emit(MCCFIInstruction::createAdjustCfaOffset(nullptr, offset));
    absolute = false;
    offset = 0;
  };
  for (const MachineInstr* instruction : directives) {
    // A copy, since emitting adds to the list.
    const MCCFIInstruction directive =
        function.getFrameInstructions()[instruction->getOperand(0).getCFIIndex()];
    if (directive.getOperation() == MCCFIInstruction::OpDefCfaOffset) {
      absolute = true;
      offset = directive.getOffset();
    } else if (directive.getOperation() == MCCFIInstruction::OpAdjustCfaOffset) {
      offset += directive.getOffset();
    } else {
      flush();
      emit(directive);
    }
  }
  flush();
  for (MachineInstr* instruction : directives) instruction->eraseFromParent();
}

class UnwindPacker : public MachineFunctionPass {
 public:
  UnwindPacker() : MachineFunctionPass(id) {}

  StringRef getPassName() const override { return "Hone: pack unwind tables"; }

 protected:
  bool runOnMachineFunction(MachineFunction& function) override {
    // Assembly may hold calls and directives of its own.
    if (function.getFunction().getUWTableKind() == UWTableKind::Async || function.hasInlineAsm() ||
        function.getFunction().getParent()->getDwarfVersion() != 0 ||
        function.getTarget().Options.ForceDwarfFrameSection) {
      return false;
    }
    for (MachineBasicBlock& block : function) {
      SmallVector<MachineInstr*> directives;
      for (MachineInstr& instruction : make_early_inc_range(block)) {
        if (instruction.isCall()) {
          pack(std::exchange(directives, {}));
        } else if (instruction.isCFIInstruction() && leaves_for_good(instruction)) {
          instruction.eraseFromParent();
        } else if (instruction.isCFIInstruction()) {
          directives.push_back(&instruction);
        }
      }
      pack(directives);
    }
    return true;
  }

 private:
  // Nothing is called between such an epilogue and the return.
  static bool leaves_for_good(const MachineInstr& directive) {
    const MachineBasicBlock& block = *directive.getParent();
    return directive.getFlag(MachineInstr::FrameDestroy) && block.succ_empty() &&
           std::none_of(directive.getIterator(), block.instr_end(), [](const MachineInstr& later) {
             return later.isCall() && !later.isReturn();
           });
  }

  static inline char id = 0;
};

}  // namespace

}  // namespace hone::x86

llvm::Pass* hone::make_unwind_packer() { return new x86::UnwindPacker(); }
