#include "compile/machine/instructions.h"

#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include "compile/protocol.h"
#include "support/targets.h"

namespace hone {

using namespace llvm;

void CodePass::getAnalysisUsage(AnalysisUsage& usage) const {
  usage.addRequired<MachineModuleInfoWrapperPass>();
  usage.setPreservesAll();
}

bool CodePass::runOnModule(Module& module) {
  MachineModuleInfo& code = getAnalysis<MachineModuleInfoWrapperPass>().getMMI();
  std::vector<MachineFunction*> functions;
  for (const Function& source : module) {
    functions.push_back(code.getMachineFunction(source));
  }
  erase_if(functions, [](const MachineFunction* each) { return each == nullptr || each->empty(); });
  run(module, code, functions);
  return true;
}

ArrayRef<MachineOperand> encoded(const MachineInstr& instruction) {
  return {instruction.operands_begin(), instruction.getDesc().getNumOperands()};
}

MCInst with_one_symbol(const MachineInstr& instruction, const MCExpr* symbol) {
  MCInst lowered;
  lowered.setOpcode(instruction.getOpcode());
  for (const MachineOperand& operand : encoded(instruction)) {
    if (operand.isReg()) {
      lowered.addOperand(MCOperand::createReg(operand.getReg()));
    } else {
      lowered.addOperand(operand.isImm() ? MCOperand::createImm(operand.getImm())
                                         : MCOperand::createExpr(symbol));
    }
  }
  return lowered;
}

bool is_marked(const MachineInstr& instruction) {
  return instruction.getPreInstrSymbol() != nullptr ||
         instruction.getPostInstrSymbol() != nullptr || instruction.getPCSections() != nullptr ||
         instruction.getCFIType() != 0 || instruction.isBundled() ||
         instruction.getFlag(MachineInstr::FrameSetup) ||
         instruction.getFlag(MachineInstr::NoMerge);
}

const Function* outlined_callee(const MachineInstr& call) {
  if (!call.isCall() || call.getNumOperands() == 0) return nullptr;
  const MachineOperand& target = call.getOperand(0);
  StringRef name = target.isSymbol() ? target.getSymbolName() : "";
  if (target.isGlobal()) name = target.getGlobal()->getName();
  return name.starts_with(kOutlinedName)
             ? call.getMF()->getFunction().getParent()->getFunction(name)
             : nullptr;
}

bool goes_to_outlined(const MachineInstr& call) {
  const Function* callee = outlined_callee(call);
  return callee != nullptr && callee->hasFnAttribute(kOwnOutlining);
}

bool is_invisible(const MachineInstr& instruction) {
  return instruction.isDebugInstr() || instruction.isKill() || instruction.isImplicitDef();
}

bool is_hardened(const MachineFunction& function) {
  const TargetSubtargetInfo& cpu = function.getSubtarget();
  const targets::Entry* target = targets::find(cpu.getTargetTriple().str());
  return function.getFunction().hasFnAttribute(Attribute::FnRetThunkExtern) ||
         function.getFunction().hasFnAttribute(Attribute::SpeculativeLoadHardening) ||
         (target != nullptr &&
          !targets::first_among(target->hardening, cpu.getFeatureString()).empty());
}

}  // namespace hone
