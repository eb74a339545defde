#include "compile/fusion.h"

#include <llvm/IR/Operator.h>

namespace hone {

using namespace llvm;

namespace {

// AArch64 also rounds twice in some of the loops that it vectorizes.
bool would_be_fused(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (call == nullptr || call->getIntrinsicID() != Intrinsic::fmuladd) return false;
  const Type* type = call->getType()->getScalarType();
  const StringRef features =
      call->getFunction()->getFnAttribute("target-features").getValueAsString();
  return (type->isFloatTy() || type->isDoubleTy()) && is_contained(split(features, ','), "+fma");
}

bool has_exact_product(const Constant* left, const Constant* right) {
  if (const auto* vector = dyn_cast<FixedVectorType>(left->getType())) {
    return all_of(seq(vector->getNumElements()), [&](unsigned lane) {
      return has_exact_product(left->getAggregateElement(lane), right->getAggregateElement(lane));
    });
  }
  const auto* first = dyn_cast<ConstantFP>(left);
  const auto* second = dyn_cast<ConstantFP>(right);
  return first == nullptr || second == nullptr ||
         APFloat(first->getValue()).multiply(second->getValue(), APFloat::rmNearestTiesToEven) ==
             APFloat::opOK;
}

}  // namespace

Floats floats_in(const Module& module) {
  Floats floats = Floats::Exact;
  for (const Function& function : module) {
    for (const Instruction& instruction : instructions(function)) {
      const auto* operation = dyn_cast<FPMathOperator>(&instruction);
      if (operation == nullptr) continue;
      if (operation->hasAllowReassoc() || operation->hasAllowContract()) return Floats::Loose;
      if (would_be_fused(instruction)) floats = Floats::Fused;
    }
  }
  return floats;
}

void keep_fused(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (!would_be_fused(instruction)) continue;
      cast<CallInst>(instruction)
          .setCalledFunction(
              Intrinsic::getOrInsertDeclaration(&module, Intrinsic::fma, instruction.getType()));
    }
  }
}

void FusionWatch::before(StringRef pass, const Function& function) {
  handles_.clear();
  if (floats_ != Floats::Fused || pass != "InstCombinePass") return;
  for (const Instruction& instruction : instructions(function)) {
    if (would_be_fused(instruction)) handles_.emplace_back(&instruction, floats_);
  }
}

// With three constants it is worked out as fused.
void FusionWatch::Handle::allUsesReplacedWith(Value* replacement) {
  const auto* call = cast<CallInst>(getValPtr());
  const auto* left = dyn_cast<Constant>(call->getArgOperand(0));
  const auto* right = dyn_cast<Constant>(call->getArgOperand(1));
  if (left != nullptr && right != nullptr && !isa<Constant>(replacement) &&
      !has_exact_product(left, right)) {
    floats = Floats::Loose;
  }
}

}  // namespace hone
