// Each turn of the new loop does a group of iterations if that many are left and the checks pass,
// and else one iteration as it was.
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

#include "loops/body.h"
#include "loops/hazards.h"

namespace hone::loops {

using namespace llvm;

namespace {

constexpr uint64_t kMaxArrayBytes = 32 << 10;
constexpr unsigned kLeastLanes = 4;

bool is_counted(const Nest& nest) {
  const Loop& loop = nest.loop;
  const SCEV* count = nest.evolution.getBackedgeTakenCount(&loop);
  return loop.getExitingBlock() == loop.getLoopLatch() &&
         isa<BranchInst>(loop.getLoopLatch()->getTerminator()) &&
         !isa<SCEVCouldNotCompute>(count) && count->getType()->getIntegerBitWidth() <= 64 &&
         is_fixed(nest, count);
}

// Whether a check is false whatever the program's values are.
bool never_holds(Value* condition, const DataLayout& layout) {
  const WeakTrackingVH result(condition);
  auto* last = dyn_cast<Instruction>(condition);
  if (last != nullptr) {
    for (Instruction& instruction : *last->getParent()) {
      if (!instruction.getType()->isIntegerTy() || instruction.mayReadFromMemory()) continue;
      if (any_of(instruction.operands(), IsaPred<Constant>)) {
        if (Value* simpler = simplifyInstruction(&instruction, layout);
            isa_and_nonnull<Constant>(simpler)) {
          instruction.replaceAllUsesWith(simpler);
        }
      }
    }
  }
  const auto* known = dyn_cast<ConstantInt>(result);
  return known != nullptr && known->isZero();
}

class Rewrite {
 public:
  Rewrite(const Nest& nest, Hazards& hazards)
      : nest_(nest),
        hazards_(hazards),
        header_(nest.loop.getHeader()),
        latch_(nest.loop.getLoopLatch()),
        preheader_(nest.loop.getLoopPreheader()),
        exit_(nest.loop.getExitBlock()),
        lanes_(nest, 1),
        builder_(lanes_.builder()) {}

  bool run(unsigned width) {
    const SCEV* count = nest_.evolution.getBackedgeTakenCount(&nest_.loop);
    entry_ = lanes_.new_block();
    builder_.SetInsertPoint(entry_);
    total_ = builder_.CreateAdd(builder_.CreateZExt(lanes_.fixed(count), builder_.getInt64Ty()),
                                builder_.getInt64(1));
    hazards_.check_loop(lanes_, total_);
    for (const PHINode& phi : concat<PHINode>(header_->phis(), exit_->phis())) {
      outcomes_[&phi] = lanes_.variable(phi.getType());
    }
    done_ = lanes_.variable(total_->getType());
    builder_.CreateStore(builder_.getInt64(0), done_);
    take_phis(*header_, preheader_);
    top_ = lanes_.new_block();
    end_ = lanes_.new_block();
    builder_.CreateBr(top_);
    builder_.SetInsertPoint(top_);
    first_ = builder_.CreateLoad(total_->getType(), done_);

    bool added = add_group(width);
    if (nest_.manner == Manner::Vector && width >= 2 * kLeastLanes) {
      added = added && add_group(std::max(kLeastLanes, width / 4));
    }
    if (added) connect();
    return added;
  }

 private:
  void take_phis(BasicBlock& block, const BasicBlock* from) {
    for (const PHINode& phi : block.phis()) {
      builder_.CreateStore(phi.getIncomingValueForBlock(from), outcomes_[&phi]);
    }
  }

  // Leaves the builder where the group does not run.
  bool add_group(unsigned width) {
    Lanes lanes(nest_, width);
    IRBuilder<>& builder = lanes.builder();
    Value* left = builder_.CreateSub(total_, first_);
    Value* count = builder_.getInt64(width);
    const bool strip = nest_.manner == Manner::Strip;
    Value* enough = builder_.CreateICmpUGE(left, strip ? builder_.getInt64(2) : count);
    if (strip) count = builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, count);
    lanes.begin(first_, count);
    BasicBlock* checks = lanes.new_block();
    BasicBlock* otherwise = lanes.new_block();
    MDNode* likely = MDBuilder(builder.getContext()).createBranchWeights(15, 1);
    builder_.CreateCondBr(enough, checks, otherwise, likely);
    builder_.SetInsertPoint(otherwise);

    builder.SetInsertPoint(checks);
    Value* safe = hazards_.check_group(lanes);
    if (safe == nullptr || never_holds(safe, header_->getDataLayout())) return false;
    BasicBlock* body = lanes.new_block();
    builder.CreateCondBr(safe, body, otherwise, likely);
    builder.SetInsertPoint(body);
    emit_body(lanes, outcomes_);
    for (PHINode& phi : header_->phis()) {
      if (!lanes.needs_array(&phi))
        builder.CreateStore(lanes.in_lane(&phi, count), outcomes_[&phi]);
    }
    Value* done = builder.CreateAdd(first_, count);
    builder.CreateStore(done, done_);
    builder.CreateCondBr(builder.CreateICmpNE(done, total_), top_, end_, likely);
    return lanes.array_bytes() <= kMaxArrayBytes;
  }

  void resume_phis(BasicBlock& block) {
    for (PHINode& phi : make_early_inc_range(block.phis())) {
      phi.replaceAllUsesWith(builder_.CreateLoad(phi.getType(), outcomes_[&phi]));
      phi.eraseFromParent();
    }
  }

  void connect() {
    BasicBlock* single = builder_.GetInsertBlock();
    builder_.SetInsertPoint(latch_->getTerminator());
    take_phis(*header_, latch_);
    take_phis(*exit_, latch_);
    builder_.CreateStore(builder_.CreateAdd(first_, builder_.getInt64(1)), done_);
    latch_->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    latch_->getTerminator()->replaceSuccessorWith(header_, top_);
    latch_->getTerminator()->replaceSuccessorWith(exit_, end_);
    preheader_->getTerminator()->replaceSuccessorWith(header_, entry_);
    builder_.SetInsertPoint(single);
    resume_phis(*header_);
    builder_.CreateBr(header_);
    builder_.SetInsertPoint(end_);
    resume_phis(*exit_);
    builder_.CreateBr(exit_);
  }

  const Nest& nest_;
  Hazards& hazards_;
  BasicBlock* header_;
  BasicBlock* latch_;
  BasicBlock* preheader_;
  BasicBlock* exit_;
  Lanes lanes_;
  IRBuilder<>& builder_;
  Outcomes outcomes_;
  BasicBlock* entry_ = nullptr;
  BasicBlock* top_ = nullptr;
  BasicBlock* end_ = nullptr;
  AllocaInst* done_ = nullptr;
  Value* total_ = nullptr;
  Value* first_ = nullptr;
};

}  // namespace

bool group_iterations(Loop& loop, Grouping grouping, FunctionAnalysisManager& analyses) {
  Function& function = *loop.getHeader()->getParent();
  Nest nest = nest_of(loop, grouping.manner, analyses);
  if (function.hasFnAttribute(Attribute::StrictFP) || !is_plain_nest(nest) || !is_counted(nest))
    return false;
  drop_hints(loop);
  expose_extensions(loop, nest.evolution);
  privatize_reductions(loop, nest.evolution);
  if (!divide(nest, analyses.getResult<TargetLibraryAnalysis>(function))) return false;
  const auto hazards = Hazards::find(nest, analyses.getResult<AAManager>(function));
  if (!hazards) return false;
  if (Rewrite(nest, *hazards).run(grouping.lanes)) return true;
  for (BasicBlock& block : function) {
    if (block.getTerminator() == nullptr) IRBuilder<>(&block).CreateUnreachable();
  }
  EliminateUnreachableBlocks(function);
  return false;
}

}  // namespace hone::loops
