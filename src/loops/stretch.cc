#include "loops/stretch.h"

namespace hone::loops {

using namespace llvm;

namespace {

// After vectors, a tail is written out for each lane if that takes no more instructions than this.
constexpr size_t kMaxCopied = 500;

void for_each_lane(Lanes& lanes, size_t instructions, function_ref<void(Value*)> body) {
  const Manner manner = lanes.nest().manner;
  if (manner == Manner::Strip ||
      (manner == Manner::Vector && instructions * lanes.width() > kMaxCopied)) {
    lanes.count_up(lanes.count(), body);
    return;
  }
  for (unsigned lane = 0; lane < lanes.width(); ++lane) body(lanes.builder().getInt64(lane));
}

const BasicBlock* block_of(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  const auto* phi = dyn_cast<PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
}

// The header's phi that has, once its loop is left, the value of a phi at the exit.
const PHINode* twin_of(const Lanes& lanes, const PHINode& phi) {
  const Loop* inner = lanes.nest().loops.getLoopFor(phi.getIncomingBlock(0));
  if (phi.getNumIncomingValues() != 1 || inner->contains(&phi) ||
      inner->getLoopLatch() != phi.getIncomingBlock(0) ||
      !lanes.nest().has_all_lanes(inner->getHeader())) {
    return nullptr;
  }
  for (PHINode& twin : inner->getHeader()->phis()) {
    if (twin.getIncomingValueForBlock(inner->getLoopLatch()) == phi.getIncomingValue(0) &&
        lanes.needs_array(&twin)) {
      return &twin;
    }
  }
  return nullptr;
}

// One lane's copy of some instructions.
class Copy {
 public:
  Copy(Lanes& lanes, Value* lane) : lanes_(lanes), builder_(lanes.builder()), lane_(lane) {}

  Value* value(Value* original) {
    Value* own = own_.lookup(original);
    return own != nullptr ? own : lanes_.in_lane(original, lane_);
  }

  void resume(PHINode* phi, const Outcomes& outcomes) {
    own_[phi] = builder_.CreateLoad(phi->getType(), outcomes.lookup(phi));
  }

  void hand_on(ArrayRef<PHINode*> phis, const Outcomes& outcomes) {
    const BasicBlock* latch = lanes_.nest().loop.getLoopLatch();
    for (const PHINode* phi : phis) {
      builder_.CreateStore(value(phi->getIncomingValueForBlock(latch)), outcomes.lookup(phi));
    }
  }

  Instruction* add(const Instruction& instruction) {
    Instruction* copy = instruction.clone();
    for (Use& operand : copy->operands()) operand.set(value(operand));
    copy->insertInto(builder_.GetInsertBlock(), builder_.GetInsertPoint());
    own_[&instruction] = copy;
    return copy;
  }

  // `leave` writes what a lane does as it leaves a block for others, outside the stretch.
  void add(const Stretch& stretch, function_ref<void(BasicBlock*, ArrayRef<BasicBlock*>)> leave) {
    const BasicBlock* first = stretch.blocks[0];
    for (BasicBlock* block : drop_begin(stretch.blocks)) own_[block] = lanes_.new_block();
    BasicBlock* end = lanes_.new_block();
    const auto outside = [&](const BasicBlock* block) { return !own_.contains(block); };
    DenseMap<const BasicBlock*, BasicBlock*> made;
    for (BasicBlock* block : stretch.blocks) {
      if (block != first) builder_.SetInsertPoint(cast<BasicBlock>(own_[block]));
      made[block] = builder_.GetInsertBlock();
      add_body(*block, block == first);
      const SmallSetVector<BasicBlock*, 2> next(succ_begin(block), succ_end(block));
      if (all_of(next, outside)) {
        leave(block, next.getArrayRef());
        builder_.CreateBr(end);
        continue;
      }
      Instruction* branch = add(*block->getTerminator());
      for (BasicBlock* target : make_filter_range(next, outside)) {
        builder_.SetInsertPoint(lanes_.new_block());
        branch->replaceSuccessorWith(target, builder_.GetInsertBlock());
        leave(block, target);
        builder_.CreateBr(end);
      }
    }
    for (const auto [phi, copy] : phis_) {
      for (const auto [incoming, from] : zip(phi->incoming_values(), phi->blocks())) {
        builder_.SetInsertPoint(made[from]->getTerminator());
        copy->addIncoming(value(incoming), made[from]);
      }
    }
    builder_.SetInsertPoint(end);
  }

 private:
  void add_body(BasicBlock& block, bool first) {
    const Nest& nest = lanes_.nest();
    SmallVector<Instruction*> added;
    for (Instruction& instruction : drop_end(block)) {
      auto* phi = dyn_cast<PHINode>(&instruction);
      if (!nest.varies(&instruction) || (phi != nullptr && first)) continue;
      if (phi != nullptr) {
        own_[phi] = phis_.emplace_back(phi, builder_.CreatePHI(phi->getType(), 2)).second;
      } else {
        add(instruction);
      }
      added.push_back(&instruction);
    }
    if (nest.in_tail(&block)) return;
    for (Instruction* instruction : added) {
      const bool escapes = any_of(instruction->uses(), [&](const Use& use) {
        return nest.place(block_of(use)).stretch != nest.place(&block).stretch;
      });
      if (escapes && lanes_.needs_array(instruction)) {
        lanes_.keep(instruction, lane_, own_[instruction]);
      }
    }
  }

  Lanes& lanes_;
  IRBuilder<>& builder_;
  Value* lane_;
  DenseMap<const Value*, Value*> own_;
  SmallVector<std::pair<PHINode*, PHINode*>> phis_;
};

void compute_shared(Lanes& lanes, const Stretch& stretch) {
  for (BasicBlock* block : stretch.blocks) {
    for (Instruction& instruction : drop_end(*block)) {
      if (lanes.nest().varies(&instruction)) continue;
      if (!isa<PHINode>(instruction)) {
        lanes.compute_once(instruction);
      } else if (block != stretch.blocks[0]) {
        lanes.define(&instruction, lanes.shared(instruction.getOperand(0)));
      }
    }
  }
}

}  // namespace

void emit_leading(Lanes& lanes, const Outcomes& outcomes) {
  const Nest& nest = lanes.nest();
  if (nest.leading_phis.empty()) return;
  for_each_lane(lanes, nest.leading.size(), [&](Value* lane) {
    Copy copy(lanes, lane);
    for (PHINode* phi : nest.leading_phis) {
      copy.resume(phi, outcomes);
      lanes.keep(phi, lane, copy.value(phi));
    }
    for (const Instruction* instruction : nest.leading) {
      copy.add(*instruction)->dropUBImplyingAttrsAndMetadata();
    }
    copy.hand_on(nest.leading_phis, outcomes);
  });
}

void emit_stretch(Lanes& lanes, const Stretch& stretch) {
  compute_shared(lanes, stretch);
  for_each_lane(lanes, 0, [&](Value* lane) {
    Copy copy(lanes, lane);
    copy.add(stretch, [&](BasicBlock* from, ArrayRef<BasicBlock*> targets) {
      // Phis take their values all at once.
      SmallVector<std::pair<PHINode*, Value*>> moves;
      for (BasicBlock* target : targets) {
        for (PHINode& phi : target->phis()) {
          if (!lanes.needs_array(&phi)) continue;
          if (const PHINode* twin = twin_of(lanes, phi)) {
            lanes.share_array(&phi, twin);
          } else {
            moves.emplace_back(&phi, copy.value(phi.getIncomingValueForBlock(from)));
          }
        }
      }
      for (const auto [phi, value] : moves) lanes.keep(phi, lane, value);
    });
  });
}

void emit_tail(Lanes& lanes, const Outcomes& outcomes) {
  const Nest& nest = lanes.nest();
  const Stretch& tail = nest.stretches[0];
  size_t instructions = 0;
  for (BasicBlock* block : nest.blocks) {
    if (nest.in_tail(block)) instructions += block->size();
    for (Instruction& instruction : *block) {
      if (any_of(instruction.uses(), [&](const Use& use) { return nest.in_tail(block_of(use)); })) {
        lanes.keep_vector(&instruction);
      }
    }
  }
  SmallVector<PHINode*> results = nest.carried_phis;
  for (PHINode& phi : nest.loop.getExitBlock()->phis()) results.push_back(&phi);
  for_each_lane(lanes, instructions, [&](Value* lane) {
    Copy copy(lanes, lane);
    for (PHINode* phi : nest.carried_phis) copy.resume(phi, outcomes);
    copy.add(tail, [&](BasicBlock*, ArrayRef<BasicBlock*>) { copy.hand_on(results, outcomes); });
  });
}

}  // namespace hone::loops
