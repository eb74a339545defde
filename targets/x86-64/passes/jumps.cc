// Gives short_jumps.h the blocks of each function, and then the outlined functions as if they were
// the blocks of one.
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/MC/MCContext.h>

#include "compile/machine/passes.h"
#include "compile/machine/short_jumps.h"
#include "instructions.h"

namespace hone::x86 {

using namespace llvm;

namespace {

// x86 numbers a condition and its opposite alike but for this bit.
constexpr int64_t kOpposite = 1;

// These passes come later, and would take a jump's operand for a block.
bool is_laid_out_again(const TargetMachine& machine) {
  return machine.getBBSectionsType() != BasicBlockSection::None || machine.Options.BBAddrMap ||
         machine.Options.EnableMachineFunctionSplitter;
}

void aim(MachineInstr& jump, MCSymbol* label) {
  jump.getOperand(0).ChangeToMCSymbol(label);
  jump.getOperand(0).setOffset(0);
}

class Region {
 public:
  Region(std::vector<MachineBasicBlock*> blocks, const Instructions& instructions)
      : instructions_(instructions) {
    for (const auto [index, block] : enumerate(blocks)) {
      goals_[block] = static_cast<int>(index);
      if (block->getParent()->isOutlined())
        goals_[&block->getParent()->getFunction()] = static_cast<int>(index);
    }
    for (MachineBasicBlock* block : blocks) read(*block);
    blocks_ = std::move(blocks);
  }

  std::vector<MachineBasicBlock*> arranged() const {
    return {std::from_range,
            short_jumps::arrange(model_) |
                std::views::transform([&](size_t index) { return blocks_[index]; })};
  }

  void route(bool may_add) {
    const short_jumps::Routes routes = short_jumps::route(model_, may_add);
    for (const short_jumps::Island& island : reverse(routes.islands)) {
      MachineBasicBlock& made = block_after(*blocks_[island.after]);
      jumps_.insert(jumps_.begin() + static_cast<ptrdiff_t>(count_),
                    jump(made, *blocks_[island.goal]));
    }
    for (const auto& [own, route] : zip(jumps_, routes.jumps)) {
      if (route.is_split) own = split(*own);
    }
    for (const auto& [own, route] : zip(jumps_, routes.jumps)) {
      if (route.via != short_jumps::Route::kDirect) redirect(*own, *jumps_[route.via]);
    }
  }

 private:
  // A tail call with a condition has it last, as a branch does.
  std::optional<short_jumps::Jump> as_jump(const MachineInstr& instruction) {
    const StringRef name = instructions_.name_of(instruction.getOpcode());
    const bool is_branch = name == "JCC_1" || name == "TAILJMPd64_CC";
    if ((!is_branch && name != "JMP_1" && name != "TAILJMPd64") || is_marked(instruction))
      return {};
    const MachineOperand& to = instruction.getOperand(0);
    if (!to.isMBB() && (!to.isGlobal() || to.getOffset() != 0)) return {};
    const void* key = to.isMBB() ? static_cast<const void*>(to.getMBB()) : to.getGlobal();
    return short_jumps::Jump{
        .condition =
            is_branch ? static_cast<int>(instruction.getOperand(1).getImm()) : short_jumps::kAlways,
        .goal = goals_.try_emplace(key, -1 - static_cast<int>(goals_.size())).first->second};
  }

  void read(MachineBasicBlock& block) {
    short_jumps::Block& own = model_.emplace_back();
    const MachineInstr* last = nullptr;
    for (MachineInstr& instruction : block) {
      if (instruction.isMetaInstruction()) continue;
      last = &instruction;
      if (const auto jump = as_jump(instruction)) {
        own.jumps.push_back(*jump);
        jumps_.push_back(&instruction);
      } else {
        own.bytes += instructions_.estimate(instruction);
      }
    }
    count_ = jumps_.size();
    const MachineBasicBlock* next = block.getNextNode();
    own.falls_through =
        next != nullptr && (last == nullptr || !last->isBarrier()) &&
        (last == nullptr || !last->isCall() || !block.succ_empty() || last->isTerminator());
  }

  static MachineBasicBlock& block_after(MachineBasicBlock& block) {
    MachineBasicBlock* made = block.getParent()->CreateMachineBasicBlock();
    block.getParent()->insert(std::next(block.getIterator()), made);
    return *made;
  }

  MachineInstr* jump(MachineBasicBlock& from, MachineBasicBlock& to) const {
    from.addSuccessor(&to);
    return BuildMI(&from, DebugLoc(), instructions_.named("JMP_1")).addMBB(&to);
  }

  // The new jump stays in the block, so that the frame is described there as at the branch.
  MachineInstr* split(MachineInstr& branch) const {
    MachineBasicBlock& block = *branch.getParent();
    MachineInstr* made = BuildMI(block, std::next(branch.getIterator()), branch.getDebugLoc(),
                                 instructions_.named("JMP_1"))
                             .add(branch.getOperand(0));
    made->setPostInstrSymbol(*block.getParent(),
                             block.getParent()->getContext().createTempSymbol());
    aim(branch, made->getPostInstrSymbol());
    branch.getOperand(1).setImm(branch.getOperand(1).getImm() ^ kOpposite);
    return made;
  }

  static void redirect(MachineInstr& jump, MachineInstr& via) {
    MachineFunction& function = *via.getMF();
    if (via.getPreInstrSymbol() == nullptr)
      via.setPreInstrSymbol(function, function.getContext().createTempSymbol());
    // LLVM finds the frame of an island by the edges to it.
    if (via.getParent()->pred_empty() && !via.getParent()->isEntryBlock())
      jump.getParent()->addSuccessor(via.getParent(), BranchProbability::getZero());
    aim(jump, via.getPreInstrSymbol());
  }

  const Instructions& instructions_;
  std::vector<MachineBasicBlock*> blocks_;
  DenseMap<const void*, int> goals_;
  std::vector<short_jumps::Block> model_;
  std::vector<MachineInstr*> jumps_;
  size_t count_ = 0;
};

void shorten_within(MachineFunction& function) {
  const Instructions instructions(function);
  const auto order =
      Region({std::from_range, make_pointer_range(function)}, instructions).arranged();
  for (MachineBasicBlock* block : drop_begin(order)) function.splice(function.end(), block);
  Region(order, instructions).route(/*may_add=*/true);
}

void shorten_between(std::vector<MachineBasicBlock*> outlined) {
  const Instructions instructions(*outlined[0]->getParent());
  const auto function_of = [](MachineBasicBlock* block) {
    return &block->getParent()->getFunction();
  };
  Module& module = *function_of(outlined[0])->getParent();
  const auto last_goal = [](const MachineBasicBlock* block) {
    const MachineInstr& last = block->back();
    return last.isCall() && last.getOperand(0).isGlobal()
               ? last.getOperand(0).getGlobal()->getName()
               : "";
  };
  std::ranges::stable_sort(outlined, {}, last_goal);
  const auto order = Region(std::move(outlined), instructions).arranged();
  for (MachineBasicBlock* block : order) {
    module.getFunctionList().splice(module.end(), module.getFunctionList(), function_of(block));
    if (block->getParent()->getTarget().getFunctionSections())
      function_of(block)->setSection(".text.outlined");
  }
  Region(order, instructions).route(/*may_add=*/false);
}

class JumpShortener : public CodePass {
 public:
  explicit JumpShortener(bool is_program)
      : CodePass(id, "Hone: shorten jumps"), is_program_(is_program) {}

 protected:
  void run(Module& /*module*/, MachineModuleInfo& code,
           ArrayRef<MachineFunction*> functions) override {
    if (is_laid_out_again(code.getTarget())) return;
    std::vector<MachineBasicBlock*> outlined;
    for (MachineFunction* function : functions) {
      if (!may_compact(*function)) continue;
      if (function->getFunction().hasFnAttribute(kOwnOutlining)) {
        outlined.push_back(&function->front());
      } else if (function->size() > 1) {
        shorten_within(*function);
      }
    }
    // In one section they would keep each other from the linker's garbage collection.
    if (!outlined.empty() && (is_program_ || !code.getTarget().getFunctionSections()))
      shorten_between(std::move(outlined));
  }

 private:
  static inline char id = 0;
  bool is_program_;
};

}  // namespace

}  // namespace hone::x86

llvm::Pass* hone::make_jump_shortener(bool is_program) {
  return new x86::JumpShortener(is_program);
}
