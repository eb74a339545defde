#include "compile/bases.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

namespace hone {

using namespace llvm;

namespace {

// Short offsets go this far each way. New bases are multiples of it, so that functions agree.
constexpr int64_t kReach = 128;
constexpr int kLongOffsetBytes = 3;
// What a base costs: to make, to save, and in the registers that other values lose.
constexpr int kBaseBytes = 15;
constexpr int kVariableBaseBytes = 30;

struct Access {
  Use* address;
  int64_t offset;
};

bool is_near(int64_t offset) { return offset >= -kReach && offset < kReach; }

bool is_movable(const Value& base) {
  if (const auto* variable = dyn_cast<GlobalVariable>(&base))
    return variable->isDSOLocal() && !variable->isThreadLocal();
  return isa<Argument, LoadInst, PHINode, CallInst, SelectInst>(base);
}

MapVector<Value*, SmallVector<Access>> accesses_in(Function& function) {
  MapVector<Value*, SmallVector<Access>> by_base;
  for (Instruction& instruction : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(instruction) || getLoadStoreAddressSpace(&instruction) != 0)
      continue;
    Use& address = instruction.getOperandUse(isa<LoadInst>(instruction) ? 0 : 1);
    APInt offset(64, 0);
    // NOLINTNEXTLINE(misc-const-correctness): the map's keys are not const.
    Value* base =
        address->stripAndAccumulateConstantOffsets(function.getDataLayout(), offset, true);
    if (is_movable(*base) && offset.isSignedIntN(31) && base->getType() == address->getType())
      by_base[base].push_back({&address, offset.getSExtValue()});
  }
  return by_base;
}

// The new base that most of them would be near, and how many.
std::pair<int64_t, int> best_shift(ArrayRef<Access> accesses) {
  std::map<int64_t, int> counts = {{0, 0}};
  for (const Access& access : accesses) {
    const int64_t below = access.offset & -kReach;
    ++counts[below];
    ++counts[below + kReach];
  }
  return *std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
}

// The code generator does not look through a freeze for an address.
Value* shifted(Function& function, Value& base, int64_t shift) {
  auto* definition = dyn_cast<Instruction>(&base);
  const auto place = definition != nullptr ? definition->getInsertionPointAfterDef()
                                           : function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  if (!place || (definition != nullptr && isa<CallInst>(definition) &&
                 cast<CallInst>(definition)->isMustTailCall()))
    return nullptr;
  IRBuilder builder((*place)->getParent(), *place);
  return builder.CreateFreeze(builder.CreatePtrAdd(&base, builder.getInt64(shift)));
}

void redirect(Use& use, Value& base, int64_t offset) {
  IRBuilder builder(cast<Instruction>(use.getUser()));
  use.set(builder.CreatePtrAdd(&base, builder.getInt64(offset)));
}

}  // namespace

void move_bases(Function& function) {
  for (auto& [base, accesses] : accesses_in(function)) {
    const bool is_variable = isa<GlobalVariable>(base);
    erase_if(accesses,
             [&](const Access& access) { return !is_variable && is_near(access.offset); });
    const auto [shift, count] = best_shift(accesses);
    if (count * kLongOffsetBytes <= (is_variable ? kVariableBaseBytes : kBaseBytes)) continue;
    Value* moved = shifted(function, *base, shift);
    for (const Access& access : accesses) {
      if (moved != nullptr && is_near(access.offset - shift))
        redirect(*access.address, *moved, access.offset - shift);
    }
  }
}

}  // namespace hone
