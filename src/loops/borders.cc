// A loop may test its counter in each iteration, to treat the few at a border in another way. Runs
// of iterations that are sure to go the usual way get a loop with no such tests. A copy of the body
// takes each of the others.
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "loops/fork.h"
#include "loops/loops.h"

namespace hone::loops {

using namespace llvm;

namespace {

constexpr size_t kMaxTests = 32;

// It usually holds that `start + iteration * step` compares so with the limit.
struct Test {
  ICmpInst* comparison;
  bool usual;
  CmpInst::Predicate predicate;
  const SCEV* start;
  APInt step;
  const SCEV* limit;
};

class Borders {
 public:
  Borders(Loop& loop, ScalarEvolution& evolution)
      : loop_(loop),
        evolution_(evolution),
        header_(loop.getHeader()),
        latch_(loop.getLoopLatch()),
        preheader_(loop.getLoopPreheader()),
        expander_(evolution, "border"),
        builder_(preheader_->getTerminator()) {}

  bool find_tests(const BranchProbabilityInfo& odds) {
    last_ = evolution_.getExitCount(&loop_, latch_);
    if (!isa<BranchInst>(latch_->getTerminator()) || !is_known_ahead(last_)) return false;
    for (BasicBlock* block : loop_.blocks()) {
      const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (block == latch_ || branch == nullptr || !branch->isConditional()) continue;
      for (const unsigned side : {0U, 1U}) {
        if (odds.getEdgeProbability(block, side) > BranchProbability(3, 4))
          expect(branch->getCondition(), side == 0, 4);
      }
    }
    return !tests_.empty();
  }

  void split() {
    BasicBlock* top = BasicBlock::Create(header_->getContext(), "", header_->getParent(), header_);
    builder_.SetInsertPoint(top);
    builder_.SetCurrentDebugLocation(loop_.getStartLoc());
    PHINode* done = builder_.CreatePHI(builder_.getInt64Ty(), 3);
    // How many more follow this iteration in the run.
    Value* more = builder_.CreateSub(builder_.CreateZExt(ahead(last_), done->getType()), done);
    Value* usual = builder_.getTrue();
    for (const Test& test : tests_) {
      const auto [holds, lasts] = look_ahead(test, done);
      usual = builder_.CreateAnd(usual, holds);
      more = builder_.CreateBinaryIntrinsic(Intrinsic::umin, more, lasts);
    }
    Value* after_run = builder_.CreateAdd(builder_.CreateAdd(done, more), builder_.getInt64(1));
    Value* after_one = builder_.CreateAdd(done, builder_.getInt64(1));

    Fork fork(loop_);
    fork.join(top, builder_, usual);
    top->getTerminator()->setMetadata(LLVMContext::MD_prof,
                                      MDBuilder(top->getContext()).createBranchWeights(15, 1));
    BasicBlock* single = fork.copy_of(latch_);
    BasicBlock* end = latch_->splitBasicBlock(latch_->getTerminator());
    for (const auto& [from, count] : {std::pair(end, after_run), std::pair(single, after_one)})
      done->addIncoming(count, from);
    done->addIncoming(builder_.getInt64(0), preheader_);
    resume_from(top, end, fork);
    count_run(top, end, more);
    for (BasicBlock* block : {end, single}) {
      block->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
      block->getTerminator()->setMetadata(LLVMContext::MD_prof, nullptr);
    }
    end->getTerminator()->replaceSuccessorWith(header_, top);
    single->getTerminator()->replaceSuccessorWith(fork.copy_of(header_), top);
    for (const Test& test : tests_) {
      test.comparison->replaceUsesWithIf(builder_.getInt1(test.usual), [&](const Use& use) {
        return loop_.contains(cast<Instruction>(use.getUser()));
      });
    }
  }

 private:
  bool is_known_ahead(const SCEV* value) const {
    return !isa<SCEVCouldNotCompute>(value) && value->getType()->isIntegerTy() &&
           value->getType()->getIntegerBitWidth() <= 64 &&
           evolution_.isLoopInvariant(value, &loop_) &&
           expander_.isSafeToExpandAt(value, preheader_->getTerminator());
  }

  Value* ahead(const SCEV* value) {
    Instruction* end = preheader_->getTerminator();
    return IRBuilder<>(end).CreateFreeze(expander_.expandCodeFor(value, nullptr, end));
  }

  void expect(Value* condition, bool usual, unsigned depth) {
    using namespace PatternMatch;
    Value* left = nullptr;
    Value* right = nullptr;
    if (depth > 0 && (usual ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                            : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))) {
      expect(left, usual, depth - 1);
      expect(right, usual, depth - 1);
    }
    auto* comparison = dyn_cast<ICmpInst>(condition);
    if (comparison == nullptr || !loop_.contains(comparison) || tests_.size() == kMaxTests ||
        !comparison->getOperand(0)->getType()->isIntegerTy()) {
      return;
    }
    auto predicate = usual ? comparison->getPredicate() : comparison->getInversePredicate();
    const SCEV* moving = evolution_.getSCEV(comparison->getOperand(0));
    const SCEV* limit = evolution_.getSCEV(comparison->getOperand(1));
    if (!evolution_.isLoopInvariant(limit, &loop_)) {
      std::swap(moving, limit);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    const auto* counter = dyn_cast<SCEVAddRecExpr>(moving);
    if (counter == nullptr || counter->getLoop() != &loop_ || predicate == CmpInst::ICMP_EQ) return;
    const auto* step = dyn_cast<SCEVConstant>(counter->getStepRecurrence(evolution_));
    if (step == nullptr || !is_known_ahead(counter->getStart()) || !is_known_ahead(limit)) return;
    tests_.push_back({comparison, usual, predicate, counter->getStart(), step->getAPInt(), limit});
  }

  // Whether a test holds in an iteration, and if so in how many of the next it is sure to.
  std::pair<Value*, Value*> look_ahead(const Test& test, Value* iteration) {
    Value* limit = ahead(test.limit);
    Type* type = limit->getType();
    Value* value = builder_.CreateAdd(
        ahead(test.start),
        builder_.CreateMul(builder_.CreateTrunc(iteration, type), builder_.getInt(test.step)));
    auto predicate = test.predicate;
    // The complement of a falling counter rises.
    if (test.step.isNegative()) {
      value = builder_.CreateNot(value);
      limit = builder_.CreateNot(limit);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    Value* highest = limit;
    if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
      const unsigned bits = type->getIntegerBitWidth();
      highest = builder_.getInt(CmpInst::isSigned(predicate) ? APInt::getSignedMaxValue(bits)
                                                             : APInt::getMaxValue(bits));
    } else if (!ICmpInst::isLE(predicate)) {
      highest = builder_.CreateSub(limit, ConstantInt::get(type, 1));
    }
    Value* steps =
        builder_.CreateUDiv(builder_.CreateSub(highest, value), builder_.getInt(test.step.abs()));
    return {builder_.CreateICmp(predicate, value, limit),
            builder_.CreateZExt(steps, iteration->getType())};
  }

  // Both versions go on from where either has left off.
  void resume_from(BasicBlock* top, BasicBlock* end, const Fork& fork) {
    BasicBlock* single = fork.copy_of(latch_);
    builder_.SetInsertPoint(top, top->begin());
    for (PHINode& phi : header_->phis()) {
      PHINode* copy = fork.copy_of(&phi);
      PHINode* next = builder_.CreatePHI(phi.getType(), 3);
      next->addIncoming(phi.getIncomingValueForBlock(top), preheader_);
      next->addIncoming(phi.getIncomingValueForBlock(end), end);
      next->addIncoming(copy->removeIncomingValue(single), single);
      phi.setIncomingValueForBlock(top, next);
      copy->setIncomingValueForBlock(top, next);
    }
  }

  // The old test of whether to go on is now made only at the end of a run.
  void count_run(BasicBlock* top, BasicBlock* end, Value* more) {
    header_->replacePhiUsesWith(end, latch_);
    builder_.SetInsertPoint(header_, header_->begin());
    PHINode* count = builder_.CreatePHI(more->getType(), 2);
    latch_->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(latch_);
    count->addIncoming(builder_.getInt64(0), top);
    count->addIncoming(builder_.CreateAdd(count, builder_.getInt64(1)), latch_);
    auto* old = cast<BranchInst>(end->getTerminator());
    BranchInst* branch =
        builder_.CreateCondBr(builder_.CreateICmpNE(count, more), header_, end, old);
    if (old->getSuccessor(0) != header_) branch->swapProfMetadata();
    branch->copyMetadata(*old, LLVMContext::MD_loop);
  }

  Loop& loop_;
  ScalarEvolution& evolution_;
  BasicBlock* header_;
  BasicBlock* latch_;
  BasicBlock* preheader_;
  SCEVExpander expander_;
  IRBuilder<> builder_;
  const SCEV* last_ = nullptr;
  SmallVector<Test> tests_;
};

}  // namespace

bool split_off_borders(Loop& loop, FunctionAnalysisManager& analyses) {
  Function& function = *loop.getHeader()->getParent();
  if (!Fork::is_possible(loop)) return false;
  Borders borders(loop, analyses.getResult<ScalarEvolutionAnalysis>(function));
  if (!borders.find_tests(analyses.getResult<BranchProbabilityAnalysis>(function))) return false;
  borders.split();
  return true;
}

}  // namespace hone::loops
