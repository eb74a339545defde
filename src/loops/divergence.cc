#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "loops/nest.h"

namespace hone::loops {

using namespace llvm;

namespace {

constexpr size_t kMaxBlocks = 200;
constexpr size_t kMaxInstructions = 3000;

bool exits_one_level(const Loop& inner, const LoopInfo& loops) {
  SmallVector<Loop::Edge> exits;
  inner.getExitEdges(exits);
  return !exits.empty() && all_of(exits, [&](const Loop::Edge& edge) {
    return loops.getLoopFor(edge.first) == &inner &&
           loops.getLoopFor(edge.second) == inner.getParentLoop();
  });
}

// Whether every path from one block comes to another before the iteration ends.
bool always_reaches(const BasicBlock* from, const BasicBlock* to, const Loop& level) {
  SmallPtrSet<const BasicBlock*, 16> seen = {to};
  SmallVector<const BasicBlock*> work = {from};
  while (!work.empty()) {
    for (const BasicBlock* next : successors(work.pop_back_val())) {
      if (next == level.getHeader() || !level.contains(next)) return false;
      if (seen.insert(next).second) work.push_back(next);
    }
  }
  return true;
}

void find_places(Nest& nest) {
  LoopBlocksRPO order(&nest.loop);
  order.perform(&nest.loops);
  nest.blocks.assign(order.begin(), order.end());
  nest.places.clear();
  for (const BasicBlock* block : nest.blocks) nest.places[block] = {};
  for (BasicBlock* block : drop_begin(nest.blocks)) {
    const Loop* level = nest.loops.getLoopFor(block);
    BasicBlock* parent = nest.dominators.getNode(block)->getIDom()->getBlock();
    const bool header = nest.is_inner_header(block);
    while (!header && nest.loops.getLoopFor(parent) != level) {
      parent = nest.loops.getLoopFor(parent)->getLoopPreheader();
    }
    nest.places[block].parent = parent;
    nest.places[block].follows_parent = header || always_reaches(parent, block, *level);
    nest.places[parent].children.push_back(block);
  }
}

// Assumes that nothing varies and no lanes part, and gives way until that holds.
class Divergence {
 public:
  explicit Divergence(Nest& nest) : nest_(nest) {}

  void run() {
    nest_.varying.clear();
    for (const PHINode& phi : nest_.loop.getHeader()->phis()) nest_.varying.insert(&phi);
    for (BasicBlock* block : nest_.blocks) {
      for (Instruction& instruction : *block) {
        if (auto* store = dyn_cast<StoreInst>(&instruction)) {
          nest_.written.insert(nest_.evolution.getSCEV(store->getPointerOperand()));
        }
      }
    }
    for (size_t known = 0; std::exchange(known, facts()) != facts();) {
      for (BasicBlock* block : nest_.blocks) {
        choose_leader(block);
        for (Instruction& instruction : *block) {
          if (differs(instruction)) nest_.varying.insert(&instruction);
        }
      }
      for (BasicBlock* block : nest_.blocks) note_partings(block);
    }
  }

 private:
  size_t facts() const { return 1 + nest_.varying.size() + leaders_.size(); }

  bool moves_together(const BasicBlock* block, const BasicBlock* leader) const {
    return nest_.place(block).leader == leader && !nest_.varies(block->getTerminator());
  }

  void choose_leader(BasicBlock* block) {
    Place& place = nest_.places[block];
    place.leader = block;
    if (place.parent == nullptr) return;
    BasicBlock* above = nest_.place(place.parent).leader;
    place.entered_together =
        nest_.is_inner_header(block) || all_of(predecessors(block), [&](const BasicBlock* from) {
          return moves_together(from, above);
        });
    if ((place.follows_parent || place.entered_together) && !leaders_.contains(block)) {
      place.leader = above;
    }
  }

  bool differs(Instruction& instruction) const {
    const BasicBlock* block = instruction.getParent();
    // Without masks, only what all lanes do can be done once for them.
    if (nest_.manner != Manner::Vector && !nest_.has_all_lanes(block)) return true;
    if (isa<PHINode>(instruction) && !nest_.place(block).entered_together) return true;
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      if (nest_.written.contains(nest_.evolution.getSCEV(load->getPointerOperand()))) return true;
    } else if (instruction.mayReadOrWriteMemory() || isa<SwitchInst>(instruction)) {
      return true;
    }
    return any_of(instruction.operands(), [&](const Use& use) { return nest_.varies(use.get()); });
  }

  void note_partings(BasicBlock* block) {
    const Place& place = nest_.place(block);
    if (nest_.is_inner_header(block)) {
      const Loop* inner = nest_.loops.getLoopFor(block);
      SmallVector<BasicBlock*> ends = {inner->getLoopLatch()};
      inner->getExitingBlocks(ends);
      if (!all_of(ends, [&](const BasicBlock* end) { return moves_together(end, place.leader); })) {
        leaders_.insert(block);
      }
    }
    // A stretch has one entry, so it takes in all the paths between its ends.
    const auto parts = [&](const BasicBlock* child) { return !nest_.has_all_lanes(child); };
    if (nest_.manner == Manner::Vector || none_of(place.children, parts)) return;
    for (const BasicBlock* child : place.children) {
      if (!nest_.place(child).follows_parent || nest_.is_inner_header(child))
        leaders_.insert(child);
    }
  }

  Nest& nest_;
  DenseSet<const BasicBlock*> leaders_;
};

}  // namespace

bool Nest::varies(const SCEV* expression) const {
  return SCEVExprContains(expression, [&](const SCEV* part) {
    if (const auto* counter = dyn_cast<SCEVAddRecExpr>(part)) return counter->getLoop() == &loop;
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    return unknown != nullptr && varies(unknown->getValue());
  });
}

Nest nest_of(Loop& loop, Manner manner, FunctionAnalysisManager& analyses) {
  Function& function = *loop.getHeader()->getParent();
  return {.loop = loop,
          .manner = manner,
          .loops = analyses.getResult<LoopAnalysis>(function),
          .dominators = analyses.getResult<DominatorTreeAnalysis>(function),
          .evolution = analyses.getResult<ScalarEvolutionAnalysis>(function)};
}

void expose_extensions(Loop& loop, ScalarEvolution& evolution) {
  using namespace PatternMatch;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& shift : *block) {
      Value* factor = nullptr;
      const APInt* scale = nullptr;
      const APInt* bits = nullptr;
      if (!match(&shift, m_AShr(m_Mul(m_Value(factor), m_APInt(scale)), m_APInt(bits))) ||
          bits->ugt(scale->countr_zero()) || scale->isZero()) {
        continue;
      }
      IRBuilder<> builder(&shift);
      Value* product =
          builder.CreateMul(factor, ConstantInt::get(shift.getType(), scale->ashr(*bits)));
      shift.setOperand(0, builder.CreateShl(product, shift.getOperand(1)));
      evolution.forgetValue(&shift);
    }
  }
}

void drop_hints(Loop& loop) {
  bool scoped = false;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      scoped = scoped || isa<NoAliasScopeDeclInst>(instruction);
      if (isa<NoAliasScopeDeclInst, AssumeInst>(instruction)) instruction.eraseFromParent();
    }
  }
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      instruction.setMetadata(LLVMContext::MD_access_group, nullptr);
      if (scoped) instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
      if (scoped) instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    }
  }
}

bool is_plain_nest(const Nest& nest) {
  Loop& loop = nest.loop;
  if (loop.getNumBlocks() > kMaxBlocks || loop.getHeader()->getDataLayout().getPointerSize() != 8 ||
      !loop.isLoopSimplifyForm()) {
    return false;
  }
  for (const Loop* inner : loop.getLoopsInPreorder()) {
    if (inner == &loop) continue;
    if (!inner->isLoopSimplifyForm() || !exits_one_level(*inner, nest.loops)) return false;
  }
  size_t instructions = 0;
  for (const BasicBlock* block : loop.blocks()) {
    if (!isa<BranchInst, SwitchInst>(block->getTerminator()) || block->hasAddressTaken()) {
      return false;
    }
    instructions += block->size();
  }
  LoopBlocksRPO order(&loop);
  order.perform(&nest.loops);
  return instructions <= kMaxInstructions &&
         !containsIrreducibleCFG<const BasicBlock*>(order, nest.loops);
}

void find_divergence(Nest& nest) {
  find_places(nest);
  Divergence(nest).run();
}

}  // namespace hone::loops
