#include "loops/bounds.h"

namespace hone::loops {

using namespace llvm;

namespace {

// A product of two such numbers, and a sum of a few products, stay below kFar.
constexpr uint64_t kLargeFactor = 1 << 28;
constexpr size_t kMaxTerms = 12;

}  // namespace

Bounds::Bounds(Lanes& lanes, Value* first, Value* count)
    : lanes_(lanes),
      nest_(lanes.nest()),
      builder_(lanes.builder()),
      first_(first),
      count_(count),
      valid_(builder_.getTrue()) {}

void Bounds::require(Value* condition) { valid_ = builder_.CreateAnd(valid_, condition); }

void Bounds::require_within(Range range, int64_t least, int64_t most) {
  require(builder_.CreateICmpSGE(range.low, builder_.getInt64(least)));
  require(
      builder_.CreateICmpSLE(range.low, builder_.CreateSub(builder_.getInt64(most), range.span)));
}

void Bounds::require_limits(const Linear& sum) {
  for (const auto& limit : sum.limits) require_within(of(limit->sum), limit->least, limit->most);
}

// What only an inner loop uses may be poison when that loop is not entered.
Value* Bounds::fixed(const SCEV* expression) {
  Value*& known = fixed_[expression];
  if (known != nullptr) return known;
  known = lanes_.fixed(expression);
  if (!isa<ConstantInt>(known)) {
    known = IRBuilder<>(nest_.loop.getLoopPreheader()->getTerminator()).CreateFreeze(known);
  }
  return known;
}

Value* Bounds::magnitude(const SCEV* scale) {
  Value* size = builder_.CreateBinaryIntrinsic(Intrinsic::abs, fixed(scale), builder_.getFalse());
  require(builder_.CreateICmpULT(size, builder_.getInt64(kLargeFactor)));
  return size;
}

Range Bounds::add(Range left, Range right) const {
  return {.low = builder_.CreateAdd(left.low, right.low),
          .span = builder_.CreateAdd(left.span, right.span)};
}

Range Bounds::index(const Term& term) {
  Value* zero = builder_.getInt64(0);
  Range range{.low = zero, .span = zero};
  if (term.loop == &nest_.loop) {
    range = {.low = first_, .span = builder_.CreateSub(count_, builder_.getInt64(1))};
  } else if (term.loop == nullptr) {
    range = of_choice(term);
  } else if (const auto known = counters_.find(term.loop); known != counters_.end()) {
    return known->second;
  } else if (const auto last = last_count(nest_, *term.loop)) {
    const Range counts = of(*last);
    require_within(counts, -kFar, kFar);
    range.span = builder_.CreateBinaryIntrinsic(Intrinsic::smax, zero,
                                                builder_.CreateAdd(counts.low, counts.span));
    counters_[term.loop] = range;
  } else {
    require(builder_.getFalse());
  }
  require(builder_.CreateICmpULT(range.span, builder_.getInt64(kLargeFactor)));
  return range;
}

Range Bounds::of_choice(const Term& term) {
  const auto choices = alternatives(nest_, term.value);
  if (choices.empty()) {
    const auto known = small_range(nest_, term);
    require(builder_.getInt1(known.has_value()));
    const ConstantRange range = known.value_or(ConstantRange(APInt(64, 0)));
    return {.low = builder_.getInt(range.getLower()),
            .span = builder_.getInt(range.getUpper() - range.getLower() - 1)};
  }
  const bool is_signed = !is_unsigned_choice(term.value);
  const bool greatest = isa<SCEVSMaxExpr, SCEVUMaxExpr>(term.value);
  const bool least = isa<SCEVSMinExpr, SCEVUMinExpr>(term.value);
  Value* low = nullptr;
  Value* high = nullptr;
  const auto pick = [&](bool maximum, Value* so_far, Value* next) {
    if (so_far == nullptr) return next;
    return builder_.CreateBinaryIntrinsic(maximum ? Intrinsic::smax : Intrinsic::smin, so_far,
                                          next);
  };
  for (const SCEV* choice : choices) {
    const Range range = of(sum_of(nest_, choice, is_signed));
    require_within(range, -kFar, kFar);
    low = pick(greatest, low, range.low);
    high = pick(!least, high, builder_.CreateAdd(range.low, range.span));
  }
  const Range range{.low = low, .span = builder_.CreateSub(high, low)};
  const unsigned bits = term.value->getType()->getIntegerBitWidth();
  if (is_signed != term.is_signed && bits < 64) require_within(range, 0, maxIntN(bits));
  return range;
}

Range Bounds::scaled(const Term& term) {
  const Range indices = index(term);
  Value* scale = fixed(term.scale);
  Value* lowest = builder_.CreateSelect(builder_.CreateIsNeg(scale),
                                        builder_.CreateAdd(indices.low, indices.span), indices.low);
  return {.low = builder_.CreateMul(scale, lowest),
          .span = builder_.CreateMul(magnitude(term.scale), indices.span)};
}

Range Bounds::within_lane(const Linear& sum) {
  require(builder_.getInt1(sum.terms.size() <= kMaxTerms));
  require_limits(sum);
  Range range{.low = fixed(sum.offset), .span = builder_.getInt64(0)};
  for (const Term& term : sum.terms) {
    if (term.loop != &nest_.loop) range = add(range, scaled(term));
  }
  return range;
}

Range Bounds::of(const Linear& sum) {
  Range range = within_lane(sum);
  for (const Term& term : sum.terms) {
    if (term.loop == &nest_.loop) range = add(range, scaled(term));
  }
  return range;
}

}  // namespace hone::loops
