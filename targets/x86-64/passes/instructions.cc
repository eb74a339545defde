#include "instructions.h"

#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/TargetRegistry.h>

namespace hone::x86 {

using namespace llvm;

namespace {

constexpr int kReturnAddressBytes = 8;
constexpr int kExpansionBytes = 16;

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

const StringMap<unsigned>& opcodes_of(const MCInstrInfo& table) {
  static const StringMap<unsigned> opcodes = [&] {
    StringMap<unsigned> all(table.getNumOpcodes());
    for (unsigned opcode = 0; opcode < table.getNumOpcodes(); ++opcode)
      all[table.getName(opcode)] = opcode;
    return all;
  }();
  return opcodes;
}

}  // namespace

MCRegister register_named(const TargetRegisterInfo& registers, StringRef name) {
  for (unsigned number = 1; number < registers.getNumRegs(); ++number) {
    if (registers.getName(number) == name) return number;
  }
  reportFatalUsageError("hone: this LLVM has no register " + name);
}

ArrayRef<MachineOperand> address_of(const MachineInstr& instruction) {
  const auto kinds = instruction.getDesc().operands();
  const StringRef name =
      instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
  const size_t first = name.starts_with("LEA64") ? 1
                                                 : std::ranges::find(kinds, MCOI::OPERAND_MEMORY,
                                                                     &MCOperandInfo::OperandType) -
                                                       kinds.begin();
  if (first + kSegment >= kinds.size()) return {};
  return encoded(instruction).slice(first, kSegment + 1);
}

bool may_compact(const MachineFunction& function) {
  const Function& source = function.getFunction();
  return !source.hasOptNone() && !source.hasFnAttribute(Attribute::Naked) &&
         !source.hasFnAttribute("split-stack") &&
         source.getCallingConv() != CallingConv::X86_INTR &&
         function.getTarget().getTargetTriple().isOSBinFormatELF() &&
         !function.getTarget().getTargetTriple().isX32() && !function.hasInlineAsm() &&
         !function.callsEHReturn() && !is_hardened(function);
}

bool uses_red_zone(MachineFunction& function) {
  return !function.getSubtarget().getInstrInfo()->isFunctionSafeToOutlineFrom(function, true);
}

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
      opcodes_(opcodes_of(table_)) {}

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

int Instructions::estimate(const MachineInstr& instruction) const {
  const bool is_plain = instruction.getOpcode() > TargetOpcode::GENERIC_OP_END &&
                        (!instruction.isPseudo() || instruction.isReturn());
  const int size = is_plain ? bytes(with_one_symbol(instruction, any_address_)) : 0;
  return size == 0 ? kExpansionBytes : size;
}

int Instructions::saving_by_stack(const MachineInstr& move) const {
  const StringRef name = name_of(move.getOpcode());
  const MachineFunction& function = *move.getMF();
  // Asynchronous tables would grow by more than the code shrinks.
  if (is_marked(move) || move.getFlag(MachineInstr::FrameDestroy) ||
      function.getFunction().getUWTableKind() == UWTableKind::Async ||
      function.getTarget().Options.ForceDwarfFrameSection)
    return 0;
  if (name == "MOV64mi32") {
    const MachineOperand& value = encoded(move).back();
    // The linker rewrites some thread-local accesses by their bytes.
    const bool can = value.isImm() && isInt<8>(value.getImm()) && !move.hasOrderedMemoryRef() &&
                     move.getOperand(kDisplacement).getTargetFlags() == 0;
    return can ? 3 : 0;
  }
  const auto is_old = [&](const MachineOperand& operand) {
    return registers_.getEncodingValue(operand.getReg()) < 8;
  };
  return name == "MOV64rr" && all_of(encoded(move), is_old) &&
                 move.getOperand(0).getReg() != stack_pointer_
             ? 1
             : 0;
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
          .bytes = size - saving_by_stack(instruction),
          .growth = moved ? bytes(*moved) - size : 0};
}

// With IPRA, callers keep values in what the function does not write now.
bool Instructions::starts_with_scratch(const MachineFunction& function) const {
  const Function& source = function.getFunction();
  const MachineRegisterInfo& info = function.getRegInfo();
  const auto is_written = [&](MCRegister part) {
    return registers_.getRegSizeInBits(part, info) >= 32 && !info.def_empty(part);
  };
  return is_contained<unsigned>({CallingConv::C, CallingConv::Fast}, source.getCallingConv()) &&
         !source.isVarArg() && !source.hasFnAttribute("no_caller_saved_registers") &&
         function.front().pred_empty() &&
         (info.getUsedPhysRegsMask().test(scratch()) ||
          any_of(registers_.subregs_inclusive(scratch()), is_written));
}

Token Instructions::describe_opening(const MachineInstr& instruction) {
  const StringRef name = name_of(instruction.getOpcode());
  const bool makes_frame = instruction.getFlag(MachineInstr::FrameSetup) &&
                           is_contained({"PUSH64r", "SUB64ri32", "MOV64rr"}, name);
  const auto needs_scratch = [&](const MachineOperand& operand) {
    return operand.isReg() && operand.getReg().isValid() &&
           (operand.isDef() || !operand.isUndef()) &&
           registers_.regsOverlap(operand.getReg(), scratch());
  };
  if ((!makes_frame && describe(instruction).role != Role::Plain) ||
      any_of(instruction.operands(), needs_scratch))
    return {};
  return {.role = Role::Plain, .text = text_of({&instruction}), .bytes = estimate(instruction)};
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

bool Instructions::names_stack(const MachineInstr& instruction) const {
  return any_of(encoded(instruction), [&](const MachineOperand& operand) {
    return operand.isReg() && operand.getReg().isValid() &&
           registers_.regsOverlap(operand.getReg(), stack_pointer_);
  });
}

// Under IPRA a mask may keep the upper part of a register and lose the lower.
bool Instructions::loses_filler(const MachineInstr& call) const {
  const auto loses_all = [&](const MachineOperand& mask) {
    return mask.isRegMask() && all_of(registers_.subregs_inclusive(filler_),
                                      [&](MCRegister part) { return mask.clobbersPhysReg(part); });
  };
  return any_of(call.operands(), loses_all) &&
         none_of(call.all_defs(), [&](const MachineOperand& result) {
           return result.getReg().isValid() && registers_.regsOverlap(result.getReg(), filler_);
         });
}

void Instructions::append_call(MachineBasicBlock& block, const MachineInstr& call,
                               bool align) const {
  if (align) BuildMI(&block, DebugLoc(), named("PUSH64r")).addReg(filler_, RegState::Undef);
  append_copy(block, call, /*called=*/false);
  block.back().setDesc(call.getDesc());
  // Later rounds leave it where it is.
  block.back().setFlag(MachineInstr::NoMerge);
  if (align) BuildMI(&block, DebugLoc(), named("POP64r"), filler_);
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
