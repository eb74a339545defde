#include "compile/machine/lifting.h"

#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

#include "compile/machine/instructions.h"

namespace hone {

using namespace llvm;
using machine::Bits;

namespace {

constexpr uint64_t kAll = ~uint64_t{0};

bool is_symbol(const machine::Operand& operand) { return operand.symbol != machine::kNoSymbol; }

void unite(Bits& bits, const Bits& more) {
  std::ranges::transform(bits, more, bits.begin(), std::bit_or());
}

}  // namespace

// LLVM's own liveness is of whole registers, with all flags as one, and is not kept up this late.
class Lifter::Flow {
 public:
  Flow(Lifter& lifter, MachineFunction& function)
      : lifter_(lifter),
        function_(function),
        registers_(function.getRegInfo()),
        all_(lifter.description_.cell_widths.size(), kAll) {
    const TargetRegisterInfo& target = *registers_.getTargetRegisterInfo();
    for (unsigned number = 1; number < target.getNumRegs(); ++number) {
      const auto where = lifter.named(number);
      if (where && where->view->width == term::kMaxWidth &&
          where->view->first == lifter.description_.convention.stack.view->first)
        wholes_.emplace_back(number, where->cell);
    }
    for (size_t cell = 0; cell < all_.size(); ++cell) {
      if (lifter.description_.is_flag(cell)) kept_[cell] = 0;
    }
    for (const auto& [number, cell] : wholes_) {
      if (may_change(number)) kept_[cell] = 0;
      if (registers_.isReserved(number)) reserved_ |= superopt::cell_bit(cell);
    }
    for (const auto& [number, cell] : wholes_)
      kept_[cell] |= superopt::has(reserved_, cell) ? kAll : 0;
    saved_ = kept_;
    for (const MCPhysReg* each = registers_.getCalleeSavedRegs(); *each != 0; ++each)
      use(*each, saved_);
  }

  std::vector<Lifted> stretches() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (MachineBasicBlock& block : reverse(function_)) {
        Bits live = live_out(block);
        for (const MachineInstr& instruction : reverse(block)) step_back(instruction, live);
        has_changed |= std::exchange(live_in_[block.getNumber()], live) != live;
      }
    }
    std::vector<Lifted> found;
    for (MachineBasicBlock& block : function_) add_stretches(block, found);
    for (Lifted& lifted : found) {
      for (const machine::Register& flag : lifter_.description_.convention.unread)
        lifted.stretch.live[flag.cell] = 0;
      std::ranges::reverse(lifted.stretch.code);
      std::ranges::reverse(lifted.origins);
    }
    return found;
  }

 private:
  // With IPRA, callers keep values in what the function does not write now.
  bool may_change(MCRegister whole) const {
    if (registers_.isReserved(whole)) return false;
    if (!function_.getTarget().Options.EnableIPRA && !function_.isOutlined()) return true;
    const TargetRegisterInfo& target = *registers_.getTargetRegisterInfo();
    return registers_.getUsedPhysRegsMask().test(whole) ||
           any_of(target.subregs_inclusive(whole), [&](MCRegister part) {
             const auto where = lifter_.named(part);
             return where && where->view->width >= 32 && !registers_.def_empty(part);
           });
  }

  void use(MCRegister number, Bits& live) const { unite(live, lifter_.overlaps_[number.id()]); }

  Bits live_out(const MachineBasicBlock& block) const {
    if (block.succ_empty() && !block.isReturnBlock() && (block.empty() || !block.back().isCall()))
      return all_;
    Bits live = kept_;
    for (const MachineBasicBlock* next : block.successors())
      unite(live, live_in_[next->getNumber()]);
    return live;
  }

  // An unwinder may want the saved registers at any call.
  void step_over_transfer(const MachineInstr& instruction, Bits& live) const {
    const auto* mask = find_if(instruction.operands(),
                               [](const MachineOperand& each) { return each.isRegMask(); });
    const bool has_mask = mask != instruction.operands_end();
    const bool is_plain = instruction.getOpcode() > TargetOpcode::GENERIC_OP_END &&
                          (instruction.isReturn() || has_mask || goes_to_outlined(instruction));
    const bool is_foreign =
        outlined_callee(instruction) != nullptr && !goes_to_outlined(instruction);
    if (!is_plain || is_foreign || function_.isOutlined()) {
      live = all_;
      return;
    }
    for (const MachineBasicBlock* next : instruction.getParent()->successors()) {
      if (next->isEHPad()) unite(live, live_in_[next->getNumber()]);
    }
    for (const auto& [number, cell] : wholes_) {
      const auto is_lost = [&](MCRegister part) {
        return !lifter_.named(part) || mask->clobbersPhysReg(part);
      };
      if (has_mask && !instruction.isReturn() && live[cell] != 0 &&
          all_of(registers_.getTargetRegisterInfo()->subregs_inclusive(number), is_lost))
        live[cell] = 0;
    }
    unite(live, saved_);
    if (goes_to_outlined(instruction)) {
      Bits written(live.size());
      for (const MachineOperand& operand : instruction.all_defs()) use(operand.getReg(), written);
      std::ranges::transform(live, written, live.begin(), [](uint64_t bits, uint64_t gone) {
        return bits & ~(gone >= term::ones(32) ? kAll : gone);
      });
    }
    use_all(instruction, live);
  }

  void use_all(const MachineInstr& instruction, Bits& live) const {
    for (const MachineOperand& operand : instruction.all_uses()) use(operand.getReg(), live);
  }

  void step_back(const MachineInstr& instruction, Bits& live) const {
    if (is_invisible(instruction) || instruction.isPosition()) return;
    if (instruction.isCall() || instruction.isReturn()) {
      step_over_transfer(instruction, live);
    } else if (const machine::Instruction* known = lifter_.described(instruction)) {
      machine::step_back(*known, live);
    } else if (!instruction.isPseudo() && !instruction.isBundle() &&
               !instruction.hasUnmodeledSideEffects()) {
      use_all(instruction, live);
    } else {
      live = all_;
    }
  }

  const machine::Instruction* rewritable(const MachineInstr& instruction) const {
    if (instruction.isCall() || instruction.isTerminator() || instruction.isPosition() ||
        is_marked(instruction) || instruction.getFlag(MachineInstr::FrameDestroy) ||
        instruction.hasOrderedMemoryRef() ||
        any_of(instruction.memoperands(),
               [](const MachineMemOperand* each) { return each->isAtomic(); }))
      return nullptr;
    const machine::Instruction* known = lifter_.described(instruction);
    if (known == nullptr || !superopt::is_rewritable(*known) ||
        any_of(known->operands, is_symbol) || (superopt::written_by(*known) & reserved_) != 0 ||
        (needs_alignment_ && !known->shape->effects().accesses.empty()))
      return nullptr;
    const MachineInstr* earlier = instruction.getPrevNode();
    while (earlier != nullptr && is_invisible(*earlier)) earlier = earlier->getPrevNode();
    const bool has_prefix = earlier != nullptr && earlier->getNumOperands() == 0 &&
                            lifter_.described(*earlier) == nullptr;
    return has_prefix ? nullptr : known;
  }

  void add_stretches(MachineBasicBlock& block, std::vector<Lifted>& found) const {
    Bits live = live_out(block);
    bool is_open = false;
    for (MachineInstr& instruction : reverse(block)) {
      if (is_invisible(instruction)) continue;
      const machine::Instruction* known = rewritable(instruction);
      if (known != nullptr && !is_open)
        unite(found.emplace_back(Lifted{{{}, live}, {}}).stretch.live, kept_);
      is_open = known != nullptr;
      if (is_open) {
        found.back().stretch.code.push_back(*known);
        found.back().origins.push_back(&instruction);
      }
      step_back(instruction, live);
    }
  }

  Lifter& lifter_;
  MachineFunction& function_;
  const MachineRegisterInfo& registers_;
  const Bits all_;
  const bool needs_alignment_ = lifter_.assembler_.has("strict_align");
  std::vector<std::pair<MCRegister, machine::Cell>> wholes_;
  Bits kept_ = all_;  // What is always live.
  Bits saved_;        // That, and what the caller expects back.
  superopt::Cells reserved_ = 0;
  std::vector<Bits> live_in_ = std::vector(function_.getNumBlockIDs(), Bits(all_.size()));
};

Lifter::Lifter(const machine::Description& description, const assembly::Assembler& assembler)
    : description_(description),
      assembler_(assembler),
      session_(std::make_unique<assembly::Session>(assembler.tools(), "", "")) {
  const assembly::Tools& tools = assembler.tools();
  for (unsigned number = 0; number < tools.registers->getNumRegs(); ++number)
    registers_.push_back(tools.register_of(description, number));
  overlaps_.assign(registers_.size(), Bits(description.cell_widths.size()));
  for (unsigned number = 1; number < registers_.size(); ++number) {
    Bits& bits = overlaps_[number];
    for (MCRegAliasIterator other(number, tools.registers.get(), true); other.isValid(); ++other) {
      if (const auto& where = named(*other); where && (*other == number || !registers_[number]))
        add(*where, bits);
    }
    if (tools.name_of(number) != description.convention.status) continue;
    for (size_t cell = 0; cell < bits.size(); ++cell)
      bits[cell] |= description.cell_widths[cell] == 1 ? kAll : 0;
  }
}

const machine::Instruction* Lifter::described(const MachineInstr& instruction) {
  if (instruction.isPseudo() || instruction.isInlineAsm() || instruction.isBundled() ||
      instruction.isMetaInstruction())
    return nullptr;
  MCContext& context = session_->context;
  const MCInst lowered = with_one_symbol(
      instruction, MCSymbolRefExpr::create(context.getOrCreateSymbol("N0"), context));
  if (assembler_.tools().printer->getMnemonic(lowered).first == nullptr) return nullptr;
  const auto [known, is_new] = known_.try_emplace(session_->print(lowered));
  std::optional<machine::Instruction>& found = known->second;
  if (is_new) found = match(description_, known->first());
  // A printer that expects a number makes one of anything.
  return found && any_of(found->operands, is_symbol) ==
                      any_of(lowered, std::mem_fn(&MCOperand::isExpr))
             ? &*found
             : nullptr;
}

std::vector<Lifted> Lifter::lift(MachineFunction& function) {
  return Flow(*this, function).stretches();
}

MachineInstr* Lifter::lower(const machine::Instruction& instruction, MachineInstr& before) const {
  assembly::Session session(assembler_.tools(), print(instruction), "");
  const auto assembled = assemble(session);
  if (!assembled) reportFatalInternalError("hone: a rewrite that was priced does not assemble");
  const MCInstrDesc& kind =
      before.getMF()->getSubtarget().getInstrInfo()->get(assembled->first.getOpcode());
  const MachineInstrBuilder made = BuildMI(*before.getParent(), before, before.getDebugLoc(), kind);
  for (const auto [index, operand] : enumerate(assembled->first)) {
    if (operand.isReg()) {
      made.addReg(operand.getReg(), getDefRegState(index < kind.getNumDefs()));
    } else {
      int64_t value = 0;
      if (!operand.evaluateAsConstantImm(value))
        reportFatalInternalError("hone: a rewrite has a symbol");
      made.addImm(value);
    }
  }
  return made;
}

}  // namespace hone
