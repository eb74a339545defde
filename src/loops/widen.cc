#include "loops/widen.h"

#include <llvm/Analysis/VectorUtils.h>

namespace hone::loops {

using namespace llvm;

namespace {

// Up to this many elements apart, lanes are picked from one wide load.
constexpr int64_t kMaxInterleaving = 8;

bool is_element(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isPointerTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

bool stays_scalar(const IntrinsicInst& call, unsigned argument) {
  return isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), argument, nullptr);
}

class WideAccess {
 public:
  WideAccess(Lanes& lanes, Instruction& access)
      : lanes_(lanes),
        builder_(lanes.builder()),
        access_(access),
        address_(lanes.address(access)),
        element_(getLoadStoreType(&access)),
        type_(FixedVectorType::get(element_, lanes.width())),
        alignment_(getLoadStoreAlignment(&access)) {
    const auto* stride = dyn_cast_or_null<SCEVConstant>(address_.lane_stride);
    const auto size = static_cast<int64_t>(access.getDataLayout().getTypeAllocSize(element_));
    if (stride != nullptr && stride->getAPInt().getSExtValue() % size == 0) {
      spacing_ = stride->getAPInt().getSExtValue() / size;
    }
  }

  Value* load(Value* mask) {
    if (mask == nullptr) return load_all();
    const bool native = spacing_ == 1 && element_->getPrimitiveSizeInBits() >= 32;
    if (native || address_.lane_stride == nullptr) return load_some(mask);
    // Machines have no masked loads of narrow elements, nor quick gathers.
    Value* result = lanes_.variable(type_);
    Value* all = builder_.CreateAndReduce(mask);
    lanes_.only_if(all, [&] { builder_.CreateStore(load_all(), result); });
    lanes_.only_if(builder_.CreateNot(all), [&] { builder_.CreateStore(load_some(mask), result); });
    return builder_.CreateLoad(type_, result);
  }

  void store(Value* value, Value* mask) {
    if (spacing_ == 1 && mask != nullptr) {
      tagged(builder_.CreateMaskedStore(value, lanes_.first_address(address_), alignment_, mask));
    } else if (spacing_ == 1) {
      tagged(builder_.CreateAlignedStore(value, lanes_.first_address(address_), alignment_));
    } else if (mask != nullptr || address_.lane_stride == nullptr) {
      tagged(builder_.CreateMaskedScatter(value, pointers(), alignment_, mask));
    } else {
      Value* first = lanes_.first_address(address_);
      for (unsigned lane = 0; lane < lanes_.width(); ++lane) {
        tagged(builder_.CreateAlignedStore(builder_.CreateExtractElement(value, lane),
                                           lane_address(first, lane), alignment_));
      }
    }
  }

 private:
  Value* tagged(Instruction* made) const {
    made->setAAMetadata(access_.getAAMetadata());
    return made;
  }

  Value* pointers() const { return lanes_.vector(getLoadStorePointerOperand(&access_)); }

  Value* lane_address(Value* first, unsigned lane) const {
    return builder_.CreatePtrAdd(
        first, builder_.CreateMul(lanes_.fixed(address_.lane_stride), builder_.getInt64(lane)));
  }

  Value* load_some(Value* mask) const {
    if (spacing_ == 1) {
      return tagged(
          builder_.CreateMaskedLoad(type_, lanes_.first_address(address_), alignment_, mask));
    }
    return tagged(builder_.CreateMaskedGather(type_, pointers(), alignment_, mask));
  }

  Value* load_all() const {
    if (address_.lane_stride == nullptr) return load_some(nullptr);
    const int last = static_cast<int>(lanes_.width()) - 1;
    Value* first = lanes_.first_address(address_);
    if (spacing_ != 0 && std::abs(spacing_) <= kMaxInterleaving) {
      const int apart = static_cast<int>(std::abs(spacing_));
      LoadInst* span =
          builder_.CreateAlignedLoad(FixedVectorType::get(element_, (last * apart) + 1),
                                     lane_address(first, spacing_ > 0 ? 0 : last), alignment_);
      // What lies between the lanes may be of any type.
      if (apart == 1) tagged(span);
      Value* picked = builder_.CreateShuffleVector(span, createStrideMask(0, apart, last + 1));
      return spacing_ > 0 ? picked : builder_.CreateVectorReverse(picked);
    }
    Value* all = PoisonValue::get(type_);
    for (int lane = 0; lane <= last; ++lane) {
      Value* one =
          tagged(builder_.CreateAlignedLoad(element_, lane_address(first, lane), alignment_));
      all = builder_.CreateInsertElement(all, one, lane);
    }
    return all;
  }

  Lanes& lanes_;
  IRBuilder<>& builder_;
  Instruction& access_;
  const Address& address_;
  Type* element_;
  Type* type_;
  Align alignment_;
  int64_t spacing_ = 0;  // In elements, if it is a constant number of them.
};

void store_bundle(Lanes& lanes, ArrayRef<StoreInst*> fields) {
  IRBuilder<>& builder = lanes.builder();
  const Address& address = lanes.address(*fields[0]);
  const DataLayout& layout = fields[0]->getDataLayout();
  const uint64_t size = layout.getTypeStoreSize(getLoadStoreType(fields[0]));
  const uint64_t count = cast<SCEVConstant>(address.lane_stride)->getAPInt().getZExtValue() / size;
  SmallVector<Value*> values;
  for (StoreInst* field : fields) values.push_back(lanes.vector(field->getValueOperand()));
  Value* mixed =
      builder.CreateShuffleVector(concatenateVectors(builder, ArrayRef(values).take_front(count)),
                                  createInterleaveMask(lanes.width(), count));
  Value* first = lanes.first_address(address);
  builder.CreateAlignedStore(mixed, first, fields[0]->getAlign());
  // Of what reaches into the next lane, only the last lane's is left.
  const unsigned last = lanes.width() - 1;
  for (size_t field = count; field < fields.size(); ++field) {
    builder.CreateAlignedStore(
        builder.CreateExtractElement(values[field], last),
        builder.CreatePtrAdd(first, builder.getInt64(((last * count) + field) * size)),
        fields[field]->getAlign());
  }
}

Value* widen_call(Lanes& lanes, IntrinsicInst& call) {
  SmallVector<Value*> arguments;
  for (const auto [index, argument] : enumerate(call.args())) {
    arguments.push_back(stays_scalar(call, index) ? lanes.shared(argument)
                                                  : lanes.vector(argument));
  }
  CallInst* wide = lanes.builder().CreateIntrinsic(
      FixedVectorType::get(call.getType(), lanes.width()), call.getIntrinsicID(), arguments);
  wide->copyIRFlags(&call);
  return wide;
}

Value* widen_operation(Lanes& lanes, Instruction& instruction, Value* mask) {
  Instruction* wide = instruction.clone();
  wide->mutateType(FixedVectorType::get(instruction.getType(), lanes.width()));
  wide->dropUnknownNonDebugMetadata();
  for (Use& operand : wide->operands()) {
    const bool scalar =
        !lanes.nest().varies(operand.get()) &&
        (isa<GetElementPtrInst>(wide) || (isa<SelectInst>(wide) && operand.getOperandNo() == 0));
    operand.set(scalar ? lanes.shared(operand) : lanes.vector(operand));
  }
  if (mask != nullptr && wide->isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction)) {
    wide->setOperand(1, lanes.builder().CreateSelect(mask, wide->getOperand(1),
                                                     ConstantInt::get(wide->getType(), 1)));
  }
  return lanes.builder().Insert(wide);
}

}  // namespace

bool can_widen(const Nest& nest, const Instruction& instruction) {
  if (!nest.varies(&instruction) || isa<BranchInst>(instruction)) return true;
  if (isa<LoadInst, StoreInst>(instruction)) {
    Type* type = getLoadStoreType(&instruction);
    const DataLayout& layout = instruction.getDataLayout();
    return is_element(type) &&
           layout.getTypeSizeInBits(type) == layout.getTypeAllocSizeInBits(type);
  }
  if (!is_element(instruction.getType()) ||
      !all_of(instruction.operands(), [](const Use& use) { return is_element(use->getType()); })) {
    return false;
  }
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    return isTriviallyVectorizable(call->getIntrinsicID()) &&
           none_of(call->args(), [&](const Use& argument) {
             return stays_scalar(*call, argument.getOperandNo()) && nest.varies(argument.get());
           });
  }
  return isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, SelectInst, GetElementPtrInst,
             FreezeInst, PHINode>(instruction);
}

void widen(Lanes& lanes, Instruction& instruction, Value* mask) {
  if (!lanes.nest().varies(&instruction)) {
    lanes.compute_once(instruction);
    return;
  }
  if (instruction.getDebugLoc()) lanes.builder().SetCurrentDebugLocation(instruction.getDebugLoc());
  if (const auto fields = lanes.bundle(instruction); !fields.empty()) {
    if (none_of(fields, [&](const StoreInst* field) { return instruction.comesBefore(field); }))
      store_bundle(lanes, fields);
  } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    WideAccess(lanes, instruction).store(lanes.vector(store->getValueOperand()), mask);
  } else if (isa<LoadInst>(instruction)) {
    lanes.define(&instruction, WideAccess(lanes, instruction).load(mask));
  } else if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    lanes.define(&instruction, widen_call(lanes, *call));
  } else {
    lanes.define(&instruction, widen_operation(lanes, instruction, mask));
  }
}

}  // namespace hone::loops
