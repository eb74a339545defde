// A store through a pointer makes a loop load and store each variable in memory again, in case the
// pointer was to that. A version of the loop keeps them in registers if no pointer comes near.
#include <llvm/IR/MDBuilder.h>

#include <set>

#include "loops/early.h"
#include "loops/fork.h"
#include "loops/overlap.h"

namespace hone::loops {

using namespace llvm;

namespace {

constexpr size_t kMaxIsolatedPairs = 200;

class Isolation {
 public:
  Isolation(Nest& nest, AAResults& aliases) : nest_(nest), loop_(nest.loop), aliases_(aliases) {
    aliases_.enableCrossIterationMode();
  }

  bool run() {
    if (!collect()) return false;
    find_divergence(nest_);
    Fork fork(loop_);
    early_ = load_early(nest_);
    nest_.evolution.forgetAllLoops();
    find_divergence(nest_);
    Lanes lanes(nest_, 1);
    BasicBlock* entry = lanes.new_block();
    lanes.builder().SetInsertPoint(entry);
    Value* apart = check(lanes);
    fork.join(entry, lanes.builder(), apart != nullptr ? apart : lanes.builder().getFalse());
    return apart != nullptr;
  }

 private:
  // A call might write anything.
  bool collect() {
    for (BasicBlock* block : loop_.blocks()) {
      for (Instruction& instruction : *block) {
        if (!instruction.mayWriteToMemory() && !isa<LoadInst>(instruction)) continue;
        const auto* call = dyn_cast<CallBase>(&instruction);
        if (call != nullptr && call->onlyAccessesInaccessibleMemory()) continue;
        if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() ||
            instruction.isAtomic()) {
          return false;
        }
        instructions_.push_back(&instruction);
      }
    }
    return true;
  }

  bool may_conflict(const Instruction& left, const Instruction& right) {
    return (isa<StoreInst>(left) || isa<StoreInst>(right)) &&
           !aliases_.isNoAlias(anywhere_from(left), anywhere_from(right));
  }

  const SCEV* address(Instruction& access) const {
    return nest_.evolution.getSCEV(getLoadStorePointerOperand(&access));
  }

  // Null if there is nothing to gain, or no way to check it.
  Value* check(Lanes& lanes) {
    IRBuilder<>& builder = lanes.builder();
    const auto last = last_count(nest_, loop_);
    Bounds counting(lanes, builder.getInt64(0), builder.getInt64(1));
    // With no count, all that moves with the loop has no bounds.
    Value* count = builder.getInt64(INT64_MAX);
    if (last && last->terms.empty()) {
      count = builder.CreateAdd(counting.of(*last).low, builder.getInt64(1));
    }
    Bounds bounds(lanes, builder.getInt64(0), count);
    bounds.require(counting.valid());
    bounds.require(early_.valid);
    std::vector<Access> accesses;
    for (Instruction* access : instructions_) {
      accesses.push_back(
          {.instruction = access,
           .address = address_of(nest_, *access, /*unclamped=*/false),
           .size = access->getDataLayout().getTypeStoreSize(getLoadStoreType(access)),
           .is_early = false});
    }
    for (const Access& variable : accesses) {
      if (!is_fixed(nest_, variable.address.base) || !variable.address.bytes.terms.empty()) {
        if (early_.loads.contains(variable.instruction)) return nullptr;
      } else if (!set_apart(lanes, bounds, variable, accesses, last && last->terms.empty())) {
        return nullptr;
      }
    }
    if (checked_.empty() || checked_.size() > kMaxIsolatedPairs) return nullptr;
    for (const auto& [variable, others] : apart_) promise(builder, *variable, others);
    return bounds.valid();
  }

  // False if a load that has been moved needs a check that cannot be made.
  bool set_apart(Lanes& lanes, Bounds& bounds, const Access& variable, ArrayRef<Access> accesses,
                 bool counted) {
    IRBuilder<>& builder = lanes.builder();
    Overlap overlap(lanes, bounds);
    const auto extent = [&](const Access& access) {
      return overlap.extent(
          access, builder.CreatePtrToInt(bounds.fixed(access.address.base), builder.getInt64Ty()));
    };
    const bool hoisted = early_.loads.contains(variable.instruction);
    for (const Access& other : accesses) {
      if (!may_conflict(*variable.instruction, *other.instruction)) continue;
      if (!hoisted && address(*other.instruction) == address(*variable.instruction)) continue;
      const auto moves = [&](const Term& term) { return term.loop == &loop_; };
      if (!is_fixed(nest_, other.address.base) || !is_bounded(nest_, other.address.bytes) ||
          (!counted && any_of(other.address.bytes.terms, moves))) {
        if (hoisted) return false;
        continue;
      }
      const std::tuple pair(address(*variable.instruction), address(*other.instruction),
                            variable.size, other.size);
      if (checked_.insert(pair).second && checked_.size() <= kMaxIsolatedPairs) {
        bounds.require(overlap.are_apart(extent(variable), extent(other)));
      }
      if (!hoisted) apart_[variable.instruction].push_back(other.instruction);
    }
    return true;
  }

  static void promise(IRBuilder<>& builder, Instruction& variable, ArrayRef<Instruction*> others) {
    MDBuilder nodes(builder.getContext());
    MDNode* scope =
        MDNode::get(builder.getContext(),
                    nodes.createAnonymousAliasScope(nodes.createAnonymousAliasScopeDomain()));
    const auto add = [&](Instruction& access, unsigned kind) {
      access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind), scope));
    };
    builder.CreateNoAliasScopeDeclaration(scope);
    add(variable, LLVMContext::MD_alias_scope);
    for (Instruction* other : others) add(*other, LLVMContext::MD_noalias);
  }

  Nest& nest_;
  Loop& loop_;
  BatchAAResults aliases_;
  SmallVector<Instruction*> instructions_;
  EarlyLoads early_;
  MapVector<Instruction*, SmallVector<Instruction*>> apart_;
  std::set<std::tuple<const SCEV*, const SCEV*, uint64_t, uint64_t>> checked_;
};

}  // namespace

bool isolate_variables(Loop& loop, FunctionAnalysisManager& analyses) {
  Nest nest = nest_of(loop, Manner::Vector, analyses);
  if (!is_plain_nest(nest) || !Fork::is_possible(loop)) return false;
  drop_hints(loop);
  return Isolation(nest, analyses.getResult<AAManager>(*loop.getHeader()->getParent())).run();
}

}  // namespace hone::loops
