#include "loops/rows.h"

namespace hone::loops {

using namespace llvm;

namespace {

bool find_conditions(const Nest& nest, const BasicBlock* block, Rows& rows) {
  for (; nest.place(block).parent != nullptr; block = nest.place(block).parent) {
    if (nest.place(block).follows_parent) continue;
    const BasicBlock* parent = nest.place(block).parent;
    const auto* branch = dyn_cast<BranchInst>(parent->getTerminator());
    if (block->getSinglePredecessor() != parent || branch == nullptr ||
        !nest.loop.isLoopInvariant(branch->getCondition())) {
      return false;
    }
    rows.conditions.emplace_back(branch->getCondition(), branch->getSuccessor(0) == block);
  }
  return true;
}

bool may_change(const Nest& nest, const LoadInst& load, BatchAAResults& aliases) {
  const auto table = anywhere_from(load);
  return any_of(nest.blocks, [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& instruction) {
      return instruction.mayWriteToMemory() && isModSet(aliases.getModRefInfo(&instruction, table));
    });
  });
}

// The rows of one access, in the code that compares them.
class Walk {
 public:
  Walk(Lanes& lanes, Bounds& bounds, const Rows& rows)
      : lanes_(lanes),
        builder_(lanes.builder()),
        columns_(Overlap(lanes, bounds).extent(*rows.access, builder_.getInt64(0))),
        read_(builder_.getTrue()) {
    if (!rows.table) {
      start_ = bounds.fixed(rows.access->address.base);
      return;
    }
    const Linear& bytes = rows.table->bytes;
    start_ = builder_.CreatePtrAdd(bounds.fixed(rows.table->base), bounds.of(bytes).low);
    step_ = builder_.getInt64(0);
    count_ = builder_.getInt64(1);
    if (rows.loop != nullptr) {
      step_ = bounds.magnitude(bytes.terms[0].scale);
      count_ = builder_.CreateAdd(bounds.index(bytes.terms[0]).span, count_);
    }
    for (const auto& [condition, wanted] : rows.conditions) {
      Value* known = builder_.CreateFreeze(condition);
      read_ = builder_.CreateAnd(read_, wanted ? known : builder_.CreateNot(known));
    }
  }

  Value* is_read() const { return read_; }

  void each(function_ref<void(Value* index, Value* base, Range bytes)> visit) const {
    const auto one = [&](Value* index, Value* pointer) {
      Value* base = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
      visit(index, base, {.low = builder_.CreateAdd(base, columns_.low), .span = columns_.span});
    };
    if (count_ == nullptr) {
      one(builder_.getInt64(0), start_);
      return;
    }
    lanes_.count_up(count_, [&](Value* index) {
      Value* entry = builder_.CreatePtrAdd(start_, builder_.CreateMul(index, step_));
      one(index,
          builder_.CreateFreeze(builder_.CreateAlignedLoad(builder_.getPtrTy(), entry, Align(1))));
    });
  }

 private:
  Lanes& lanes_;
  IRBuilder<>& builder_;
  Range columns_;
  Value* read_;
  Value* start_ = nullptr;
  Value* step_ = nullptr;
  Value* count_ = nullptr;
};

// A value that loops accumulate.
class Total {
 public:
  Total(Lanes& lanes, Value* start, Intrinsic::ID operation)
      : builder_(lanes.builder()),
        variable_(lanes.variable(start->getType())),
        operation_(operation) {
    builder_.CreateStore(start, variable_);
  }

  Value* value() const { return builder_.CreateLoad(variable_->getAllocatedType(), variable_); }
  void take(Value* next) const {
    builder_.CreateStore(builder_.CreateBinaryIntrinsic(operation_, value(), next), variable_);
  }

 private:
  IRBuilder<>& builder_;
  AllocaInst* variable_;
  Intrinsic::ID operation_;
};

}  // namespace

std::optional<Rows> rows_of(const Nest& nest, const Access& access, BatchAAResults& aliases) {
  Rows rows{.access = &access};
  if (!is_bounded(nest, access.address.bytes)) return {};
  if (is_fixed(nest, access.address.base)) return rows;
  const auto* base = dyn_cast<SCEVUnknown>(access.address.base);
  auto* load = base == nullptr ? nullptr : dyn_cast<LoadInst>(base->getValue());
  if (load == nullptr || may_change(nest, *load, aliases)) return {};
  const Address& table = rows.table.emplace(address_of(nest, *load));
  if (!is_fixed(nest, table.base) || table.bytes.terms.size() > 1 ||
      !find_conditions(nest, load->getParent(), rows)) {
    return {};
  }
  if (table.bytes.terms.empty()) return rows;
  rows.loop = table.bytes.terms[0].loop;
  if (rows.loop == nullptr || !rows.loop->contains(load)) return {};
  const SCEV* count = nest.evolution.getBackedgeTakenCount(rows.loop);
  if (isa<SCEVCouldNotCompute>(count) || !is_fixed(nest, count)) return {};
  return rows;
}

// Most tables lie apart as wholes, so only a row within the others' hull is compared with each.
RowOverlap compare_rows(Lanes& lanes, Bounds& bounds, const Rows& left, const Rows& right) {
  IRBuilder<>& builder = lanes.builder();
  const Overlap overlap(lanes, bounds);
  const Walk lefts(lanes, bounds, left);
  const Walk rights(lanes, bounds, right);
  const bool by_lane = left.loop == &lanes.nest().loop && !left.access->is_early &&
                       !right.access->is_early &&
                       left.access->address.base == right.access->address.base;
  const Total none(lanes, builder.getTrue(), Intrinsic::umin);
  const Total only_if_equal(lanes, builder.getTrue(), Intrinsic::umin);
  lanes.only_if(builder.CreateAnd({bounds.valid(), lefts.is_read(), rights.is_read()}), [&] {
    const Total low(lanes, builder.getInt64(INT64_MAX), Intrinsic::smin);
    const Total high(lanes, builder.getInt64(INT64_MIN), Intrinsic::smax);
    lefts.each([&](Value*, Value*, Range bytes) {
      low.take(bytes.low);
      high.take(builder.CreateAdd(bytes.low, bytes.span));
    });
    rights.each([&](Value* index, Value* base, Range bytes) {
      Value* near = builder.CreateAnd(
          builder.CreateICmpSLE(bytes.low, high.value()),
          builder.CreateICmpSGE(builder.CreateAdd(bytes.low, bytes.span), low.value()));
      lanes.only_if(near, [&] {
        lefts.each([&](Value* other_index, Value* other_base, Range other_bytes) {
          Value* apart = overlap.are_apart(bytes, other_bytes);
          if (by_lane) apart = builder.CreateOr(apart, builder.CreateICmpEQ(index, other_index));
          none.take(apart);
          only_if_equal.take(builder.CreateOr(apart, builder.CreateICmpEQ(base, other_base)));
        });
      });
    });
  });
  return {.none = none.value(), .only_if_equal = only_if_equal.value()};
}

}  // namespace hone::loops
