// Blocks are written in the order of the dominator tree, each under a test of whether any lane has
// come to it. Arrivals and phis go through variables, which SROA then removes.
#include "loops/body.h"

#include "loops/widen.h"

namespace hone::loops {

using namespace llvm;

namespace {

// A block of no more instructions costs less than the test that would skip it.
constexpr size_t kCheapBlock = 12;

class Body {
 public:
  Body(Lanes& lanes, const Outcomes& outcomes)
      : lanes_(lanes), nest_(lanes.nest()), builder_(lanes.builder()), outcomes_(outcomes) {}

  void emit(BasicBlock* block) {
    const Place& place = nest_.place(block);
    if (nest_.in_tail(block)) {
      emit_tail(lanes_, outcomes_);
    } else if (nest_.is_inner_header(block)) {
      emit_loop(block);
    } else if (place.follows_parent || place.parent == nullptr) {
      emit_present(block);
    } else if (place.leader == block && is_cheap(*block)) {
      take_arrivals(block);
      emit_present(block);
    } else {
      lanes_.only_if(take_arrivals(block), [&] { emit_present(block); });
    }
  }

 private:
  bool is_cheap(const BasicBlock& block) const {
    return nest_.place(&block).children.empty() && block.size() <= kCheapBlock &&
           all_of(drop_end(block), [](const Instruction& instruction) {
             return isSafeToSpeculativelyExecute(&instruction) && !isa<LoadInst>(instruction);
           });
  }

  Type* wide(Type* type) const { return FixedVectorType::get(type, lanes_.width()); }

  // A leader's holds a mask. For another block it says whether the leader's lanes have come.
  AllocaInst* arrivals(const BasicBlock* block) {
    Type* flag = builder_.getInt1Ty();
    return variable(block, nest_.place(block).leader == block ? wide(flag) : flag);
  }

  AllocaInst* variable(const PHINode& phi) {
    return variable(&phi, nest_.varies(&phi) ? wide(phi.getType()) : phi.getType());
  }

  AllocaInst* variable(const Value* owner, Type* type) {
    AllocaInst*& known = variables_[owner];
    if (known == nullptr) known = lanes_.variable(type);
    return known;
  }

  Value* read(AllocaInst* variable) const {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  bool has_variable(const PHINode& phi) const {
    return nest_.manner == Manner::Vector || !nest_.varies(&phi);
  }

  void clear_arrivals(const BasicBlock* block) {
    AllocaInst* flags = arrivals(block);
    builder_.CreateStore(Constant::getNullValue(flags->getAllocatedType()), flags);
  }

  // Whether there are any.
  Value* take_arrivals(const BasicBlock* block) {
    Value* arrived = read(arrivals(block));
    if (!arrived->getType()->isVectorTy()) return arrived;
    masks_[block] = arrived;
    return builder_.CreateOrReduce(arrived);
  }

  Value* mask(const BasicBlock* block) const { return masks_.lookup(nest_.place(block).leader); }

  // Lanes outside a mask may hold poison, which a select keeps out and an `and` would not.
  Value* edge_mask(const BasicBlock* from, Value* condition) const {
    if (!condition->getType()->isVectorTy()) {
      condition = builder_.CreateVectorSplat(lanes_.width(), condition);
    }
    return mask(from) == nullptr ? condition : builder_.CreateLogicalAnd(mask(from), condition);
  }

  void emit_loop(BasicBlock* header) {
    const Loop& inner = *nest_.loops.getLoopFor(header);
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* head = lanes_.new_block();
    builder_.CreateBr(head);
    builder_.SetInsertPoint(head);
    PHINode* counter = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    counter->addIncoming(builder_.getInt64(0), before);
    lanes_.set_counter(inner, counter);
    take_arrivals(header);
    clear_arrivals(header);
    emit_present(header);
    counter->addIncoming(builder_.CreateAdd(counter, builder_.getInt64(1), "", true, true),
                         builder_.GetInsertBlock());
    BasicBlock* after = lanes_.new_block();
    builder_.CreateCondBr(take_arrivals(header), head, after)
        ->setMetadata(LLVMContext::MD_loop, inner.getLoopID());
    builder_.SetInsertPoint(after);
  }

  // Writes a block that lanes have come to, and all that it dominates.
  void emit_present(BasicBlock* block) {
    for (const PHINode& phi : block->phis()) {
      if (block != nest_.loop.getHeader() && has_variable(phi)) {
        lanes_.define(&phi, read(variable(phi)));
      }
    }
    const int stretch = nest_.place(block).stretch;
    BasicBlock* last = block;
    if (stretch < 0) {
      for (Instruction& instruction : drop_end(*block)) {
        if (!isa<PHINode>(instruction)) widen(lanes_, instruction, mask(block));
      }
    } else {
      emit_stretch(lanes_, nest_.stretches[stretch]);
      last = *find_if(reverse(nest_.stretches[stretch].blocks),
                      [&](const BasicBlock* one) { return nest_.has_all_lanes(one); });
    }
    const auto children = make_filter_range(nest_.place(last).children, [&](BasicBlock* child) {
      return stretch < 0 || nest_.place(child).stretch != stretch;
    });
    for (const BasicBlock* child : children) expect(child);
    const auto inside = [&](const BasicBlock* next) {
      return next != block && nest_.place(next).stretch == stretch;
    };
    if (stretch < 0 ||
        (!nest_.varies(last->getTerminator()) && none_of(successors(last), inside))) {
      leave(last);
    }
    for (BasicBlock* child : children) emit(child);
  }

  void expect(const BasicBlock* block) {
    clear_arrivals(block);
    for (const PHINode& phi : block->phis()) {
      if (!has_variable(phi)) continue;
      builder_.CreateStore(PoisonValue::get(variable(phi)->getAllocatedType()), variable(phi));
    }
  }

  void leave(BasicBlock* block) {
    const auto* branch = cast<BranchInst>(block->getTerminator());
    for (unsigned side = 0; side < branch->getNumSuccessors(); ++side) {
      Value* condition = builder_.getTrue();
      if (branch->isConditional()) {
        condition = nest_.varies(branch) ? lanes_.vector(branch->getCondition())
                                         : lanes_.shared(branch->getCondition());
        if (side == 1) condition = builder_.CreateNot(condition);
      }
      take_edge(block, branch->getSuccessor(side), condition);
    }
  }

  // Where lanes come together, the last edge to set a phi is the one that they took.
  void take_edge(BasicBlock* from, BasicBlock* to, Value* condition) {
    const Place& place = nest_.place(to);
    if (!place.follows_parent || nest_.is_inner_header(to)) {
      Value* arriving = place.leader == to ? edge_mask(from, condition) : condition;
      builder_.CreateStore(builder_.CreateOr(read(arrivals(to)), arriving), arrivals(to));
    }
    for (const PHINode& phi : to->phis()) {
      if (!has_variable(phi)) continue;
      Value* value = phi.getIncomingValueForBlock(from);
      value = nest_.varies(&phi) ? lanes_.vector(value) : lanes_.shared(value);
      if (!place.entered_together) {
        value = builder_.CreateSelect(edge_mask(from, condition), value, read(variable(phi)));
      }
      builder_.CreateStore(value, variable(phi));
    }
  }

  Lanes& lanes_;
  const Nest& nest_;
  IRBuilder<>& builder_;
  const Outcomes& outcomes_;
  DenseMap<const Value*, AllocaInst*> variables_;
  DenseMap<const BasicBlock*, Value*> masks_;
};

}  // namespace

void emit_body(Lanes& lanes, const Outcomes& outcomes) {
  emit_leading(lanes, outcomes);
  Body(lanes, outcomes).emit(lanes.nest().loop.getHeader());
}

}  // namespace hone::loops
