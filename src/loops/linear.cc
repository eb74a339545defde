#include "loops/linear.h"

namespace hone::loops {

using namespace llvm;

namespace {

constexpr uint64_t kSmallRange = 1 << 24;
constexpr unsigned kMaxExpressionSize = 200;
constexpr unsigned kMaxChoiceDepth = 4;

class Summer {
 public:
  Summer(const Nest& nest, unsigned depth)
      : nest_(nest),
        evolution_(nest.evolution),
        word_(Type::getInt64Ty(evolution_.getContext())),
        depth_(depth) {}

  Linear exact(const SCEV* value, bool is_signed) const {
    const unsigned bits = value->getType()->getIntegerBitWidth();
    if (bits > 64) return opaque(value, is_signed);
    if (bits < 64 && is_fixed(nest_, value)) {
      return {.offset = is_signed ? evolution_.getSignExtendExpr(value, word_)
                                  : evolution_.getZeroExtendExpr(value, word_)};
    }
    Linear sum = congruent(value);
    const bool whole = sum.terms.size() == 1 && sum.terms[0].value == value;
    if (bits < 64 && (whole || !bounded(sum))) return opaque(value, is_signed);
    const int64_t most =
        bits > 60 ? kFar : static_cast<int64_t>(maxUIntN(bits - (is_signed ? 1 : 0)));
    Linear result{.offset = sum.offset, .terms = sum.terms};
    limit(result, std::move(sum), is_signed ? -most - 1 : 0, most);
    return result;
  }

  // Equal to the value in as many bits as that has.
  Linear congruent(const SCEV* value) const {
    if (value->getType()->getIntegerBitWidth() > 64 ||
        value->getExpressionSize() > kMaxExpressionSize) {
      return opaque(value, true);
    }
    if (const auto* sum = dyn_cast<SCEVAddExpr>(value)) {
      Linear total{.offset = evolution_.getZero(word_)};
      for (const SCEV* part : sum->operands())
        add(total, congruent(part), evolution_.getOne(word_));
      return total;
    }
    if (const auto* product = dyn_cast<SCEVMulExpr>(value)) return of_product(*product);
    if (is_fixed(nest_, value)) return {.offset = evolution_.getNoopOrSignExtend(value, word_)};
    if (const auto* counter = dyn_cast<SCEVAddRecExpr>(value)) return of_counter(*counter);
    if (const auto* cast = dyn_cast<SCEVIntegralCastExpr>(value)) {
      if (isa<SCEVTruncateExpr>(cast)) return congruent(cast->getOperand());
      return exact(cast->getOperand(), isa<SCEVSignExtendExpr>(cast));
    }
    return unclamped(value).value_or(opaque(value, true));
  }

  bool bounded(const Linear& sum) const {
    return depth_ < kMaxChoiceDepth &&
           all_of(
               sum.terms,
               [&](const Term& term) {
                 if (term.loop != nullptr) return term.loop == &nest_.loop || count(*term.loop);
                 const auto choices = alternatives(nest_, term.value);
                 if (choices.empty()) return small_range(nest_, term).has_value();
                 const Summer deeper(nest_, depth_ + 1);
                 return all_of(choices, [&](const SCEV* choice) {
                   return deeper.bounded(deeper.exact(choice, !is_unsigned_choice(term.value)));
                 });
               });
  }

  std::optional<Linear> count(const Loop& inner) const {
    const Summer deeper(nest_, depth_ + 1);
    for (const SCEV* most : {evolution_.getSymbolicMaxBackedgeTakenCount(&inner),
                             evolution_.getConstantMaxBackedgeTakenCount(&inner)}) {
      if (isa<SCEVCouldNotCompute>(most)) continue;
      // A count of 2^63 or more is that of a loop which is not entered.
      const bool wide = most->getType() == word_;
      Linear sum = wide ? deeper.congruent(most) : deeper.exact(most, false);
      const auto* constant = dyn_cast<SCEVConstant>(most);
      if (constant != nullptr ? constant->getAPInt().ult(kSmallRange) : deeper.bounded(sum)) {
        return sum;
      }
    }
    return {};
  }

 private:
  Linear opaque(const SCEV* value, bool is_signed) const {
    return {.offset = evolution_.getZero(word_),
            .terms = {{.scale = evolution_.getOne(word_), .value = value, .is_signed = is_signed}}};
  }

  void add(Linear& total, const Linear& part, const SCEV* scale) const {
    total.offset = evolution_.getAddExpr(total.offset, evolution_.getMulExpr(part.offset, scale));
    append_range(total.limits, part.limits);
    for (Term term : part.terms) {
      term.scale = evolution_.getMulExpr(term.scale, scale);
      auto* same = find_if(total.terms, [&](const Term& other) {
        return term.loop != nullptr && other.loop == term.loop;
      });
      if (same == total.terms.end()) {
        total.terms.push_back(term);
      } else {
        same->scale = evolution_.getAddExpr(same->scale, term.scale);
      }
    }
  }

  static void limit(Linear& owner, Linear limited, int64_t least, int64_t most) {
    owner.limits.push_back(std::make_shared<Limit>(std::move(limited), least, most));
  }

  Linear of_product(const SCEVMulExpr& product) const {
    Linear result{.offset = evolution_.getOne(word_)};
    for (const SCEV* factor : product.operands()) {
      Linear next = congruent(factor);
      if (!next.terms.empty()) std::swap(result, next);
      if (!next.terms.empty()) return opaque(&product, true);
      Linear scaled{.offset = evolution_.getZero(word_), .limits = next.limits};
      add(scaled, result, next.offset);
      result = std::move(scaled);
    }
    return result;
  }

  Linear of_counter(const SCEVAddRecExpr& counter) const {
    if (!counter.isAffine() || !nest_.loop.contains(counter.getLoop())) {
      return opaque(&counter, true);
    }
    const Linear step = congruent(counter.getStepRecurrence(evolution_));
    if (!step.terms.empty()) return opaque(&counter, true);
    Linear sum = congruent(counter.getStart());
    add(sum,
        {.offset = evolution_.getZero(word_),
         .terms = {{.scale = step.offset, .loop = counter.getLoop()}},
         .limits = step.limits},
        evolution_.getOne(word_));
    return sum;
  }

  // An index that is clamped at an array's edges is the plain index in all other groups.
  std::optional<Linear> unclamped(const SCEV* value) const {
    auto choices = alternatives(nest_, value);
    if (choices.size() != 2 || !nest_.varies(value) || depth_ > 0) return {};
    const bool first = !is_fixed(nest_, choices[0]);
    if (!is_fixed(nest_, choices[first ? 1 : 0])) return {};
    const SCEV* left = choices[0];
    const SCEV* right = choices[1];
    CmpInst::Predicate relation = CmpInst::ICMP_SLE;
    if (const auto* unknown = dyn_cast<SCEVUnknown>(value)) {
      const auto* test = dyn_cast<ICmpInst>(cast<SelectInst>(unknown->getValue())->getCondition());
      if (test == nullptr || test->isEquality() || test->getOperand(0)->getType()->isPointerTy()) {
        return {};
      }
      left = evolution_.getSCEV(test->getOperand(0));
      right = evolution_.getSCEV(test->getOperand(1));
      relation = first ? test->getPredicate() : test->getInversePredicate();
    } else {
      if (is_unsigned_choice(value)) relation = CmpInst::ICMP_ULE;
      if (isa<SCEVSMaxExpr, SCEVUMaxExpr>(value) == first) std::swap(left, right);
    }
    if (ICmpInst::isGT(relation) || ICmpInst::isGE(relation)) std::swap(left, right);
    Linear gap = exact(right, CmpInst::isSigned(relation));
    add(gap, exact(left, CmpInst::isSigned(relation)), evolution_.getMinusOne(word_));
    if (!bounded(gap)) return {};
    Linear sum = congruent(choices[first ? 0 : 1]);
    limit(sum, gap, CmpInst::isStrictPredicate(relation) ? 1 : 0, kFar);
    return sum;
  }

  const Nest& nest_;
  ScalarEvolution& evolution_;
  Type* word_;
  unsigned depth_;
};

// Scalar evolution looks through the phis at a loop's exits, to what changes within the loop.
bool is_in_scope(const Nest& nest, const SCEV* expression, const Instruction* at) {
  return !SCEVExprContains(expression, [&](const SCEV* part) {
    const Loop* scope = nullptr;
    if (const auto* counter = dyn_cast<SCEVAddRecExpr>(part)) scope = counter->getLoop();
    if (const auto* unknown = dyn_cast<SCEVUnknown>(part)) {
      const auto* source = dyn_cast<Instruction>(unknown->getValue());
      if (source != nullptr) scope = nest.loops.getLoopFor(source->getParent());
    }
    return scope != nullptr && nest.loop.contains(scope) && !scope->contains(at);
  });
}

bool has_formula(const Nest& nest, const SCEV* expression) {
  if (is_fixed(nest, expression)) return true;
  if (const auto* unknown = dyn_cast<SCEVUnknown>(expression)) {
    return !nest.varies(unknown->getValue());
  }
  if (const auto* counter = dyn_cast<SCEVAddRecExpr>(expression)) {
    const BasicBlock* header = counter->getLoop()->getHeader();
    if (!counter->isAffine() || !nest.loop.contains(header)) return false;
    if (nest.in_tail(header)) return false;
    if (nest.manner != Manner::Vector && !nest.has_all_lanes(header)) return false;
  } else if (!isa<SCEVAddExpr, SCEVMulExpr, SCEVMinMaxExpr, SCEVIntegralCastExpr, SCEVUDivExpr>(
                 expression)) {
    return false;
  }
  return (!isa<SCEVMinMaxExpr>(expression) || expression->getType()->isIntegerTy()) &&
         all_of(expression->operands(), [&](const SCEV* part) { return has_formula(nest, part); });
}

}  // namespace

bool is_fixed(const Nest& nest, const SCEV* expression) {
  return nest.evolution.isLoopInvariant(expression, &nest.loop) &&
         SCEVExpander(nest.evolution, "")
             .isSafeToExpandAt(expression, nest.loop.getLoopPreheader()->getTerminator());
}

Address address_of(const Nest& nest, Instruction& access, bool unclamped) {
  ScalarEvolution& evolution = nest.evolution;
  Value* pointer = getLoadStorePointerOperand(&access);
  const SCEV* whole = evolution.getSCEVAtScope(pointer, nest.loops.getLoopFor(access.getParent()));
  if (!is_in_scope(nest, whole, &access) || pointer->getType()->getPointerAddressSpace() != 0) {
    return {.base = evolution.getUnknown(pointer),
            .bytes = {.offset = evolution.getZero(Type::getInt64Ty(access.getContext()))},
            .lane_stride = nullptr};
  }
  Address address{
      .base = evolution.getPointerBase(whole),
      .bytes = Summer(nest, unclamped ? 0 : 1).congruent(evolution.removePointerBase(whole)),
      .lane_stride = nullptr};
  const auto is_shared = [&](const SCEV* value) {
    return !nest.varies(value) && can_evaluate(nest, value, &access);
  };
  if (!is_shared(address.base)) return address;
  const SCEV* stride = evolution.getZero(address.bytes.offset->getType());
  for (const Term& term : address.bytes.terms) {
    if (term.value != nullptr && !is_shared(term.value)) return address;
    if (term.loop != nullptr && !term.loop->contains(&access)) return address;
    if (term.loop == &nest.loop) stride = term.scale;
  }
  address.lane_stride = stride;
  return address;
}

Linear sum_of(const Nest& nest, const SCEV* value, bool is_signed) {
  return Summer(nest, 1).exact(value, is_signed);
}

std::optional<Linear> last_count(const Nest& nest, const Loop& inner) {
  return Summer(nest, 0).count(inner);
}

SmallVector<const SCEV*> alternatives(const Nest& nest, const SCEV* value) {
  if (!value->getType()->isIntegerTy()) return {};
  if (isa<SCEVMinMaxExpr>(value)) return SmallVector<const SCEV*>(value->operands());
  const auto* unknown = dyn_cast<SCEVUnknown>(value);
  auto* choice = unknown == nullptr ? nullptr : dyn_cast<SelectInst>(unknown->getValue());
  if (choice == nullptr) return {};
  return {nest.evolution.getSCEV(choice->getTrueValue()),
          nest.evolution.getSCEV(choice->getFalseValue())};
}

std::optional<ConstantRange> small_range(const Nest& nest, const Term& term) {
  ConstantRange range = term.is_signed
                            ? nest.evolution.getSignedRange(term.value).sextOrTrunc(64)
                            : nest.evolution.getUnsignedRange(term.value).zextOrTrunc(64);
  if (range.isEmptySet() || range.isSizeLargerThan(kSmallRange)) return {};
  return range;
}

bool is_bounded(const Nest& nest, const Linear& sum) { return Summer(nest, 0).bounded(sum); }

bool can_evaluate(const Nest& nest, const SCEV* expression, const Instruction* at) {
  return expression->getExpressionSize() <= kMaxExpressionSize &&
         is_in_scope(nest, expression, at) && has_formula(nest, expression);
}

}  // namespace hone::loops
