// A call at the end of a run becomes a jump. So an outlined function needs no frame, and exceptions
// do not pass through it. A run has calls within it only where nothing can unwind the stack.
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

#include "compile/machine/arguments.h"
#include "compile/machine/passes.h"
#include "compile/protocol.h"
#include "instructions.h"

namespace hone::x86 {

using namespace llvm;

namespace {

// Later rounds find what outlined functions share, and what surrounds the calls to them.
constexpr int kRounds = 3;
constexpr int kUnwindEntryBytes = 20;
constexpr int kCallBytes = 5;
constexpr Align kStackAlignment = Align::Constant<16>();

bool may_outline_from(MachineFunction& function) {
  const Function& source = function.getFunction();
  return may_compact(function) && !source.hasSection() && !source.hasFnAttribute("nooutline") &&
         !source.hasFnAttribute("implicit-section-name") && !function.exposesReturnsTwice() &&
         !uses_red_zone(function);
}

bool may_throw(const MachineInstr& call) {
  const MachineOperand& target = call.getOperand(0);
  const auto* callee = target.isGlobal() ? dyn_cast<Function>(target.getGlobal()) : nullptr;
  return callee == nullptr || !callee->doesNotThrow();
}

// The call reads what the outlined code reads before it writes it, writes what that writes, and
// loses what a last call loses.
void inherit_effects(const MachineInstrBuilder& call, const MachineInstr& outlined,
                     SmallVector<Register>& written) {
  const TargetRegisterInfo& registers = *outlined.getMF()->getSubtarget().getRegisterInfo();
  for (const MachineOperand& operand : outlined.operands()) {
    if (operand.isRegMask()) call.addRegMask(operand.getRegMask());
    if (!operand.isReg() || !operand.isUse() || !operand.getReg().isValid()) continue;
    if (none_of(written,
                [&](Register each) { return registers.isSubRegisterEq(each, operand.getReg()); }))
      call.addReg(operand.getReg(), RegState::Implicit);
  }
  for (const MachineOperand& operand : outlined.all_defs()) {
    // Most implicit ones only keep LLVM's books.
    if (operand.isImplicit() && !outlined.isCall() && !is_flags(registers, operand.getReg()))
      continue;
    written.push_back(operand.getReg());
    if (operand.getReg().isValid()) call.addReg(operand.getReg(), RegState::ImplicitDefine);
  }
}

class Outlining {
 public:
  Outlining(Module& module, MachineModuleInfo& code, std::vector<MachineFunction*> functions)
      : module_(module),
        code_(code),
        functions_(std::move(functions)),
        instructions_(*functions_[0]),
        unwinds_anywhere_(any_of(module, [](const Function& function) {
          return function.getUWTableKind() == UWTableKind::Async;
        })) {}

  void run() {
    if (!unwinds_anywhere_) share_prologues();
    read_all();
    order_arguments(tokens_, pieces_);
    for (int round = 0; round < kRounds; ++round) {
      read_all();
      const std::vector<Repeat> repeats = choose_repeats(
          tokens_,
          {.call = kCallBytes, .ret = 1, .function = unwinds_anywhere_ ? kUnwindEntryBytes : 0});
      if (repeats.empty()) return;
      for (const Repeat& repeat : repeats) {
        const Function& outlined = make_function(repeat);
        for (const uint32_t start : repeat.starts) replace(start, repeat.length, outlined);
      }
    }
  }

 private:
  void read_all() {
    tokens_.clear();
    pieces_.clear();
    for (MachineFunction* function : functions_) {
      for (MachineBasicBlock& block : *function) read(block);
    }
  }

  // Only equal beginnings get equal tokens, so a repeat starts where its functions do.
  void read_prologues() {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> beginnings;
    for (MachineFunction* function : functions_) {
      if (!instructions_.starts_with_scratch(*function)) continue;
      uint32_t so_far = 0;
      for (MachineInstr& instruction : function->front()) {
        if (is_invisible(instruction)) continue;
        Token token = instructions_.describe_opening(instruction);
        if (token.role == Role::Barrier) break;
        token.text = so_far =
            beginnings.try_emplace({so_far, token.text}, beginnings.size() + 1).first->second;
        tokens_.push_back(token);
        pieces_.push_back({&instruction});
      }
      tokens_.emplace_back();
      pieces_.emplace_back();
    }
  }

  // A shared prologue holds its return address in a register while it makes its caller's frame.
  void share_prologues() {
    read_prologues();
    if (tokens_.empty()) return;
    for (const Repeat& repeat : choose_repeats(tokens_, {.call = kCallBytes, .ret = 3})) {
      const auto run = ArrayRef(pieces_).slice(repeat.starts[0], repeat.length);
      MachineBasicBlock& block = make_empty_function(run[0][0]->getMF()->getFunction());
      BuildMI(&block, DebugLoc(), instructions_.named("POP64r"), instructions_.scratch());
      for (const Piece& piece : run) instructions_.append_copy(block, *piece[0], /*called=*/false);
      BuildMI(&block, DebugLoc(), instructions_.named("PUSH64r")).addReg(instructions_.scratch());
      BuildMI(&block, DebugLoc(), instructions_.named("RET64"));
      for (const uint32_t start : repeat.starts) {
        replace(start, repeat.length, block.getParent()->getFunction())
            .addReg(instructions_.scratch(), RegState::ImplicitDefine)
            .setMIFlag(MachineInstr::FrameSetup);
      }
    }
  }

  // A push and a pop, each with its directive or both without.
  Piece constant_at(ArrayRef<MachineInstr*> rest) const {
    if (rest.size() < 2 || !instructions_.pushes_constant(*rest[0])) return {};
    if (instructions_.pops(*rest[1])) return Piece(rest.take_front(2));
    const bool described = rest.size() >= 4 && adjusts(*rest[1], 8) &&
                           instructions_.pops(*rest[2]) && adjusts(*rest[3], -8);
    return described ? Piece(rest.take_front(4)) : Piece();
  }

  static bool adjusts(const MachineInstr& instruction, int offset) {
    if (!instruction.isCFIInstruction()) return false;
    const MCCFIInstruction& directive =
        instruction.getMF()->getFrameInstructions()[instruction.getOperand(0).getCFIIndex()];
    return directive.getOperation() == MCCFIInstruction::OpAdjustCfaOffset &&
           directive.getOffset() == offset;
  }

  // Behind a return address, a call needs a push and a pop to align the stack, unless it goes to
  // outlined code that calls nothing.
  std::optional<int> nesting_of(const MachineInstr& call) const {
    const MachineFunction& function = *call.getMF();
    if (function.isOutlined() || function.needsFrameMoves() ||
        function.getFrameInfo().getMaxCallFrameSize() != 0 || reaches_frame(call) ||
        function.getSubtarget().getFrameLowering()->getStackAlign() != kStackAlignment ||
        function.getFrameInfo().getMaxAlign() > kStackAlignment)
      return {};
    if (goes_to_outlined(call) && none_of(call.operands(), std::mem_fn(&MachineOperand::isRegMask)))
      return 0;
    return instructions_.loses_filler(call) ? std::optional(2) : std::nullopt;
  }

  bool reaches_frame(const MachineInstr& instruction) const {
    return instructions_.names_stack(instruction) ||
           in_frame_.contains(outlined_callee(instruction));
  }

  void read(MachineBasicBlock& block) {
    SmallVector<MachineInstr*, 64> visible;
    for (MachineInstr& instruction : block.instrs()) {
      if (!is_invisible(instruction)) visible.push_back(&instruction);
    }
    for (ArrayRef rest = visible; !rest.empty(); rest = rest.drop_front(pieces_.back().size())) {
      Piece piece = constant_at(rest);
      tokens_.push_back(piece.empty()
                            ? instructions_.describe(*rest[0])
                            : instructions_.describe_constant(*piece[0], *piece[piece.size() / 2]));
      if (tokens_.back().role == Role::Call) tokens_.back().nesting = nesting_of(*rest[0]);
      pieces_.push_back(piece.empty() ? Piece{rest[0]} : std::move(piece));
    }
    tokens_.emplace_back();
    pieces_.emplace_back();
  }

  MachineBasicBlock& make_empty_function(const Function& model) {
    LLVMContext& context = module_.getContext();
    Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                          GlobalValue::InternalLinkage,
                                          formatted("{}_{}", kOutlinedName, made_++), module_);
    ReturnInst::Create(context, BasicBlock::Create(context, "", function));
    for (const auto kind : {Attribute::MinSize, Attribute::OptimizeForSize, Attribute::NoUnwind}) {
      function->addFnAttr(kind);
    }
    for (const StringRef name : {"target-cpu", "target-features", "tune-cpu"}) {
      if (model.hasFnAttribute(name)) function->addFnAttr(model.getFnAttribute(name));
    }
    function->addFnAttr(kOwnOutlining);
    if (unwinds_anywhere_) function->setUWTableKind(UWTableKind::Async);
    MachineFunction& code = code_.getOrCreateMachineFunction(*function);
    code.setIsOutlined(true);
    code.getProperties().resetTracksLiveness().resetIsSSA().setNoPHIs().setNoVRegs();
    code.getRegInfo().freezeReservedRegs();
    code.push_back(code.CreateMachineBasicBlock());
    functions_.push_back(&code);
    return code.front();
  }

  const Function& make_function(const Repeat& repeat) {
    const uint32_t start = repeat.starts[0];
    const Role last = tokens_[start + repeat.length - 1].role;
    MachineBasicBlock& block = make_empty_function(pieces_[start][0]->getMF()->getFunction());
    MachineFunction& function = *block.getParent();
    const auto adjust = [&](int offset) {
      if (!function.needsFrameMoves()) return;
      BuildMI(&block, DebugLoc(), instructions_.named("CFI_INSTRUCTION"))
          .addCFIIndex(
              function.addFrameInst(MCCFIInstruction::createAdjustCfaOffset(nullptr, offset)));
    };
    for (uint32_t at = start; at < start + repeat.length; ++at) {
      const Piece& piece = pieces_[at];
      if (piece.size() == 1 && reaches_frame(*piece[0])) in_frame_.insert(&function.getFunction());
      if (tokens_[at].role == Role::Call && at + 1 < start + repeat.length) {
        instructions_.append_call(block, *piece[0], last != Role::Exit && tokens_[at].nesting > 0);
        continue;
      }
      instructions_.append_copy(block, *piece[0], /*called=*/last != Role::Exit);
      if (piece.size() == 1) continue;
      adjust(8);
      instructions_.append_copy(block, *piece[piece.size() / 2], /*called=*/false);
      adjust(-8);
    }
    if (last == Role::Plain) BuildMI(&block, DebugLoc(), instructions_.named("RET64"));
    return function.getFunction();
  }

  MachineInstrBuilder replace(uint32_t start, uint32_t length, const Function& outlined) {
    const Role role = tokens_[start + length - 1].role;
    MachineInstr& last = *pieces_[start + length - 1].back();
    MachineFunction& function = *last.getMF();
    // A backtrace shows the line of the call that ends the run.
    const MachineInstrBuilder call = BuildMI(
        *last.getParent(), last, (role == Role::Call ? last : *pieces_[start][0]).getDebugLoc(),
        instructions_.named(role == Role::Exit ? "TAILJMPd64" : "CALL64pcrel32"));
    // LLVM leaves calls to functions that cannot throw out of the exception table.
    if (role == Role::Call && may_throw(last)) {
      call.addExternalSymbol(function.createExternalSymbolName(outlined.getName()));
    } else {
      call.addGlobalAddress(&outlined);
    }
    SmallVector<Register> written;
    for (const Piece& piece : ArrayRef(pieces_).slice(start, length)) {
      for (MachineInstr* instruction : piece) {
        inherit_effects(call, *instruction, written);
        if (instruction->shouldUpdateAdditionalCallInfo()) {
          function.eraseAdditionalCallInfo(instruction);
        }
        instruction->eraseFromParent();
      }
    }
    return call;
  }

  Module& module_;
  MachineModuleInfo& code_;
  std::vector<MachineFunction*> functions_;
  Instructions instructions_;
  bool unwinds_anywhere_;
  std::vector<Token> tokens_;
  std::vector<Piece> pieces_;
  DenseSet<const Function*> in_frame_;  // Outlined functions that use their caller's slots.
  unsigned made_ = 0;
};

class Outliner : public CodePass {
 public:
  Outliner() : CodePass(id, "Hone: outline") {}

 protected:
  void run(Module& module, MachineModuleInfo& code, ArrayRef<MachineFunction*> all) override {
    std::vector<MachineFunction*> functions = all;
    erase_if(functions, [](MachineFunction* function) { return !may_outline_from(*function); });
    if (!functions.empty() && code.getTarget().getCodeModel() != CodeModel::Large)
      Outlining(module, code, std::move(functions)).run();
  }

 private:
  static inline char id = 0;
};

}  // namespace

}  // namespace hone::x86

llvm::Pass* hone::make_outliner() { return new x86::Outliner(); }
