#include "loops/lanes.h"

namespace hone::loops {

using namespace llvm;

namespace {

Intrinsic::ID intrinsic_for(const SCEV* choice) {
  if (isa<SCEVSMaxExpr>(choice)) return Intrinsic::smax;
  if (isa<SCEVSMinExpr>(choice)) return Intrinsic::smin;
  return isa<SCEVUMaxExpr>(choice) ? Intrinsic::umax : Intrinsic::umin;
}

// Whether a vector of the type lies in memory as an array does.
bool is_dense(Type* type, const DataLayout& layout) {
  return layout.getTypeSizeInBits(type) == layout.getTypeAllocSizeInBits(type);
}

}  // namespace

Lanes::Lanes(const Nest& nest, unsigned width)
    : nest_(nest),
      width_(width),
      function_(*nest.loop.getHeader()->getParent()),
      builder_(function_.getContext()),
      expander_(nest.evolution, "fixed") {
  builder_.SetCurrentDebugLocation(nest.loop.getStartLoc());
}

BasicBlock* Lanes::new_block() const {
  return BasicBlock::Create(function_.getContext(), "", &function_, nest_.loop.getHeader());
}

AllocaInst* Lanes::variable(Type* type) const {
  return IRBuilder<>(&function_.getEntryBlock(), function_.getEntryBlock().begin())
      .CreateAlloca(type);
}

// The count is at least one.
void Lanes::count_up(Value* count, function_ref<void(Value*)> body) {
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* head = new_block();
  builder_.CreateBr(head);
  builder_.SetInsertPoint(head);
  PHINode* index = builder_.CreatePHI(builder_.getInt64Ty(), 2);
  index->addIncoming(builder_.getInt64(0), before);
  body(index);
  Value* next = builder_.CreateAdd(index, builder_.getInt64(1), "", true, true);
  index->addIncoming(next, builder_.GetInsertBlock());
  BasicBlock* after = new_block();
  builder_.CreateCondBr(builder_.CreateICmpNE(next, count), head, after);
  builder_.SetInsertPoint(after);
}

void Lanes::only_if(Value* condition, function_ref<void()> body) {
  BasicBlock* then = new_block();
  BasicBlock* before = builder_.GetInsertBlock();
  builder_.SetInsertPoint(then);
  body();
  BasicBlock* after = new_block();
  builder_.CreateBr(after);
  builder_.SetInsertPoint(before);
  builder_.CreateCondBr(condition, then, after);
  builder_.SetInsertPoint(after);
}

void Lanes::begin(Value* first, Value* count) {
  first_ = first;
  count_ = count;
}

void Lanes::compute_once(const Instruction& instruction) {
  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands()) operand.set(shared(operand));
  copy->insertInto(builder_.GetInsertBlock(), builder_.GetInsertPoint());
  define(&instruction, copy);
}

Value* Lanes::fixed(const SCEV* expression) {
  return expander_.expandCodeFor(expression, nullptr,
                                 nest_.loop.getLoopPreheader()->getTerminator());
}

Value* Lanes::shared(Value* original) const { return values_.lookup_or(original, original); }

Value* Lanes::vector(Value* original) {
  if (!nest_.varies(original)) return builder_.CreateVectorSplat(width_, shared(original));
  if (Value* known = values_.lookup(original)) return known;
  // Only the header's phis are left: those that count, and those that lead.
  Type* type = FixedVectorType::get(original->getType(), width_);
  if (!needs_array(original)) {
    const auto* counter = cast<SCEVAddRecExpr>(nest_.evolution.getSCEV(original));
    Value* step = builder_.CreateVectorSplat(
        width_, evaluate(counter->getStepRecurrence(nest_.evolution), nullptr));
    Value* steps = builder_.CreateMul(step, builder_.CreateStepVector(step->getType()));
    return sum(builder_.CreateVectorSplat(width_, evaluate(counter, builder_.getInt64(0))), steps);
  }
  Value* all = PoisonValue::get(type);
  for (unsigned lane = 0; lane < width_; ++lane) {
    all = builder_.CreateInsertElement(all, in_lane(original, builder_.getInt64(lane)), lane);
  }
  return all;
}

Value* Lanes::in_lane(Value* original, Value* lane) {
  if (!nest_.varies(original)) return shared(original);
  if (!needs_array(original)) return evaluate(nest_.evolution.getSCEV(original), lane);
  return builder_.CreateLoad(original->getType(), element(original, lane));
}

Value* Lanes::first_address(const Address& address) {
  Value* lane = builder_.getInt64(0);
  Value* bytes = fixed(address.bytes.offset);
  for (const Term& term : address.bytes.terms) {
    Value* index = term.loop != nullptr ? iteration(term.loop, lane)
                                        : builder_.CreateIntCast(evaluate(term.value, lane),
                                                                 bytes->getType(), term.is_signed);
    bytes = builder_.CreateAdd(bytes, builder_.CreateMul(fixed(term.scale), index));
  }
  return sum(evaluate(address.base, lane), bytes);
}

bool Lanes::needs_array(Value* original) const {
  if (is_contained(nest_.leading_phis, original) || is_contained(nest_.carried_phis, original)) {
    return true;
  }
  return nest_.varies(original) &&
         (!nest_.evolution.isSCEVable(original->getType()) ||
          !can_evaluate(nest_, nest_.evolution.getSCEV(original), cast<Instruction>(original)));
}

void Lanes::keep(const Value* original, Value* lane, Value* value) {
  builder_.CreateStore(value, element(original, lane));
}

void Lanes::keep_vector(Value* original) {
  Value* all = values_.lookup(original);
  if (all == nullptr || arrays_.contains(original) || !needs_array(original)) return;
  if (is_dense(original->getType(), function_.getDataLayout())) {
    builder_.CreateAlignedStore(all, array(original), array(original)->getAlign());
    return;
  }
  for (unsigned lane = 0; lane < width_; ++lane) {
    keep(original, builder_.getInt64(lane), builder_.CreateExtractElement(all, lane));
  }
}

void Lanes::share_array(const Value* original, const Value* owner) {
  AllocaInst* storage = array(owner);
  arrays_[original] = storage;
}

AllocaInst* Lanes::array(const Value* original) {
  AllocaInst*& storage = arrays_[original];
  if (storage == nullptr) {
    storage = variable(ArrayType::get(original->getType(), width_));
    storage->setAlignment(std::max(storage->getAlign(), Align(16)));
    array_bytes_ += function_.getDataLayout().getTypeAllocSize(storage->getAllocatedType());
  }
  return storage;
}

Value* Lanes::element(const Value* original, Value* lane) {
  return builder_.CreateInBoundsGEP(original->getType(), array(original), lane);
}

Value* Lanes::iteration(const Loop* loop, Value* lane) {
  return loop == &nest_.loop ? builder_.CreateAdd(first_, lane) : counters_.lookup(loop);
}

Value* Lanes::sum(Value* left, Value* right) {
  if (right->getType()->isPtrOrPtrVectorTy()) std::swap(left, right);
  return left->getType()->isPtrOrPtrVectorTy() ? builder_.CreatePtrAdd(left, right)
                                               : builder_.CreateAdd(left, right);
}

Value* Lanes::evaluate(const SCEV* expression, Value* lane) {
  if (is_fixed(nest_, expression)) return fixed(expression);
  if (const auto* unknown = dyn_cast<SCEVUnknown>(expression)) return shared(unknown->getValue());
  Value* result = evaluate(expression->operands()[0], lane);
  if (isa<SCEVIntegralCastExpr>(expression)) {
    return builder_.CreateIntCast(result, expression->getType(),
                                  isa<SCEVSignExtendExpr>(expression));
  }
  for (const SCEV* part : expression->operands().drop_front()) {
    Value* next = evaluate(part, lane);
    if (const auto* counter = dyn_cast<SCEVAddRecExpr>(expression)) {
      Value* steps =
          builder_.CreateZExtOrTrunc(iteration(counter->getLoop(), lane), next->getType());
      result = sum(result, builder_.CreateMul(next, steps));
    } else if (isa<SCEVAddExpr>(expression)) {
      result = sum(result, next);
    } else if (isa<SCEVMulExpr>(expression)) {
      result = builder_.CreateMul(result, next);
    } else if (isa<SCEVUDivExpr>(expression)) {
      result = builder_.CreateUDiv(
          result, builder_.CreateBinaryIntrinsic(Intrinsic::umax, builder_.CreateFreeze(next),
                                                 ConstantInt::get(next->getType(), 1)));
    } else {
      result = builder_.CreateBinaryIntrinsic(intrinsic_for(expression), result, next);
    }
  }
  return result;
}

}  // namespace hone::loops
