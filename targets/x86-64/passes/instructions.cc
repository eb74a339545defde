#include "instructions.h"

#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/TargetRegistry.h>

namespace hone::x86 {

using namespace llvm;

namespace {

constexpr int kReturnAddressBytes = 8;
// An address is five operands: base, scale, index, displacement and segment.
constexpr unsigned kDisplacement = 3;

struct Transfer {
  StringRef call;
  StringRef jump;
};
constexpr std::array<Transfer, 3> kTransfers = {{{.call = "CALL64pcrel32", .jump = "TAILJMPd64"},
                                                 {.call = "CALL64r", .jump = "TAILJMPr64"},
                                                 {.call = "CALL64m", .jump = "TAILJMPm64"}}};

// The linker rewrites thread-local accesses as whole sequences, and may discard a group's symbols.
bool is_nameable_anywhere(const GlobalValue& global) {
  return !global.isThreadLocal() && !(global.hasLocalLinkage() && global.hasComdat());
}

}  // namespace

bool is_flags(const TargetRegisterInfo& registers, MCRegister number) {
  return StringRef(registers.getName(number)) == "EFLAGS";
}

Instructions::Instructions(const MachineFunction& any)
    : table_(*any.getTarget().getMCInstrInfo()),
      registers_(*any.getSubtarget().getRegisterInfo()),
      subtarget_(any.getSubtarget()),
      encoder_(any.getTarget().getTarget().createMCCodeEmitter(table_, any.getContext())),
      any_address_(MCSymbolRefExpr::create(any.getContext().createTempSymbol(), any.getContext())),
      stack_pointer_(
          any.getSubtarget().getTargetLowering()->getStackPointerRegisterToSaveRestore()),
      opcodes_(table_.getNumOpcodes()) {
  for (unsigned opcode = 0; opcode < table_.getNumOpcodes(); ++opcode) {
    opcodes_[name_of(opcode)] = opcode;
  }
}

const MCInstrDesc& Instructions::named(StringRef name) const {
  const auto found = opcodes_.find(name);
  if (found == opcodes_.end()) reportFatalUsageError("hone: this LLVM has no opcode " + name);
  return table_.get(found->second);
}

// Good for sizes: all symbols become one.
std::optional<MCInst> Instructions::lower(const MachineInstr& instruction) const {
  const auto is_portable = [&](const MachineOperand& operand) {
    return operand.isReg() || operand.isImm() || (operand.isSymbol() && instruction.isCall()) ||
           (operand.isGlobal() && is_nameable_anywhere(*operand.getGlobal()));
  };
  if (!all_of(encoded(instruction), is_portable)) return {};
  return with_one_symbol(instruction, any_address_);
}

// Nothing if the stack pointer is used other than as the base of an address.
std::optional<MCInst> Instructions::behind_return_address(MCInst instruction) const {
  const StringRef name = name_of(instruction.getOpcode());
  if (name == "MOV64rr" && instruction.getOperand(1).getReg() == stack_pointer_) {
    instruction.setOpcode(named("LEA64r").getOpcode());
    for (const MCOperand& operand : {MCOperand::createImm(1), MCOperand::createReg(0),
                                     MCOperand::createImm(0), MCOperand::createReg(0)}) {
      instruction.addOperand(operand);
    }
  }
  const bool is_lea = name_of(instruction.getOpcode()) == "LEA64r";
  const auto kinds = table_.get(instruction.getOpcode()).operands();
  for (unsigned index = 0; index < instruction.size(); ++index) {
    const MCOperand& operand = instruction.getOperand(index);
    if (!operand.isReg() || !operand.getReg().isValid() ||
        !registers_.regsOverlap(operand.getReg(), stack_pointer_)) {
      continue;
    }
    // The stack pointer cannot be an index.
    const bool is_base = is_lea ? index == 1 : kinds[index].OperandType == MCOI::OPERAND_MEMORY;
    if (!is_base || index + kDisplacement >= instruction.size()) return {};
    MCOperand& displacement = instruction.getOperand(index + kDisplacement);
    if (!displacement.isImm() || !isInt<31>(displacement.getImm())) return {};
    displacement.setImm(displacement.getImm() + kReturnAddressBytes);
  }
  return instruction;
}

// Zero for an instruction that only becomes real code as it is printed.
int Instructions::bytes(MCInst instruction) const {
  StringRef name = name_of(instruction.getOpcode());
  if (const auto* transfer = std::ranges::find(kTransfers, name, &Transfer::jump);
      transfer != kTransfers.end()) {
    instruction.setOpcode(named(transfer->call).getOpcode());
  } else if (instruction.size() > 0 && instruction.end()[-1].isImm() &&
             isInt<8>(instruction.end()[-1].getImm()) &&
             (name.ends_with("i") || (name.consume_back("32") && name.ends_with("i")))) {
    // The printer picks the form with a short immediate.
    if (const unsigned shorter = opcodes_.lookup((name + "8").str()))
      instruction.setOpcode(shorter);
  }
  SmallVector<char, 16> code;
  SmallVector<MCFixup, 2> fixups;
  encoder_->encodeInstruction(instruction, code, fixups, subtarget_);
  return static_cast<int>(code.size());
}

uint32_t Instructions::text_of(std::initializer_list<const MachineInstr*> instructions) {
  SmallString<128> text;
  const auto add = [&](auto... values) {
    (text.append(StringRef(reinterpret_cast<const char*>(&values), sizeof(decltype(values)))), ...);
  };
  for (const MachineInstr* instruction : instructions) {
    add(instruction->getOpcode());
    for (const MachineOperand& operand : encoded(*instruction)) {
      add(operand.getType(), operand.getTargetFlags());
      if (operand.isReg()) add(operand.getReg().id());
      if (operand.isImm()) add(operand.getImm());
      if (operand.isGlobal()) add(operand.getGlobal(), operand.getOffset());
      if (operand.isSymbol()) text.append({operand.getSymbolName(), StringRef("\0", 1)});
    }
  }
  return texts_.try_emplace(text, texts_.size()).first->second;
}

Token Instructions::describe(const MachineInstr& instruction) {
  const StringRef name = name_of(instruction.getOpcode());
  Role role = Role::Plain;
  if (name == "RET64" || std::ranges::count(kTransfers, name, &Transfer::jump) > 0) {
    role = Role::Exit;
  } else if (std::ranges::count(kTransfers, name, &Transfer::call) > 0) {
    role = Role::Call;
  } else if (instruction.isPseudo() || instruction.isTerminator() || instruction.isCall() ||
             instruction.hasUnmodeledSideEffects() || instruction.isNotDuplicable() ||
             name.ends_with("_PREFIX")) {
    return {};
  }
  const auto lowered = is_marked(instruction) ? std::nullopt : lower(instruction);
  const int size = lowered ? bytes(*lowered) : 0;
  if (!lowered || size == 0) return {};

  const auto moved = behind_return_address(*lowered);
  const bool uses_stack = any_of(instruction.implicit_operands(), [&](const MachineOperand& use) {
    return use.isReg() && registers_.regsOverlap(use.getReg(), stack_pointer_);
  });
  if (role == Role::Call && !moved) return {};
  if (role == Role::Plain && (!moved || uses_stack)) role = Role::Unwinds;
  return {.role = role,
          .text = text_of({&instruction}),
          .bytes = size,
          .growth = moved ? bytes(*moved) - size : 0};
}

bool Instructions::pushes_constant(const MachineInstr& instruction) const {
  return name_of(instruction.getOpcode()) == "PUSH64i32" && instruction.getOperand(0).isImm();
}

bool Instructions::pops(const MachineInstr& instruction) const {
  return name_of(instruction.getOpcode()) == "POP64r" &&
         instruction.getOperand(0).getReg() != stack_pointer_;
}

Token Instructions::describe_constant(const MachineInstr& push, const MachineInstr& pop) {
  const Token first = describe(push);
  const Token second = describe(pop);
  if (first.role == Role::Barrier || second.role == Role::Barrier) return {};
  return {.role = Role::Plain, .text = text_of({&push, &pop}), .bytes = first.bytes + second.bytes};
}

void Instructions::append_copy(MachineBasicBlock& block, const MachineInstr& original,
                               bool called) const {
  auto shape = lower(original);
  if (shape && called) shape = behind_return_address(*shape);
  if (!shape) reportFatalInternalError("hone: an instruction cannot be outlined");
  const auto* transfer =
      std::ranges::find(kTransfers, name_of(shape->getOpcode()), &Transfer::call);
  const MachineInstrBuilder copy = BuildMI(
      &block, DebugLoc(),
      transfer != kTransfers.end() ? named(transfer->jump) : table_.get(shape->getOpcode()));
  for (const auto [index, operand] : enumerate(*shape)) {
    if (operand.isReg()) {
      copy.addReg(operand.getReg(), getDefRegState(index < copy->getDesc().getNumDefs()));
    } else if (operand.isImm()) {
      copy.addImm(operand.getImm());
    } else if (const MachineOperand& symbol = original.getOperand(index); symbol.isSymbol()) {
      // The name's memory goes with its function.
      copy.addExternalSymbol(block.getParent()->createExternalSymbolName(symbol.getSymbolName()),
                             symbol.getTargetFlags());
    } else {
      copy.add(symbol);
    }
  }
}

}  // namespace hone::x86
