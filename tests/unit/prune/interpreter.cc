#include "interpreter.h"

#include <llvm/Analysis/ConstantFolding.h>

#include "support/hash.h"

namespace hone::test {

using namespace llvm;

namespace {

APInt checked(unsigned opcode, bool is_signed, const APInt& left, const APInt& right,
              bool& overflowed) {
  if (opcode == Instruction::Add)
    return is_signed ? left.sadd_ov(right, overflowed) : left.uadd_ov(right, overflowed);
  if (opcode == Instruction::Sub)
    return is_signed ? left.ssub_ov(right, overflowed) : left.usub_ov(right, overflowed);
  if (opcode == Instruction::Mul)
    return is_signed ? left.smul_ov(right, overflowed) : left.umul_ov(right, overflowed);
  return is_signed ? left.sshl_ov(right, overflowed) : left.ushl_ov(right, overflowed);
}

}  // namespace

Interpreter::Interpreter(Function& function) : function_(function) {
  const auto add = [&](Value* value) {
    if (!slots_.try_emplace(value, cells_.size()).second) return;
    const unsigned width = width_of(value->getType());
    cells_.push_back({APInt(width, 0)});
    auto* known = dyn_cast<Constant>(value);
    if (!known || isa<Function>(known) || known->isNullValue()) return;
    if (known->getType()->isPointerTy())
      known = ConstantExpr::getPtrToInt(known, IntegerType::get(value->getContext(), width));
    const auto* number =
        dyn_cast<ConstantInt>(ConstantFoldConstant(known, function.getDataLayout()));
    cells_.back() = {number ? number->getValue() : APInt(width, 0), !number};
  };
  for (Argument& argument : function.args()) add(&argument);
  for (BasicBlock& block : function) {
    for (Instruction& instruction : block) {
      add(&instruction);
      for_each(instruction.operand_values(), add);
    }
  }
}

unsigned Interpreter::width_of(Type* type) const {
  return type->isIntOrPtrTy() ? function_.getDataLayout().getTypeSizeInBits(type).getFixedValue()
                              : 1;
}

void Interpreter::require(bool is_defined) {
  if (!is_defined) behaviour_.end = Behaviour::End::Undefined;
}

Behaviour Interpreter::run(uint64_t input, int most_steps) {
  behaviour_ = {.trace = input};
  for (const Argument& argument : function_.args()) {
    APInt& value = cells_[slots_.at(&argument)].value;
    value = input;
    input >>= value.getBitWidth();
  }
  const BasicBlock* from = nullptr;
  for (const BasicBlock* block = &function_.getEntryBlock(); block;) {
    if (--most_steps < 0) return {Behaviour::End::TooLong};
    block = run_block(*block, std::exchange(from, block));
  }
  return behaviour_;
}

const BasicBlock* Interpreter::run_block(const BasicBlock& block, const BasicBlock* from) {
  SmallVector<Cell, 8> arriving;
  for (const PHINode& phi : block.phis())
    arriving.push_back(at(phi.getIncomingValueForBlock(from)));
  for (const auto& [phi, cell] : zip(block.phis(), arriving)) cells_[slots_.at(&phi)] = cell;
  for (const Instruction& each :
       make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
    cells_[slots_.at(&each)] = compute(each);
    const auto* stop = dyn_cast<CallInst>(&each);
    if (behaviour_.end != Behaviour::End::Normal || (stop && stop->doesNotReturn())) return nullptr;
  }
  return leave(*block.getTerminator());
}

const BasicBlock* Interpreter::leave(const Instruction& last) {
  require(!isa<UnreachableInst>(last));
  if (last.getNumSuccessors() == 0) return nullptr;
  if (last.getNumOperands() == 1) return last.getSuccessor(0);
  const Cell& condition = at(last.getOperand(0));
  require(!condition.is_poison);
  if (condition.is_poison) return nullptr;
  const auto* many = dyn_cast<SwitchInst>(&last);
  if (!many) return last.getSuccessor(condition.value.isOne() ? 0 : 1);
  for (const auto& each : many->cases()) {
    if (each.getCaseValue()->getValue() == condition.value) return each.getCaseSuccessor();
  }
  return many->getDefaultDest();
}

Interpreter::Cell Interpreter::compute(const Instruction& instruction) {
  if (const auto* operation = dyn_cast<BinaryOperator>(&instruction)) return arithmetic(*operation);
  if (const auto* operation = dyn_cast<CastInst>(&instruction)) return conversion(*operation);
  if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction)) return address(*step);
  if (const auto* called = dyn_cast<CallInst>(&instruction)) return call(*called);
  const Cell& first = at(instruction.getOperand(0));
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    const Cell& second = at(instruction.getOperand(1));
    return {
        APInt(1, ICmpInst::compare(first.value, second.value, comparison->getPredicate()) ? 1 : 0),
        first.is_poison || second.is_poison ||
            (comparison->hasSameSign() && first.value.isNegative() != second.value.isNegative())};
  }
  if (isa<SelectInst>(instruction)) {
    const Cell& chosen = at(instruction.getOperand(first.value.isOne() ? 1 : 2));
    return {chosen.value, chosen.is_poison || first.is_poison};
  }
  if (const auto* part = dyn_cast<ExtractValueInst>(&instruction))
    return {part->getIndices()[0] == 0 ? first.value : APInt(1, first.overflowed ? 1 : 0),
            first.is_poison};
  // A freeze. The trace is the same in both versions of a function, but hard to guess.
  return {first.is_poison ? APInt(64, behaviour_.trace).trunc(first.value.getBitWidth())
                          : first.value};
}

Interpreter::Cell Interpreter::arithmetic(const BinaryOperator& instruction) {
  const Cell& left = at(instruction.getOperand(0));
  const Cell& right = at(instruction.getOperand(1));
  const APInt& a = left.value;
  const APInt& b = right.value;
  const unsigned opcode = instruction.getOpcode();
  const bool is_poison =
      left.is_poison || right.is_poison || (instruction.isShift() && b.uge(b.getBitWidth()));
  if (isa<OverflowingBinaryOperator>(instruction)) {
    bool wraps = false;
    bool overflows = false;
    std::ignore = checked(opcode, true, a, b, overflows);
    const APInt result = checked(opcode, false, a, b, wraps);
    return {result, is_poison || (wraps && instruction.hasNoUnsignedWrap()) ||
                        (overflows && instruction.hasNoSignedWrap())};
  }
  if (instruction.isIntDivRem()) return division(instruction, left, right);
  if (instruction.isShift()) {
    const APInt result = opcode == Instruction::LShr ? a.lshr(b) : a.ashr(b);
    return {result, is_poison || (instruction.isExact() && result.shl(b) != a)};
  }
  if (const auto* either = dyn_cast<PossiblyDisjointInst>(&instruction))
    return {a | b, is_poison || (either->isDisjoint() && a.intersects(b))};
  return {opcode == Instruction::And ? a & b : a ^ b, is_poison};
}

Interpreter::Cell Interpreter::division(const BinaryOperator& instruction, const Cell& left,
                                        const Cell& right) {
  const APInt& a = left.value;
  const APInt& b = right.value;
  const bool is_signed =
      is_contained({Instruction::SDiv, Instruction::SRem}, instruction.getOpcode());
  const bool overflows = is_signed && b.isAllOnes() && (left.is_poison || a.isMinSignedValue());
  require(!right.is_poison && !b.isZero() && !overflows);
  if (b.isZero()) return left;
  const APInt rest = is_signed ? a.srem(b) : a.urem(b);
  if (!isa<PossiblyExactOperator>(instruction)) return {rest, left.is_poison};
  return {is_signed ? a.sdiv(b) : a.udiv(b),
          left.is_poison || (instruction.isExact() && !rest.isZero())};
}

Interpreter::Cell Interpreter::conversion(const CastInst& instruction) {
  const auto& [value, is_poison, _] = at(instruction.getOperand(0));
  const unsigned width = width_of(instruction.getType());
  if (isa<SExtInst>(instruction)) return {value.sext(width), is_poison};
  bool breaks = isa<ZExtInst>(instruction) && instruction.hasNonNeg() && value.isNegative();
  if (isa<TruncInst>(instruction))
    breaks = (instruction.hasNoUnsignedWrap() && !value.isIntN(width)) ||
             (instruction.hasNoSignedWrap() && !value.isSignedIntN(width));
  return {value.zextOrTrunc(width), is_poison || breaks};
}

Interpreter::Cell Interpreter::address(const GetElementPtrInst& instruction) {
  const Cell& base = at(instruction.getOperand(0));
  const Cell& index = at(instruction.getOperand(1));
  const unsigned width = base.value.getBitWidth();
  const APInt size(width,
                   function_.getDataLayout().getTypeAllocSize(instruction.getSourceElementType()));
  const APInt steps = index.value.sextOrTrunc(width);
  std::array<bool, 3> breaks = {};
  const APInt bytes = steps.umul_ov(size, breaks[0]);
  const APInt result = base.value.uadd_ov(steps.smul_ov(size, breaks[1]), breaks[2]);
  return {result, base.is_poison || index.is_poison ||
                      (instruction.hasNoUnsignedWrap() && (breaks[0] || breaks[2])) ||
                      (instruction.hasNoUnsignedSignedWrap() &&
                       (breaks[1] || breaks[2] != bytes.isNegative()))};
}

Interpreter::Cell Interpreter::call(const CallInst& instruction) {
  Cell result = {APInt(width_of(instruction.getType()), 0)};
  for (const Value* argument : instruction.args())
    result.is_poison = result.is_poison || at(argument).is_poison;
  if (!isa<IntrinsicInst>(instruction)) {
    require(!result.is_poison);
    for (const Value* argument : instruction.args())
      behaviour_.trace = combine(behaviour_.trace, at(argument).value.getZExtValue());
    result.value = behaviour_.trace;
    return result;
  }
  const APInt& first = at(instruction.getArgOperand(0)).value;
  if (isa<AssumeInst>(instruction)) {
    require(!result.is_poison && first.isOne());
  } else if (const auto* sum = dyn_cast<WithOverflowInst>(&instruction)) {
    result.value = checked(sum->getBinaryOp(), sum->isSigned(), first, at(sum->getRHS()).value,
                           result.overflowed);
  } else if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    const APInt& second = at(extreme->getRHS()).value;
    result.value = ICmpInst::compare(first, second, extreme->getPredicate()) ? first : second;
  } else {
    SmallVector<Constant*> arguments;
    for (const Value* argument : instruction.args())
      arguments.push_back(ConstantInt::get(argument->getType(), at(argument).value));
    const auto* folded = dyn_cast<ConstantInt>(
        ConstantFoldCall(&instruction, instruction.getCalledFunction(), arguments));
    result = {folded ? folded->getValue() : result.value, result.is_poison || folded == nullptr};
  }
  return result;
}

}  // namespace hone::test
