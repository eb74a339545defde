// The greatest of some magnitudes is the same in any order, but LLVM takes floating-point maxima
// in order, because of NaNs and the two zeros. As integers it vectorizes them.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "loops/nest.h"

namespace hone::loops {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Matches a step that takes a magnitude if it is greater than the maximum so far, as a NaN is not.
bool is_step(Value* value, Value*& so_far, Value*& next) {
  const auto magnitude = m_CombineAnd(m_Value(next), m_FAbs(m_Value()));
  return match(value, m_Select(m_SpecificFCmp(FCmpInst::FCMP_OGT, magnitude, m_Value(so_far)),
                               m_Deferred(next), m_Deferred(so_far))) ||
         match(value, m_Select(m_SpecificFCmp(FCmpInst::FCMP_OLT, m_Value(so_far), magnitude),
                               m_Deferred(next), m_Deferred(so_far))) ||
         match(value, m_Intrinsic<Intrinsic::maxnum>(m_Value(so_far), magnitude)) ||
         match(value, m_Intrinsic<Intrinsic::maxnum>(magnitude, m_Value(so_far)));
}

// Collects a maximum's phis and steps. False unless it begins as a constant with no sign.
bool collect(Value* value, SmallSetVector<Instruction*, 8>& chain) {
  if (const auto* constant = dyn_cast<ConstantFP>(value))
    return !constant->isNaN() && !constant->isNegative();
  Value* so_far = nullptr;
  Value* next = nullptr;
  auto* phi = dyn_cast<PHINode>(value);
  if (phi == nullptr && !is_step(value, so_far, next)) return false;
  if (!chain.insert(cast<Instruction>(value))) return true;
  if (phi == nullptr) return collect(so_far, chain);
  return chain.size() < 64 &&
         all_of(phi->incoming_values(), [&](Value* in) { return collect(in, chain); });
}

void convert(ArrayRef<Instruction*> chain) {
  IRBuilder<> builder(chain[0]);
  Type* real = chain[0]->getType();
  Type* word = builder.getIntNTy(real->getPrimitiveSizeInBits());
  DenseMap<Value*, Instruction*> bits;
  for (Instruction* link : chain) {
    builder.SetInsertPoint(link);
    Value* so_far = nullptr;
    Value* next = nullptr;
    if (!is_step(link, so_far, next)) {
      bits[link] = builder.CreatePHI(word, 2);
      continue;
    }
    Value* number =
        builder.CreateSelect(builder.CreateFCmpORD(next, next), next, ConstantFP::get(real, 0));
    Value* key = builder.CreateBitCast(number, word);
    bits[link] = builder.CreateIntrinsic(word, Intrinsic::smax, {key, key});
  }
  const auto bits_of = [&](Value* value) -> Value* {
    return isa<Constant>(value) ? builder.CreateBitCast(value, word) : bits[value];
  };
  for (Instruction* link : chain) {
    Value* so_far = nullptr;
    Value* next = nullptr;
    if (is_step(link, so_far, next)) {
      bits[link]->setOperand(0, bits_of(so_far));
      continue;
    }
    const auto* phi = cast<PHINode>(link);
    for (const auto [value, from] : zip(phi->incoming_values(), phi->blocks())) {
      cast<PHINode>(bits[link])->addIncoming(bits_of(value), from);
    }
  }
  for (Instruction* link : chain) {
    builder.SetInsertPoint(isa<PHINode>(link) ? link->getParent()->getFirstInsertionPt()
                                              : link->getIterator());
    link->replaceAllUsesWith(builder.CreateBitCast(bits[link], real));
  }
  for (Instruction* link : chain) link->eraseFromParent();
}

}  // namespace

bool compare_magnitudes_as_integers(Function& function) {
  // Where denormal numbers count as zero, their bits do not give their order.
  if (function.hasFnAttribute(Attribute::StrictFP) ||
      function.getDenormalMode(APFloat::IEEEsingle()) != DenormalMode::getIEEE() ||
      function.getDenormalMode(APFloat::IEEEdouble()) != DenormalMode::getIEEE()) {
    return false;
  }
  SmallVector<WeakVH> phis;
  for (Instruction& instruction : instructions(function)) {
    const Type* type = instruction.getType();
    if (isa<PHINode>(instruction) && (type->isFloatTy() || type->isDoubleTy()))
      phis.emplace_back(&instruction);
  }
  bool changed = false;
  for (Value* phi : reverse(phis)) {
    SmallSetVector<Instruction*, 8> chain;
    if (phi == nullptr || !collect(phi, chain) || all_of(chain, IsaPred<PHINode>)) continue;
    convert(chain.getArrayRef());
    changed = true;
  }
  return changed;
}

}  // namespace hone::loops
