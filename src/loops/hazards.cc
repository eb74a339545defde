#include "loops/hazards.h"

#include <map>

namespace hone::loops {

using namespace llvm;

namespace {

constexpr size_t kMaxAccesses = 400;
constexpr size_t kMaxFields = 8;
constexpr size_t kMaxPairs = 400;

// Each lane does both before the next does either.
bool stay_in_turn(const Nest& nest, const Access& left, const Access& right) {
  const int stretch = nest.place(left.instruction->getParent()).stretch;
  return !left.is_early && !right.is_early && stretch >= 0 &&
         stretch == nest.place(right.instruction->getParent()).stretch &&
         nest.loops.getLoopFor(nest.stretches[stretch].blocks[0]) == &nest.loop;
}

Value* either(IRBuilder<>& builder, Value* first, Value* second) {
  if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
  return builder.CreateOr(first, second);
}

Value* check_fixed(Lanes& lanes, Bounds& bounds, const Access& left, const Access& right) {
  IRBuilder<>& builder = lanes.builder();
  Overlap overlap(lanes, bounds);
  const bool same = left.address.base == right.address.base;
  const auto base = [&](const Access& access) {
    return builder.CreatePtrToInt(bounds.fixed(access.address.base), builder.getInt64Ty());
  };
  Value* gap = same ? builder.getInt64(0) : builder.CreateSub(base(left), base(right));
  Value* safe = overlap.lanes_never_meet(left, right, gap);
  if (same) safe = either(builder, safe, overlap.meet_in_order(left, right));
  if (left.instruction == right.instruction) return safe;
  safe = either(builder, safe, overlap.are_interleaved(left, right, gap));
  return either(
      builder, safe,
      overlap.are_apart(overlap.extent(left, gap), overlap.extent(right, builder.getInt64(0))));
}

}  // namespace

void Hazards::collect(const Nest& nest) {
  for (BasicBlock* block : nest.blocks) {
    for (Instruction& instruction : *block) {
      if (isa<LoadInst, StoreInst>(instruction)) {
        const bool shared = nest.manner != Manner::Vector && !nest.varies(&instruction);
        accesses_.push_back(
            {.instruction = &instruction,
             .address = address_of(nest, instruction),
             .size = block->getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)),
             .is_early = shared || is_contained(nest.leading, &instruction)});
      } else if (instruction.mayReadOrWriteMemory()) {
        calls_.push_back(cast<CallBase>(&instruction));
      }
    }
  }
}

// The stores that follow one in its block, with no other store among them. The loads among them
// come ahead of some of them. They may reach into the next lane's fields, which that then
// overwrites.
void Hazards::bundle_stores(const Nest& nest, size_t first) {
  const Access& head = accesses_[first];
  const BasicBlock* block = head.instruction->getParent();
  const auto* stride = dyn_cast_or_null<SCEVConstant>(head.address.lane_stride);
  if (!isa<StoreInst>(head.instruction) || stride == nullptr || nest.in_tail(block) ||
      !nest.has_all_lanes(block) || stride->getAPInt().urem(head.size) != 0 ||
      stride->getAPInt().ugt(kMaxFields * head.size) || stride->getAPInt().ule(head.size) ||
      any_of(bundles_,
             [&](const auto& bundle) { return is_contained(bundle, head.instruction); })) {
    return;
  }
  const size_t count = stride->getAPInt().getZExtValue() / head.size;
  const auto place = [&](const Access& access) {
    return nest.evolution.getSCEV(getLoadStorePointerOperand(access.instruction));
  };
  std::map<int64_t, StoreInst*> fields;
  size_t end = first;
  const auto size = static_cast<int64_t>(head.size);
  for (; end < accesses_.size() && accesses_[end].instruction->getParent() == block; ++end) {
    const Access& next = accesses_[end];
    auto* store = dyn_cast<StoreInst>(next.instruction);
    if (store == nullptr && fields.size() < count) continue;
    const auto gap = nest.evolution.computeConstantDifference(place(next), place(head));
    if (store == nullptr || !gap || gap->srem(size) != 0 || next.address.lane_stride != stride ||
        getLoadStoreType(store) != getLoadStoreType(head.instruction)) {
      break;
    }
    const int64_t field = gap->getSExtValue() / size;
    const bool adjoins = fields.contains(field - 1) || fields.contains(field + 1);
    if ((fields.size() >= count && !adjoins) || fields.size() == 2 * count ||
        !fields.emplace(field, store).second) {
      break;
    }
  }
  if (fields.size() < count ||
      std::cmp_not_equal(fields.rbegin()->first - fields.begin()->first, fields.size() - 1)) {
    return;
  }
  for (Access& between : MutableArrayRef(accesses_).slice(first, end - first)) {
    between.is_early = between.is_early || isa<LoadInst>(between.instruction);
  }
  append_range(bundles_.emplace_back(), make_second_range(fields));
}

bool Hazards::add_pair(const Nest& nest, const Access& left, const Access& right,
                       BatchAAResults& aliases) {
  const auto has_both = [&](const auto& bundle) {
    return is_contained(bundle, left.instruction) && is_contained(bundle, right.instruction);
  };
  if (stay_in_turn(nest, left, right) || any_of(bundles_, has_both) ||
      aliases.isNoAlias(anywhere_from(*left.instruction), anywhere_from(*right.instruction))) {
    return true;
  }
  for (const Access* access : {&left, &right}) {
    if (!isModSet(aliases.getModRefInfoMask(anywhere_from(*access->instruction)))) return true;
  }
  auto lefts = rows_of(nest, left, aliases);
  auto rights = rows_of(nest, right, aliases);
  if (!lefts || !rights) return false;
  pairs_.push_back({.left = std::move(*lefts), .right = std::move(*rights)});
  return pairs_.size() <= kMaxPairs;
}

std::unique_ptr<Hazards> Hazards::find(const Nest& nest, AAResults& aliases) {
  auto hazards = std::make_unique<Hazards>();
  hazards->collect(nest);
  const std::vector<Access>& accesses = hazards->accesses_;
  if (accesses.size() > kMaxAccesses) return nullptr;
  for (size_t index = 0; nest.manner == Manner::Vector && index < accesses.size(); ++index)
    hazards->bundle_stores(nest, index);
  BatchAAResults across(aliases);
  across.enableCrossIterationMode();
  for (const Access& access : accesses) {
    const bool writes = isa<StoreInst>(access.instruction);
    const bool moves = access.is_early || !nest.in_tail(access.instruction->getParent());
    if (moves && any_of(hazards->calls_, [&](const CallBase* call) {
          const ModRefInfo effect = across.getModRefInfo(call, anywhere_from(*access.instruction));
          return writes ? isModOrRefSet(effect) : isModSet(effect);
        })) {
      return nullptr;
    }
    for (const Access& other : accesses) {
      const bool seen = &other < &access && isa<StoreInst>(other.instruction);
      if (writes && !seen && !hazards->add_pair(nest, access, other, across)) return nullptr;
    }
  }
  return hazards;
}

void Hazards::check_loop(Lanes& lanes, Value* iterations) {
  Bounds bounds(lanes, lanes.builder().getInt64(0), iterations);
  const Loop* own = &lanes.nest().loop;
  for (Pair& pair : pairs_) {
    if ((pair.left.table || pair.right.table) && pair.left.loop != own && pair.right.loop != own) {
      pair.known = compare_rows(lanes, bounds, pair.left, pair.right);
    }
  }
  loop_valid_ = bounds.valid();
}

Value* Hazards::check_group(Lanes& lanes) const {
  IRBuilder<>& builder = lanes.builder();
  const Nest& nest = lanes.nest();
  Bounds bounds(lanes, lanes.first(), lanes.count());
  bounds.require(loop_valid_);
  for (const auto& bundle : bundles_) {
    for (const StoreInst* store : bundle) lanes.set_bundle(store, bundle);
  }
  for (const Access& access : accesses_) {
    lanes.set_address(access.instruction, access.address);
    if (nest.manner == Manner::Vector && access.address.lane_stride != nullptr &&
        nest.varies(access.instruction) && !nest.in_tail(access.instruction->getParent())) {
      bounds.require_limits(access.address.bytes);
    }
  }
  for (const Pair& pair : pairs_) {
    const Access& left = *pair.left.access;
    const Access& right = *pair.right.access;
    if (!pair.left.table && !pair.right.table) {
      Value* safe = check_fixed(lanes, bounds, left, right);
      if (safe == nullptr) return nullptr;
      bounds.require(safe);
      continue;
    }
    const RowOverlap rows =
        pair.known ? *pair.known : compare_rows(lanes, bounds, pair.left, pair.right);
    Overlap overlap(lanes, bounds);
    Value* within = either(builder, overlap.lanes_never_meet(left, right, builder.getInt64(0)),
                           overlap.meet_in_order(left, right));
    bounds.require(
        within == nullptr
            ? rows.none
            : builder.CreateOr(rows.none, builder.CreateAnd(rows.only_if_equal, within)));
  }
  return bounds.valid();
}

}  // namespace hone::loops
