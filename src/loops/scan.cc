// A loop that only looks for something, as a comparison of strings does, can test many iterations
// at once and go straight to the first that leaves. That reads ahead, as the C library's own scans
// do, but never into a page that the loop has not touched.
#include "loops/widen.h"

namespace hone::loops {

using namespace llvm;

namespace {

constexpr uint64_t kPageBytes = 4096;

bool checks_accesses(const Function& function) {
  return any_of(std::array{Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                           Attribute::SanitizeMemory, Attribute::SanitizeThread,
                           Attribute::SanitizeMemTag, Attribute::SanitizeType},
                [&](auto kind) { return function.hasFnAttribute(kind); });
}

class Scan {
 public:
  Scan(Nest& nest, unsigned width)
      : nest_(nest), loop_(nest.loop), lanes_(nest, width), builder_(lanes_.builder()) {}

  bool is_possible() {
    for (BasicBlock* block : nest_.blocks) {
      const auto stays = [&](const BasicBlock* next) { return loop_.contains(next); };
      if (!nest_.dominators.dominates(block, loop_.getLoopLatch()) ||
          !all_equal(make_filter_range(successors(block), stays)) ||
          !all_of(drop_end(*block), [&](Instruction& instruction) { return suits(instruction); })) {
        return false;
      }
    }
    return !loads_.empty() &&
           isa<SCEVCouldNotCompute>(nest_.evolution.getBackedgeTakenCount(&loop_));
  }

  void emit() {
    BasicBlock* header = loop_.getHeader();
    BasicBlock* latch = loop_.getLoopLatch();
    BasicBlock* entry = lanes_.new_block();
    builder_.SetInsertPoint(entry);
    PHINode* done = PHINode::Create(builder_.getInt64Ty(), 2);
    Value* next = builder_.CreateAdd(done, builder_.getInt64(1));
    AllocaInst* position = lanes_.variable(next->getType());
    builder_.CreateStore(next, position);
    lanes_.begin(next, builder_.getInt64(lanes_.width()));
    lanes_.only_if(stays_in_pages(), [&] {
      builder_.CreateStore(builder_.CreateAdd(next, count_passes()), position);
    });
    next = builder_.CreateLoad(next->getType(), position);
    lanes_.begin(next, builder_.getInt64(1));
    SmallVector<Value*> values;
    for (PHINode& phi : header->phis())
      values.push_back(lanes_.in_lane(&phi, builder_.getInt64(0)));

    builder_.CreateBr(header);
    latch->getTerminator()->replaceSuccessorWith(header, entry);
    latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    for (const auto [phi, value] : zip(header->phis(), values))
      phi.setIncomingValueForBlock(latch, value);
    header->replacePhiUsesWith(latch, builder_.GetInsertBlock());
    done->insertBefore(header->begin());
    for (BasicBlock* from : predecessors(header)) {
      done->addIncoming(from == builder_.GetInsertBlock() ? next : builder_.getInt64(0), from);
    }
  }

 private:
  bool suits(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      return phi->getParent() == loop_.getHeader() && is_counter(nest_, *phi);
    }
    if (!can_widen(nest_, instruction)) return false;
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr)
      return isSafeToSpeculativelyExecute(&instruction) && !instruction.mayReadOrWriteMemory();
    // One that does not move has been made by the iteration before.
    if (!load->isSimple() || !nest_.varies(load))
      return load->isSimple() && loop_.hasLoopInvariantOperands(load);
    const Address address = address_of(nest_, *load, /*unclamped=*/false);
    const auto* stride = dyn_cast_or_null<SCEVConstant>(address.lane_stride);
    loads_[load] = address;
    return stride != nullptr && stride->getAPInt() == size_of(*load) &&
           address.bytes.limits.empty() && address.bytes.terms.size() == 1 &&
           is_fixed(nest_, address.base);
  }

  static uint64_t size_of(const LoadInst& load) {
    return load.getDataLayout().getTypeStoreSize(load.getType());
  }

  // From the last byte that each load has read.
  Value* stays_in_pages() {
    Value* result = builder_.getTrue();
    for (const auto& [load, address] : loads_) {
      Value* last = builder_.CreateSub(
          builder_.CreatePtrToInt(lanes_.first_address(address), builder_.getInt64Ty()),
          builder_.getInt64(1));
      result = builder_.CreateAnd(
          result, builder_.CreateICmpULT(
                      builder_.CreateAnd(last, kPageBytes - 1),
                      builder_.getInt64(kPageBytes - (lanes_.width() * size_of(*load)))));
    }
    return result;
  }

  Value* leaving(Instruction& branch) {
    Value* tested = lanes_.vector(branch.getOperand(0));
    const bool stays = loop_.contains(branch.getSuccessor(0));
    auto* choice = dyn_cast<SwitchInst>(&branch);
    if (choice == nullptr) return stays ? builder_.CreateNot(tested) : tested;
    // A switch's first successor is its default.
    Value* other_way = Constant::getNullValue(CmpInst::makeCmpResultType(tested->getType()));
    for (const auto& arm : choice->cases()) {
      if (loop_.contains(arm.getCaseSuccessor()) == stays) continue;
      other_way = builder_.CreateOr(
          other_way, builder_.CreateICmpEQ(tested, lanes_.vector(arm.getCaseValue())));
    }
    return stays ? other_way : builder_.CreateNot(other_way);
  }

  // The iterations that go by before one leaves. What the later lanes hold does not matter.
  Value* count_passes() {
    Value* most = lanes_.count();
    Value* leaves =
        Constant::getNullValue(FixedVectorType::get(builder_.getInt1Ty(), lanes_.width()));
    for (BasicBlock* block : nest_.blocks) {
      for (Instruction& instruction : drop_end(*block)) {
        if (auto* load = dyn_cast<LoadInst>(&instruction);
            load != nullptr && loads_.contains(load)) {
          // Volatile, or LLVM would take it that the object reaches this far.
          lanes_.define(load, builder_.CreateFreeze(builder_.CreateAlignedLoad(
                                  FixedVectorType::get(load->getType(), lanes_.width()),
                                  lanes_.first_address(loads_[load]), load->getAlign(),
                                  /*isVolatile=*/true)));
        } else if (!isa<PHINode>(instruction)) {
          widen(lanes_, instruction, nullptr);
        }
      }
      if (!loop_.isLoopExiting(block)) continue;
      if (const SCEV* last = nest_.evolution.getExitCount(&loop_, block);
          !isa<SCEVCouldNotCompute>(last) && is_fixed(nest_, last) &&
          last->getType()->getIntegerBitWidth() <= 64) {
        Value* left = builder_.CreateSub(
            builder_.CreateZExt(builder_.CreateFreeze(lanes_.fixed(last)), most->getType()),
            lanes_.first());
        most = builder_.CreateBinaryIntrinsic(Intrinsic::umin, most, left);
        continue;
      }
      leaves = builder_.CreateOr(leaves, builder_.CreateFreeze(leaving(*block->getTerminator())));
    }
    Value* bits = builder_.CreateBitCast(leaves, builder_.getIntNTy(lanes_.width()));
    Value* passes = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder_.getFalse());
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, most,
                                          builder_.CreateZExt(passes, most->getType()));
  }

  Nest& nest_;
  Loop& loop_;
  Lanes lanes_;
  IRBuilder<>& builder_;
  MapVector<LoadInst*, Address> loads_;
};

}  // namespace

bool scan_ahead(Loop& loop, unsigned lanes, FunctionAnalysisManager& analyses) {
  Nest nest = nest_of(loop, Manner::Vector, analyses);
  const Function& function = *loop.getHeader()->getParent();
  if (!loop.isInnermost() || !is_plain_nest(nest) || checks_accesses(function) ||
      function.hasFnAttribute(Attribute::StrictFP)) {
    return false;
  }
  find_divergence(nest);
  Scan scan(nest, lanes);
  if (!scan.is_possible()) return false;
  scan.emit();
  return true;
}

}  // namespace hone::loops
