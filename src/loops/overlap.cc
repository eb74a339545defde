#include "loops/overlap.h"

#include <numeric>

namespace hone::loops {

using namespace llvm;

namespace {

constexpr int kMaxDistance = 2;
constexpr size_t kMaxDepth = 3;

const SCEV* scale_of(const Nest& nest, const Access& access, const Loop* loop) {
  for (const Term& term : access.address.bytes.terms) {
    if (term.loop == loop) return term.scale;
  }
  return nest.evolution.getZero(access.address.bytes.offset->getType());
}

// Small numbers of steps of each term that add up to the gap.
bool find_distance(ScalarEvolution& evolution, const SCEV* gap, ArrayRef<Term> terms,
                   SmallVectorImpl<int>& distance) {
  if (terms.empty()) return gap->isZero();
  for (int tried = 0; tried <= (terms[0].scale->isZero() ? 0 : 2 * kMaxDistance); ++tried) {
    const int steps = tried % 2 == 0 ? -tried / 2 : (tried + 1) / 2;
    distance.push_back(steps);
    const SCEV* covered =
        evolution.getMulExpr(terms[0].scale, evolution.getConstant(gap->getType(), steps, true));
    if (find_distance(evolution, evolution.getMinusSCEV(gap, covered), terms.drop_front(),
                      distance)) {
      return true;
    }
    distance.pop_back();
  }
  return false;
}

}  // namespace

Range Overlap::extent(const Access& access, Value* base) {
  return bounds_.add(bounds_.of(access.address.bytes),
                     {.low = base, .span = builder_.getInt64(access.size - 1)});
}

Value* Overlap::are_apart(Range left, Range right) const {
  return builder_.CreateICmpUGT(
      builder_.CreateAdd(builder_.CreateSub(left.low, right.low), left.span),
      builder_.CreateAdd(left.span, right.span));
}

// Left less right, without the lanes' own term, is within [low, low + span]. Lanes add a multiple
// of their stride, and meet if that makes zero.
Value* Overlap::lanes_never_meet(const Access& left, const Access& right, Value* gap) {
  const SCEV* stride = scale_of(nest_, left, &nest_.loop);
  if (left.is_early || right.is_early || stride->isZero() ||
      stride != scale_of(nest_, right, &nest_.loop)) {
    return nullptr;
  }
  const Range first = bounds_.within_lane(left.address.bytes);
  const Range second = bounds_.within_lane(right.address.bytes);
  Value* low =
      builder_.CreateSub(builder_.CreateAdd(gap, first.low),
                         builder_.CreateAdd(second.low, builder_.getInt64(right.size - 1)));
  Value* result = never_meet_modulo(left, right, low, nullptr);
  SmallPtrSet<const SCEV*, 4> rows;
  for (const Access* access : {&left, &right}) {
    for (const Term& term : access->address.bytes.terms) {
      if (term.loop == &nest_.loop || !rows.insert(term.scale).second) continue;
      result = builder_.CreateOr(result, never_meet_modulo(left, right, low, term.scale));
    }
  }
  return result;
}

// Where lanes are columns, terms that move by whole rows cannot bring them together.
Value* Overlap::never_meet_modulo(const Access& left, const Access& right, Value* low,
                                  const SCEV* row) {
  Value* stride = bounds_.magnitude(scale_of(nest_, left, &nest_.loop));
  Value* zero = builder_.getInt64(0);
  Value* modulus = row == nullptr
                       ? nullptr
                       : builder_.CreateBinaryIntrinsic(Intrinsic::umax, bounds_.magnitude(row),
                                                        builder_.getInt64(1));
  Value* span = builder_.getInt64(left.size + right.size - 2);
  for (const bool subtracted : {false, true}) {
    for (const Term& term : (subtracted ? right : left).address.bytes.terms) {
      if (term.loop == &nest_.loop || term.scale == row) continue;
      Value* moves = bounds_.scaled(term).span;
      if (row != nullptr) {
        Value* rest = builder_.CreateURem(bounds_.magnitude(term.scale), modulus);
        moves = builder_.CreateSelect(builder_.CreateIsNull(rest), zero, moves);
      }
      span = builder_.CreateAdd(span, moves);
      if (subtracted) low = builder_.CreateSub(low, moves);
    }
  }
  // Now from 1, if the range begins just above minus the stride.
  low = builder_.CreateAdd(low, stride);
  Value* fits = builder_.getTrue();
  if (row != nullptr) {
    low = builder_.CreateSRem(low, modulus);
    low = builder_.CreateSelect(builder_.CreateIsNeg(low), builder_.CreateAdd(low, modulus), low);
    fits = builder_.CreateICmpULE(builder_.CreateMul(stride, bounds_.lanes()), modulus);
  }
  return builder_.CreateAnd(
      {fits, builder_.CreateICmpSGT(low, zero),
       builder_.CreateICmpSLT(low, builder_.CreateSub(builder_.CreateShl(stride, 1), span))});
}

Value* Overlap::are_interleaved(const Access& left, const Access& right, Value* gap) {
  uint64_t period = 0;
  for (const Term& term : concat<const Term>(left.address.bytes.terms, right.address.bytes.terms)) {
    const auto* scale = dyn_cast<SCEVConstant>(term.scale);
    if (scale == nullptr) return nullptr;
    period = std::gcd(period, scale->getAPInt().abs().getZExtValue());
  }
  if (period < left.size + right.size || period > INT32_MAX) return nullptr;
  Value* difference =
      builder_.CreateSub(builder_.CreateAdd(gap, bounds_.fixed(left.address.bytes.offset)),
                         bounds_.fixed(right.address.bytes.offset));
  Value* modulus = builder_.getInt64(period);
  Value* phase = builder_.CreateURem(
      builder_.CreateAdd(builder_.CreateSRem(difference, modulus), modulus), modulus);
  return builder_.CreateAnd(builder_.CreateICmpUGE(phase, builder_.getInt64(right.size)),
                            builder_.CreateICmpULE(phase, builder_.getInt64(period - left.size)));
}

// Two accesses with the same terms meet at one distance alone, if no two counts give one address.
Value* Overlap::meet_in_order(const Access& left, const Access& right) {
  const Loop* inner = nest_.loops.getLoopFor(left.instruction->getParent());
  if (left.is_early || right.is_early || left.size != right.size ||
      inner != nest_.loops.getLoopFor(right.instruction->getParent()) ||
      nest_.in_tail(left.instruction->getParent()) ||
      nest_.in_tail(right.instruction->getParent()) ||
      (nest_.manner != Manner::Vector && !nest_.has_all_lanes(inner->getHeader()))) {
    return nullptr;
  }
  SmallVector<Term> terms;
  for (const Loop* loop = inner; nest_.loop.contains(loop); loop = loop->getParentLoop()) {
    terms.insert(terms.begin(), {.scale = scale_of(nest_, left, loop), .loop = loop});
    if (terms[0].scale != scale_of(nest_, right, loop)) return nullptr;
    if (terms[0].scale->isZero() && loop != &nest_.loop) return nullptr;
  }
  for (const Term& term : concat<const Term>(left.address.bytes.terms, right.address.bytes.terms)) {
    if (term.loop == nullptr || !term.loop->contains(inner)) return nullptr;
  }
  SmallVector<int> distance;
  const SCEV* gap =
      nest_.evolution.getMinusSCEV(left.address.bytes.offset, right.address.bytes.offset);
  if (terms.size() > kMaxDepth || !find_distance(nest_.evolution, gap, terms, distance)) {
    return nullptr;
  }
  bounds_.require_limits(left.address.bytes);
  bounds_.require_limits(right.address.bytes);
  if (!terms[0].scale->isZero()) {
    return keeps_order(left, right, distance) ? is_one_to_one(left, terms, distance) : nullptr;
  }
  for (const int lanes : {-1, 1}) {
    distance[0] = lanes;
    if (!keeps_order(left, right, distance)) return nullptr;
  }
  return is_one_to_one(left, ArrayRef(terms).drop_front(), ArrayRef(distance).drop_front());
}

// The distance is from the left access's counts to the right one's, the lanes' first.
bool Overlap::keeps_order(const Access& left, const Access& right, ArrayRef<int> distance) const {
  if (distance[0] == 0) return true;
  for (const int steps : distance.drop_front()) {
    if (steps != 0) return (steps > 0) == (distance[0] > 0);
  }
  const Instruction* earlier = (distance[0] > 0 ? left : right).instruction;
  const Instruction* later = (distance[0] > 0 ? right : left).instruction;
  if (nest_.manner != Manner::Vector) {
    return nest_.place(earlier->getParent()).stretch == nest_.place(later->getParent()).stretch;
  }
  return earlier->getParent() == later->getParent() && earlier->comesBefore(later);
}

// So it is when each term steps over all that the lesser terms can cover.
Value* Overlap::is_one_to_one(const Access& access, ArrayRef<Term> terms, ArrayRef<int> distance) {
  Value* result = builder_.getTrue();
  for (const Term& term : terms) {
    Value* step = bounds_.magnitude(term.scale);
    Value* covered = builder_.getInt64(access.size);
    for (const auto [other, steps] : zip(terms, distance)) {
      if (&other == &term) continue;
      Value* scale = bounds_.magnitude(other.scale);
      Value* reach = builder_.CreateMul(
          scale, builder_.CreateAdd(bounds_.index(other).span, builder_.getInt64(std::abs(steps))));
      covered = builder_.CreateAdd(
          covered,
          builder_.CreateSelect(builder_.CreateICmpULE(scale, step), reach, builder_.getInt64(0)));
    }
    result = builder_.CreateAnd(result, builder_.CreateICmpUGE(step, covered));
  }
  return result;
}

}  // namespace hone::loops
