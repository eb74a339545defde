#include "loops/early.h"

#include <llvm/Analysis/Loads.h>

namespace hone::loops {

using namespace llvm;

namespace {

constexpr size_t kMaxBlocksBack = 64;

bool may_free(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return instruction.isAtomic() || (call != nullptr && call->mayWriteToMemory());
  });
}

// LLVM may step a counter on each path by itself, which hides that it is one.
void merge_steps(PHINode& phi) {
  auto* first = dyn_cast<BinaryOperator>(phi.getIncomingValue(0));
  const auto is_same_step = [&](const Value* value) {
    const auto* step = dyn_cast<Instruction>(value);
    return step != nullptr && step->isIdenticalToWhenDefined(first);
  };
  if (first == nullptr || first->getOpcode() != Instruction::Add ||
      phi.hasConstantValue() != nullptr || !all_of(phi.incoming_values(), is_same_step)) {
    return;
  }
  Instruction* step = first->clone();
  for (const Value* value : phi.incoming_values()) step->andIRFlags(value);
  step->insertBefore(phi.getParent()->getFirstInsertionPt());
  phi.replaceAllUsesWith(step);
}

class Hoister {
 public:
  explicit Hoister(const Nest& nest)
      : nest_(nest),
        loop_(nest.loop),
        end_(loop_.getLoopPreheader()->getTerminator()),
        builder_(end_) {
    result_.valid = builder_.getTrue();
  }

  EarlyLoads run() {
    SmallVector<LoadInst*> loads;
    for (BasicBlock* block : nest_.blocks) {
      for (Instruction& instruction : *block) {
        Value* pointer = getLoadStorePointerOperand(&instruction);
        if (pointer != nullptr && loop_.isLoopInvariant(pointer)) fixed_.insert(&instruction);
        auto* load = dyn_cast<LoadInst>(&instruction);
        if (load != nullptr && load->isSimple() && load->getPointerAddressSpace() == 0 &&
            !nest_.written.contains(nest_.evolution.getSCEV(pointer))) {
          loads.push_back(load);
        }
      }
    }
    for (size_t left = 0; std::exchange(left, loads.size()) != loads.size();) {
      erase_if(loads, [&](LoadInst* load) { return hoist(*load); });
      for (BasicBlock* block : nest_.blocks) {
        for (PHINode& phi : block->phis()) merge_reloads(phi);
      }
    }
    for (BasicBlock* block : drop_begin(nest_.blocks)) {
      if (nest_.is_inner_header(block)) continue;
      for (PHINode& phi : block->phis()) merge_steps(phi);
    }
    return result_;
  }

 private:
  // A pure function of what is known before the loop, computed there. Null if it is not one.
  Value* ahead(Value* value, unsigned depth = 4) {
    if (loop_.isLoopInvariant(value)) return value;
    auto* instruction = cast<Instruction>(value);
    if (depth == 0 || !isa<CmpInst, CastInst, BinaryOperator, GetElementPtrInst>(instruction) ||
        !isSafeToSpeculativelyExecute(instruction)) {
      return nullptr;
    }
    SmallVector<Value*> operands;
    for (Value* operand : instruction->operands()) {
      if (operands.emplace_back(ahead(operand, depth - 1)) == nullptr) return nullptr;
    }
    Instruction* copy = instruction->clone();
    for (const auto [use, operand] : zip(copy->operands(), operands)) use.set(operand);
    copy->insertBefore(end_->getIterator());
    return copy;
  }

  // When the first iteration is sure to come to a block. Null if that cannot be told ahead.
  Value* first_comes_to(const BasicBlock* block) {
    IRBuilder<> builder(end_);
    Value* comes = builder.getTrue();
    for (; nest_.place(block).parent != nullptr; block = nest_.place(block).parent) {
      if (nest_.place(block).follows_parent) continue;
      const BasicBlock* parent = nest_.place(block).parent;
      const auto* branch = dyn_cast<BranchInst>(parent->getTerminator());
      if (block->getSinglePredecessor() != parent || branch == nullptr) return nullptr;
      Value* condition = ahead(branch->getCondition());
      if (condition == nullptr) return nullptr;
      condition = builder.CreateFreeze(condition);
      comes = builder.CreateAnd(
          comes, branch->getSuccessor(0) == block ? condition : builder.CreateNot(condition));
    }
    return comes;
  }

  // Whether the first iteration may store, or stop, on its way to an instruction.
  bool has_effects_before(const Instruction& end, bool stores) const {
    for (const BasicBlock* block : nest_.blocks) {
      for (const Instruction& instruction : *block) {
        if (&instruction == &end) return false;
        if ((stores && isa<StoreInst>(instruction)) ||
            !isGuaranteedToTransferExecutionToSuccessor(&instruction))
          return true;
      }
    }
    return true;
  }

  // Whether every path to the loop has made the same load since anything could free the memory.
  bool was_loaded_before(const LoadInst& load) const {
    SmallSetVector<const BasicBlock*, 16> blocks;
    blocks.insert(end_->getParent());
    for (size_t next = 0; next < blocks.size(); ++next) {
      const BasicBlock* block = blocks[next];
      if (may_free(*block) || next == kMaxBlocksBack) return false;
      const bool loads = !loop_.contains(block) && any_of(*block, [&](const Instruction& other) {
        return getLoadStorePointerOperand(&other) == load.getPointerOperand() &&
               getLoadStoreType(&other) == load.getType();
      });
      if (!loads && block->isEntryBlock()) return false;
      if (!loads) blocks.insert(pred_begin(block), pred_end(block));
    }
    return true;
  }

  // Where a load may be one that the first iteration would not make, it reads a dummy, and the
  // loop does not run. A store before it might change its conditions, or its pointer.
  bool hoist(LoadInst& load) {
    Value* pointer = ahead(load.getPointerOperand());
    if (pointer == nullptr) return false;
    Value*& early = made_[{load.getPointerOperand(), load.getType()}];
    const bool fixed = fixed_.contains(&load);
    if (early == nullptr &&
        !(fixed && (isSafeToSpeculativelyExecute(&load, end_, nullptr, &nest_.dominators) ||
                    was_loaded_before(load)))) {
      Value* comes = first_comes_to(load.getParent());
      if (comes == nullptr || has_effects_before(load, !fixed || !isa<Constant>(comes)))
        return false;
      AllocaInst* dummy =
          IRBuilder<>(&*load.getFunction()->getEntryBlock().begin()).CreateAlloca(load.getType());
      dummy->setAlignment(load.getAlign());
      require(comes);
      pointer = builder_.CreateSelect(result_.valid, pointer, dummy);
    }
    if (early == nullptr) {
      early = builder_.CreateFreeze(
          builder_.CreateAlignedLoad(load.getType(), pointer, load.getAlign()));
    }
    load.replaceAllUsesWith(early);
    result_.loads.insert(&load);
    return true;
  }

  // LLVM loads a variable again only on the paths that store, and joins the old value and the new.
  void merge_reloads(PHINode& phi) {
    if (phi.use_empty() || !phi.getType()->isIntOrPtrTy()) return;
    SmallSetVector<Value*, 8> web;
    web.insert(&phi);
    SmallVector<Value*> leaves;
    Value* reloaded = nullptr;
    for (size_t next = 0; next < web.size(); ++next) {
      if (auto* join = dyn_cast<PHINode>(web[next]); join != nullptr && loop_.contains(join)) {
        web.insert(join->op_begin(), join->op_end());
        continue;
      }
      if (leaves.emplace_back(ahead(web[next])) == nullptr) return;
      const auto* cast = dyn_cast<CastInst>(web[next]);
      if (is_contained(make_second_range(made_),
                       cast != nullptr ? cast->getOperand(0) : web[next])) {
        reloaded = leaves.back();
      }
    }
    if (reloaded == nullptr) return;
    for (Value* leaf : leaves)
      require(builder_.CreateFreeze(builder_.CreateICmpEQ(leaf, reloaded)));
    phi.replaceAllUsesWith(reloaded);
  }

  void require(Value* condition) { result_.valid = builder_.CreateAnd(result_.valid, condition); }

  const Nest& nest_;
  Loop& loop_;
  Instruction* end_;
  IRBuilder<> builder_;
  DenseSet<const Instruction*> fixed_;  // The accesses whose addresses need no early load.
  DenseMap<std::pair<Value*, Type*>, Value*> made_;
  EarlyLoads result_;
};

}  // namespace

EarlyLoads load_early(const Nest& nest) { return Hoister(nest).run(); }

}  // namespace hone::loops
