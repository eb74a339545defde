// Versions of a loop for the small values that a count of channels, a stride or the like takes.
#include "loops/fork.h"
#include "loops/nest.h"

namespace hone::loops {

using namespace llvm;

namespace {

// The one value from outside the loop that an expression depends on, if there is just one.
Value* sole_input(const SCEV* expression, const Loop& loop, ScalarEvolution& evolution) {
  if (isa<SCEVCouldNotCompute>(expression) || !evolution.isLoopInvariant(expression, &loop)) {
    return nullptr;
  }
  SmallSetVector<Value*, 2> inputs;
  const bool counts = SCEVExprContains(expression, [&](const SCEV* part) {
    if (const auto* unknown = dyn_cast<SCEVUnknown>(part)) inputs.insert(unknown->getValue());
    return isa<SCEVAddRecExpr>(part);
  });
  return !counts && inputs.size() == 1 && inputs[0]->getType()->isIntegerTy() &&
                 inputs[0]->getType()->getIntegerBitWidth() >= 8 && !isa<Constant>(inputs[0])
             ? inputs[0]
             : nullptr;
}

// The values that set the counts of inner loops, strides, and the gaps between accesses.
SmallMapVector<Value*, unsigned, 8> score_inputs(Loop& loop, ScalarEvolution& evolution) {
  SmallMapVector<Value*, unsigned, 8> scores;
  const auto note = [&](const SCEV* expression, unsigned score) {
    scores[sole_input(expression, loop, evolution)] += score;
  };
  for (const Loop* inner : loop.getLoopsInPreorder()) {
    if (inner->isInnermost()) note(evolution.getBackedgeTakenCount(inner), inner == &loop ? 1 : 20);
  }
  const SCEV* stored = nullptr;
  for (BasicBlock* block : reverse(loop.blocks())) {
    for (Instruction& access : reverse(*block)) {
      Value* pointer = getLoadStorePointerOperand(&access);
      if (pointer == nullptr) continue;
      const SCEV* address = evolution.getSCEV(pointer);
      if (isa<StoreInst>(access)) stored = address;
      if (stored != nullptr && stored->getType() == address->getType()) {
        note(evolution.getMinusSCEV(stored, address), 3);
      }
      if (const auto* counter = dyn_cast<SCEVAddRecExpr>(address)) {
        note(counter->getStepRecurrence(evolution), 4);
      }
    }
  }
  scores.remove_if([](const auto& score) { return score.first == nullptr; });
  return scores;
}

// What a loop takes from outside may be computed from the input, and is a constant when that is.
void add_derived(Value* value, const Value* input, SmallSetVector<Instruction*, 8>& derived,
                 unsigned depth) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (value == input || instruction == nullptr || depth == 0 || derived.contains(instruction) ||
      !isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, MinMaxIntrinsic>(
          instruction) ||
      !isSafeToSpeculativelyExecute(instruction)) {
    return;
  }
  bool depends = false;
  for (Value* operand : instruction->operands()) {
    add_derived(operand, input, derived, depth - 1);
    depends = depends || operand == input || derived.contains(dyn_cast<Instruction>(operand));
  }
  if (depends) derived.insert(instruction);
}

}  // namespace

bool specialize(Loop& loop, Value* input, uint64_t value) {
  if (!Fork::is_possible(loop)) return false;
  SmallSetVector<Instruction*, 8> derived;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      for (Value* operand : instruction.operands()) {
        if (loop.isLoopInvariant(operand)) add_derived(operand, input, derived, 5);
      }
    }
  }
  Fork fork(loop);
  BasicBlock* entry = BasicBlock::Create(input->getContext(), "", loop.getHeader()->getParent());
  IRBuilder<> builder(entry);
  builder.SetCurrentDebugLocation(loop.getStartLoc());
  Constant* constant = ConstantInt::get(input->getType(), value);
  DenseMap<Value*, Value*> known = {{input, constant}};
  fork.replace_in_copy(input, constant);
  for (Instruction* instruction : derived) {
    Instruction* copy = builder.Insert(instruction->clone());
    for (Use& operand : copy->operands()) operand.set(known.lookup_or(operand, operand.get()));
    known[instruction] = copy;
    fork.replace_in_copy(instruction, copy);
  }
  fork.join(entry, builder, builder.CreateICmpNE(builder.CreateFreeze(input), constant));
  return true;
}

Value* find_parameter(Loop& loop, unsigned rank, FunctionAnalysisManager& analyses) {
  auto scores =
      score_inputs(loop,
                   analyses.getResult<ScalarEvolutionAnalysis>(*loop.getHeader()->getParent()))
          .takeVector();
  stable_sort(scores,
              [](const auto& left, const auto& right) { return left.second > right.second; });
  return rank < scores.size() && Fork::is_possible(loop) ? scores[rank].first : nullptr;
}

}  // namespace hone::loops
