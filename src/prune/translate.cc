#include "prune/translate.h"

#include <llvm/Analysis/ConstantFolding.h>

#include <numeric>

#include "term/term.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr uint64_t kMaxTableEntries = 4096;
constexpr unsigned kNoWrap = kNoUnsignedWrap | kNoSignedWrap;

// Bytes from a base: a constant, and multiples of indices.
struct Offsets {
  explicit Offsets(unsigned width) : constant(width, 0) {}

  bool add(const GEPOperator& step, const DataLayout& layout) {
    return step.collectOffset(layout, constant.getBitWidth(), scales, constant);
  }

  APInt constant;
  SmallMapVector<Value*, APInt, 4> scales;
};

unsigned flags_of(const Instruction& instruction) {
  unsigned flags = 0;
  if (isa<OverflowingBinaryOperator, TruncInst>(instruction)) {
    if (instruction.hasNoUnsignedWrap()) flags |= kNoUnsignedWrap;
    if (instruction.hasNoSignedWrap()) flags |= kNoSignedWrap;
  }
  if (isa<PossiblyExactOperator>(instruction) && instruction.isExact()) flags |= kExact;
  if (isa<ZExtInst>(instruction) && instruction.hasNonNeg()) flags |= kSameSign;
  return flags;
}

bool is_understood(const IntrinsicInst& call) {
  return isa<MinMaxIntrinsic, WithOverflowInst>(call) ||
         is_contained({Intrinsic::abs, Intrinsic::usub_sat, Intrinsic::uadd_sat},
                      call.getIntrinsicID());
}

Values known_to_llvm(const Value& value, unsigned width, const DataLayout& layout) {
  if (!value.getType()->isIntegerTy() || isa<UndefValue>(value)) return Values::all(width);
  const Values values = Values::of(computeConstantRange(&value, /*ForSigned=*/false));
  // Theirs would come from the range alone.
  return isa<LoadInst, Argument>(value) ? values : values.with(computeKnownBits(&value, layout));
}

}  // namespace

unsigned Translator::width_of(const Type* type) const {
  unsigned width = type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
  if (type->isPointerTy()) {
    const unsigned space = type->getPointerAddressSpace();
    if (!layout_.isNonIntegralAddressSpace(space) &&
        layout_.getIndexSizeInBits(space) == layout_.getPointerSizeInBits(space)) {
      width = layout_.getPointerSizeInBits(space);
    }
  }
  return width <= term::kMaxWidth ? width : 0;
}

// None for an instruction that is taken as given.
SmallVector<Value*, 3> Translator::inputs_of(Instruction& instruction) const {
  SmallVector<Value*, 3> inputs;
  if (auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
    auto* call = dyn_cast<WithOverflowInst>(extract->getAggregateOperand());
    if (call == nullptr || inputs_of(*call).empty()) return {};
    if (extract->getIndices()[0] == 0) return {call};
    return {call, call->getLHS(), call->getRHS()};
  }
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (is_understood(*call)) append_range(inputs, call->args());
  } else if (auto* step = dyn_cast<GEPOperator>(&instruction)) {
    const unsigned width = width_of(step->getType());
    Offsets offsets(width);
    if (!offsets.add(*step, layout_)) return {};
    inputs = {step->getPointerOperand()};
    append_range(inputs, make_first_range(offsets.scales));
    if (any_of(inputs, [&](Value* input) { return width_of(input->getType()) != width; }))
      return {};
  } else if (isa<FreezeInst>(instruction)) {
    if (isGuaranteedNotToBeUndefOrPoison(instruction.getOperand(0)))
      inputs = {instruction.getOperand(0)};
  } else if (isa<PtrToIntInst, IntToPtrInst>(instruction)) {
    if (width_of(instruction.getType()) == width_of(instruction.getOperand(0)->getType()))
      inputs = {instruction.getOperand(0)};
  } else if (isa<BinaryOperator, ICmpInst, SelectInst, PHINode, ZExtInst, SExtInst, TruncInst>(
                 instruction)) {
    append_range(inputs, instruction.operands());
  }
  if (any_of(inputs, [&](Value* input) { return width_of(input->getType()) == 0; })) return {};
  return inputs;
}

void Translator::want(Value& value) {
  for (SmallVector<Value*> waiting = {&value}; !waiting.empty();) {
    Value* next = waiting.pop_back_val();
    if (isa<ConstantInt, ConstantPointerNull>(next)) continue;
    const bool is_new = wanted_[next].uses++ == 0;
    if (auto* instruction = dyn_cast<Instruction>(next)) {
      if (is_new) append_range(waiting, inputs_of(*instruction));
    } else if (is_new) {
      const Id node = names_.given(known_to_llvm(*next, width_of(next->getType()), layout_));
      wanted_[next].node = node;
      form_.nodes[node].origin = next;
      names_.count_uses(node, 1);
    } else {
      names_.count_uses(wanted_[next].node, 1);
    }
  }
}

Id Translator::name(Value& value) {
  if (const auto* number = dyn_cast<ConstantInt>(&value))
    return names_.constant(number->getBitWidth(), number->getZExtValue());
  if (isa<ConstantPointerNull>(value)) return names_.constant(width_of(value.getType()), 0);
  return names_.current(wanted_.at(&value).node);
}

void Translator::translate(Instruction& instruction) {
  const auto entry = wanted_.find(&instruction);
  if (entry == wanted_.end()) return;
  const Id first_new = form_.nodes.size();
  const Id node =
      inputs_of(instruction).empty() ? names_.given(known_of(instruction)) : compute(instruction);
  // Some instructions only give a value another name, in place of one of its uses.
  const bool is_new = node >= first_new && form_[node].kind != Kind::Constant;
  if (is_new) form_.nodes[node].origin = &instruction;
  names_.count_uses(node, entry->second.uses - (is_new ? 0 : 1));
  entry->second.node = node;
}

Id Translator::compute(Instruction& instruction) {
  if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) return arithmetic(*operation);
  if (auto* operation = dyn_cast<CastInst>(&instruction)) return conversion(*operation);
  if (auto* step = dyn_cast<GetElementPtrInst>(&instruction)) return address(*step);
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) return intrinsic(*call);
  if (isa<PHINode>(instruction))
    return names_.add({Kind::Phi, static_cast<uint8_t>(width_of(instruction.getType()))});
  SmallVector<Id, 3> operands;
  for (Value* input : inputs_of(instruction)) operands.push_back(name(*input));
  if (operands.size() == 1) return operands[0];
  if (isa<SelectInst>(instruction)) return names_.select(operands[0], operands[1], operands[2]);
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    const Id node = names_.compare(comparison->getPredicate(), operands[0], operands[1]);
    if (comparison->hasSameSign()) form_.nodes[node].flags = kSameSign;
    return node;
  }
  const auto& call = *llvm::cast<WithOverflowInst>(instruction.getOperand(0));
  return names_.add({Kind::Overflows,
                     1,
                     static_cast<uint8_t>(call.getBinaryOp()),
                     no_wrap(call.isSigned()),
                     {operands[1], operands[2], operands[0]}});
}

Id Translator::arithmetic(BinaryOperator& instruction) {
  const Id left = name(*instruction.getOperand(0));
  const Id right = name(*instruction.getOperand(1));
  if (form_[left].width > 1) {
    const auto* either = dyn_cast<PossiblyDisjointInst>(&instruction);
    if (either && either->isDisjoint())
      return names_.binary({Instruction::Add, kNoWrap}, left, right);
    if (instruction.getOpcode() == Instruction::Xor && form_[right].kind == Kind::Constant &&
        form_[right].value == term::ones(form_[right].width)) {
      return names_.binary({Instruction::Sub, kNoWrap},
                           names_.constant(form_[left].width, ~uint64_t{0}), left);
    }
  }
  return names_.binary({instruction.getOpcode(), flags_of(instruction)}, left, right);
}

Id Translator::conversion(CastInst& instruction) {
  const Id operand = name(*instruction.getOperand(0));
  if (isa<PtrToIntInst, IntToPtrInst>(instruction)) return operand;
  return names_.add({Kind::Cast,
                     static_cast<uint8_t>(width_of(instruction.getType())),
                     static_cast<uint8_t>(instruction.getOpcode()),
                     static_cast<uint8_t>(flags_of(instruction)),
                     {operand}});
}

// The flags speak of each index in turn, so they carry over only where there is one.
Id Translator::address(GetElementPtrInst& instruction) {
  const unsigned width = width_of(instruction.getType());
  Offsets offsets(width);
  offsets.add(*llvm::cast<GEPOperator>(&instruction), layout_);
  const bool is_simple = count_if(instruction.indices(), [](Value* index) {
                           return !PatternMatch::match(index, PatternMatch::m_Zero());
                         }) == 1;
  const unsigned flags = is_simple && instruction.hasNoUnsignedWrap() ? kNoUnsignedWrap : 0;
  const bool is_in_bounds = is_simple && instruction.hasNoUnsignedSignedWrap();
  Id sum = name(*instruction.getPointerOperand());
  for (const auto& [index, scale] : offsets.scales) {
    Id bytes = name(*index);
    if (!scale.isOne()) {
      bytes =
          names_.binary({Instruction::Mul, flags | (is_in_bounds ? unsigned{kNoSignedWrap} : 0U)},
                        bytes, names_.constant(width, scale.getZExtValue()));
    }
    sum = names_.binary({Instruction::Add, flags}, sum, bytes);
  }
  if (offsets.constant.isZero()) return sum;
  const unsigned opcode = offsets.constant.isNegative() ? Instruction::Sub : Instruction::Add;
  return names_.binary({opcode, is_in_bounds ? unsigned{kNoUnsignedWrap} : 0U}, sum,
                       names_.constant(width, offsets.constant.abs().getZExtValue()));
}

Id Translator::intrinsic(IntrinsicInst& call) {
  const Id left = name(*call.getArgOperand(0));
  const Id right = name(*call.getArgOperand(1));
  const unsigned width = form_[left].width;
  if (const auto* checked = dyn_cast<WithOverflowInst>(&call))
    return names_.binary({checked->getBinaryOp()}, left, right);
  names_.count_uses(left, 1);
  names_.count_uses(right, 1);
  const auto pick = [&](Predicate predicate, Id other, Id if_true, Id if_false) {
    return names_.select(names_.compare(predicate, left, other), if_true, if_false);
  };
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&call))
    return pick(extreme->getPredicate(), right, left, right);
  const Id zero = names_.constant(width, 0);
  if (call.getIntrinsicID() == Intrinsic::abs) {
    const unsigned flags = form_[right].value != 0 ? kNoSignedWrap : 0;
    return pick(CmpInst::ICMP_SLT, zero,
                names_.binary({Instruction::Sub, flags}, names_.constant(width, 0), left), left);
  }
  if (call.getIntrinsicID() == Intrinsic::usub_sat) {
    return pick(CmpInst::ICMP_ULT, right, zero,
                names_.binary({Instruction::Sub, kNoUnsignedWrap}, left, right));
  }
  const Id all = names_.constant(width, term::ones(width));
  const Id room = names_.binary({Instruction::Sub, kNoWrap}, all, right);
  return pick(CmpInst::ICMP_UGT, room, all,
              names_.binary({Instruction::Add, kNoUnsignedWrap}, left, right));
}

Values Translator::known_of(Instruction& instruction) {
  const Values values = known_to_llvm(instruction, width_of(instruction.getType()), layout_);
  auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load || !load->isSimple() || !load->getType()->isIntegerTy()) return values;
  return values.meet(entries_of_table(*load));
}

// A load from a constant gives one of the entries that its strides can reach.
Values Translator::entries_of_table(LoadInst& load) {
  const unsigned width = width_of(load.getType());
  Value* base = load.getPointerOperand();
  Offsets offsets(layout_.getIndexTypeSizeInBits(base->getType()));
  auto* table = dyn_cast<GlobalVariable>(getUnderlyingObject(base));
  if (!table || !table->isConstant() || !table->hasDefinitiveInitializer())
    return Values::all(width);
  for (const GEPOperator* step = nullptr; base != table; base = step->getOperand(0)) {
    step = dyn_cast<GEPOperator>(base);
    if (!step || !step->isInBounds() || !offsets.add(*step, layout_)) return Values::all(width);
  }
  uint64_t stride = 0;
  for (const auto& [index, scale] : offsets.scales)
    stride = std::gcd(stride, scale.getLimitedValue());
  const uint64_t size = layout_.getTypeAllocSize(table->getValueType());
  if (stride == 0 || size / stride > kMaxTableEntries || offsets.constant.isNegative())
    return Values::all(width);
  const uint64_t first = offsets.constant.urem(stride);
  const auto [known, is_new] =
      tables_.try_emplace({table, load.getType(), stride, first}, Values::all(width));
  if (!is_new) return known->second;
  Spans entries;
  for (uint64_t at = first; at + layout_.getTypeStoreSize(load.getType()) <= size; at += stride) {
    const auto* entry = dyn_cast_or_null<ConstantInt>(
        ConstantFoldLoadFromConst(table->getInitializer(), load.getType(), APInt(64, at), layout_));
    if (!entry) return known->second;
    entries.push_back({entry->getZExtValue(), entry->getZExtValue()});
  }
  return known->second = Values::of(width, std::move(entries));
}

}  // namespace hone::prune
