#include "prune/bounds.h"

#include "prune/checks.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr int kMaxBoundDepth = 48;
constexpr int kMaxBoundSteps = 256;
constexpr int kMaxBoundJunctions = 3;

}  // namespace

Bounds::Bounds(Knowledge& known, Loop& loop, ScalarEvolution& evolution)
    : known_(known),
      form_(known.form),
      loop_(loop),
      evolution_(evolution),
      symbols_(*loop.getLoopPreheader()->getTerminator()) {}

bool Bounds::is_fixed(Id node) const {
  return !loop_.contains(form_.blocks[form_.root(node).block].origin);
}

std::optional<Needs> Bounds::needs_for(Id condition, bool outcome) {
  const Symbol result = ensure(condition, outcome, 0);
  return result.is_known ? std::optional(result.needs) : std::nullopt;
}

// The result matters only by its needs.
Symbol Bounds::ensure(Id condition, bool outcome, int depth) {
  const Symbol nothing = Symbols::constant(0);
  if (is_fixed(condition))
    return Symbols::given_limit(nothing, bound(condition, {false, !outcome}), outcome ? 1 : 0,
                                !outcome);
  const Node* node = &form_[condition];
  while (node->kind == Kind::Pi || node->kind == Kind::Part) node = &form_[node->operands[0]];
  if (node->kind == Kind::Compare) {
    return ensure_order(
        outcome ? node->predicate() : CmpInst::getInversePredicate(node->predicate()),
        node->operands[0], node->operands[1]);
  }
  if (node->kind == Kind::Overflows && !outcome) {
    const bool is_signed = node->flags == kNoSignedWrap;
    const unsigned width = form_[node->operands[0]].width;
    const auto& values = known_.ranges;
    Symbol result = nothing;
    for (const bool is_upper : {false, true}) {
      if (!may_pass_end(node->code, values[node->operands[0]], values[node->operands[1]], is_signed,
                        is_upper))
        continue;
      result = Symbols::given_limit(result, unwrapped(*node, {is_signed, is_upper}),
                                    is_upper ? highest(width, is_signed) : lowest(width, is_signed),
                                    is_upper);
    }
    return result;
  }
  Value* origin = form_.root(condition).origin;
  const auto junction = origin && depth < kMaxBoundJunctions && node->kind != Kind::Given
                            ? as_junction(*origin)
                            : std::nullopt;
  if (!junction) return {};
  Symbol first = ensure(node->operands[0], outcome, depth + 1);
  if (junction->is_or == outcome && first.is_known) return first;
  const Symbol second =
      ensure(node->operands[junction->parts[1]->getOperandNo()], outcome, depth + 1);
  return junction->is_or == outcome ? second : Symbols::given(first, second, second);
}

Symbol Bounds::ensure_order(Predicate predicate, Id left, Id right) {
  if (predicate == CmpInst::ICMP_EQ) {
    const Symbol other = ensure_order(CmpInst::ICMP_UGE, left, right);
    return Symbols::given(ensure_order(CmpInst::ICMP_ULE, left, right), other, other);
  }
  if (predicate == CmpInst::ICMP_NE) return ensure_apart(left, right);
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) std::swap(left, right);
  const bool is_signed = CmpInst::isSigned(predicate);
  const int gap = CmpInst::isStrictPredicate(predicate) ? 1 : 0;
  const Symbol nothing = Symbols::constant(0);
  if (form_[right].kind == Kind::Constant)
    return Symbols::given_limit(nothing, bound(left, {is_signed, true}),
                                known_.ranges[right].low(is_signed) - gap, true);
  if (form_[left].kind == Kind::Constant)
    return Symbols::given_limit(nothing, bound(right, {is_signed, false}),
                                known_.ranges[left].low(is_signed) + gap, false);
  const Symbol lesser = bound(left, {is_signed, true});
  Value* limit = form_.root(right).origin;
  if (!is_signed && is_fixed(right) && limit) return symbols_.within(lesser, *limit, gap);
  return Symbols::given(nothing, lesser, bound(right, {is_signed, false}), gap);
}

// A counter keeps below a limit, or above zero.
Symbol Bounds::ensure_apart(Id left, Id right) {
  if (is_fixed(left)) std::swap(left, right);
  const Values& limit = known_.ranges[right];
  if (limit.single() == 0) return ensure_order(CmpInst::ICMP_UGT, left, right);
  const bool is_negative = limit.single() && !limit.has_no_sign();
  return ensure_order(is_negative ? CmpInst::ICMP_SGT : CmpInst::ICMP_ULT, left, right);
}

// While a bound is being derived, those that it depends on see the one from ranges.
Symbol Bounds::bound(Id node, End end) {
  const Values& values = known_.ranges[node];
  if (values.empty()) return {};
  Symbol plain =
      Symbols::constant(end.is_upper ? values.high(end.is_signed) : values.low(end.is_signed));
  if (values.single() || depth_ == kMaxBoundDepth) return plain;
  const auto [known, is_new] = bounds_.try_emplace({node, end.is_signed, end.is_upper}, plain);
  if (!is_new) return known->second;
  ++depth_;
  const Symbol derived = is_fixed(node) ? of_input(node, end.is_signed) : derive(node, end);
  --depth_;
  const bool is_looser =
      end.is_upper ? derived.least >= plain.offset : derived.most <= plain.offset;
  if (derived.is_known && !(plain.is_known && is_looser)) known->second = derived;
  return known->second;
}

Symbol Bounds::of_input(Id node, bool is_signed) {
  Value* origin = form_.root(node).origin;
  if (!origin || (is_signed && origin->getType()->isPointerTy())) return {};
  return symbols_.input(*origin, is_signed);
}

Symbol Bounds::derive(Id id, End end) {
  const Node& node = form_[id];
  switch (node.kind) {
    case Kind::Phi:
      return of_phi(id, end);
    case Kind::Pi:
      return of_pi(id, end);
    case Kind::Part:
      return bound(node.operands[0], end);
    case Kind::Select:
      return hull(ArrayRef(node.operands).drop_front(), end);
    case Kind::Cast:
      return of_cast(node, end);
    case Kind::Binary:
      return node.is(Instruction::Add) || node.is(Instruction::Sub) || node.is(Instruction::Mul) ||
                     (node.is(Instruction::Shl) && form_[node.operands[1]].kind == Kind::Constant)
                 ? of_arithmetic(node, end)
                 : of_other(node, end);
    default:
      return {};
  }
}

Symbol Bounds::hull(ArrayRef<Id> nodes, End end) {
  std::optional<Symbol> result;
  for (const Id node : nodes) {
    if (known_.ranges[node].empty()) continue;
    const Symbol each = bound(node, end);
    result = result ? symbols_.extreme(*result, each, end.is_upper) : each;
  }
  return result.value_or(Symbol());
}

Symbol Bounds::of_pi(Id id, End end) {
  const Node& pi = form_[id];
  Symbol source = bound(pi.operands[0], end);
  const Predicate predicate =
      end.is_upper ? pi.predicate() : CmpInst::getSwappedPredicate(pi.predicate());
  const bool is_signed =
      predicate == CmpInst::ICMP_EQ ? end.is_signed : CmpInst::isSigned(predicate);
  const bool limits =
      predicate == CmpInst::ICMP_EQ || ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
  const bool carries_over = is_signed == end.is_signed || end.is_signed == end.is_upper ||
                            known_.ranges[id].has_no_sign();
  // An earlier check would only repeat what the source tells.
  const bool is_idle = form_.blocks[pi.block].passes_check && source.base != nullptr;
  if (!limits || !carries_over || is_idle) return source;
  const int gap = ICmpInst::isLT(predicate) ? 1 : 0;
  const Symbol limit = symbols_.add(bound(pi.operands[1], {is_signed, end.is_upper}),
                                    Symbols::constant(end.is_upper ? -gap : gap));
  // So would the end of a type.
  const auto is_far = [](const Symbol& symbol) {
    return !symbol.is_known ||
           (!symbol.base && (symbol.offset >= INT32_MAX - 64 || symbol.offset <= INT32_MIN + 64));
  };
  if (is_far(limit) || is_far(source)) return is_far(limit) && source.is_known ? source : limit;
  return symbols_.extreme(source, limit, !end.is_upper);
}

Symbol Bounds::of_cast(const Node& node, End end) {
  const Id operand = node.operands[0];
  if (node.code == Instruction::ZExt) return bound(operand, {false, end.is_upper});
  const End inner = {end.is_signed || node.code == Instruction::SExt, end.is_upper};
  Symbol result = bound(operand, inner);
  const bool is_exact =
      node.code == Instruction::SExt ? end.is_signed : (node.flags & no_wrap(end.is_signed)) != 0;
  if (is_exact || (node.code == Instruction::SExt && !end.is_upper)) return result;
  return Symbols::given_limit(
      result, bound(operand, inner.opposite()),
      end.is_upper ? lowest(node.width, end.is_signed) : highest(node.width, end.is_signed),
      !end.is_upper);
}

Symbol Bounds::product(const Symbol& left_low, const Symbol& left_high, const Symbol& right_low,
                       const Symbol& right_high, bool is_upper) {
  if (left_low.is_known && right_low.is_known && left_low.least >= 0 && right_low.least >= 0) {
    const Symbol result = is_upper ? symbols_.multiply(left_high, right_high)
                                   : symbols_.multiply(left_low, right_low);
    return Symbols::given(Symbols::given(result, left_low, left_low), right_low, right_low);
  }
  const auto with = [&](const Symbol& factor) {
    const Symbol low = symbols_.multiply(left_low, factor);
    return symbols_.extreme(low, symbols_.multiply(left_high, factor), is_upper);
  };
  Symbol const first = with(right_low);
  return symbols_.extreme(first, with(right_high), is_upper);
}

// A bound on the result in unbounded integers.
Symbol Bounds::unwrapped(const Node& node, End end) {
  const Id left = node.operands[0];
  const Id right = node.operands[1];
  if (node.code == Instruction::Add || node.code == Instruction::Sub) {
    Symbol const first = bound(left, end);
    if (node.code == Instruction::Sub)
      return symbols_.add(first,
                          symbols_.multiply(bound(right, end.opposite()), Symbols::constant(-1)));
    const bool may_wrap = (node.flags & no_wrap(end.is_signed)) == 0;
    return symbols_.add(
        first, bound(right, {end.is_signed || (may_wrap && form_[right].kind == Kind::Constant),
                             end.is_upper}));
  }
  const auto factor = [&](bool is_upper) {
    if (node.code == Instruction::Mul) return bound(right, {end.is_signed, is_upper});
    return form_[right].value < node.width ? Symbols::constant(Wide{1} << form_[right].value)
                                           : Symbol();
  };
  const std::array ends = {bound(left, {end.is_signed, false}), bound(left, {end.is_signed, true}),
                           factor(false), factor(true)};
  return product(ends[0], ends[1], ends[2], ends[3], end.is_upper);
}

// An upper bound holds unless the result wrapped past the bottom, and a lower one the other way.
Symbol Bounds::of_arithmetic(const Node& node, End end) {
  const bool is_exact = (node.flags & no_wrap(end.is_signed)) != 0;
  const End inner = {is_exact || (node.flags & kNoSignedWrap) == 0 ? end.is_signed : true,
                     end.is_upper};
  Symbol result = unwrapped(node, inner);
  if (is_exact || !result.is_known) return result;
  if (inner.is_signed != end.is_signed && !end.is_upper) return result;
  return Symbols::given_limit(
      result, unwrapped(node, inner.opposite()),
      end.is_upper ? lowest(node.width, end.is_signed) : highest(node.width, end.is_signed),
      !end.is_upper);
}

Symbol Bounds::of_other(const Node& node, End end) {
  const Id left = node.operands[0];
  const Id right = node.operands[1];
  const bool is_signed = node.is(Instruction::AShr) || node.is(Instruction::SDiv);
  if (is_signed != end.is_signed && end.is_signed != end.is_upper &&
      !known_.ranges[node.root].has_no_sign())
    return {};
  const End inner = {is_signed, end.is_upper};
  if (end.is_upper && node.is(Instruction::URem))
    return symbols_.add(bound(right, inner), Symbols::constant(-1));
  if (end.is_upper && node.is(Instruction::And)) return bound(is_fixed(left) ? left : right, inner);
  const auto amount = known_.ranges[right].single();
  if (!amount) return {};
  if (node.is(Instruction::LShr) || node.is(Instruction::AShr))
    return *amount < node.width ? symbols_.divide(bound(left, inner), Wide{1} << *amount, true)
                                : Symbol();
  const bool divides = (node.is(Instruction::UDiv) || node.is(Instruction::SDiv)) &&
                       known_.ranges[right].low(true) > 0;
  return divides ? symbols_.divide(bound(left, inner), *amount, false) : Symbol();
}

// A bound on what a round adds to a phi, modulo the width.
Symbol Bounds::step(Id id, Id phi, bool is_upper, int depth) {
  if (form_[id].root == phi) return Symbols::constant(0);
  const Node& node = form_.root(id);
  if (is_fixed(id) || depth == kMaxBoundDepth || --steps_left_ < 0) return {};
  if (node.is(Instruction::Add) || node.is(Instruction::Sub)) {
    const bool adds = node.is(Instruction::Add);
    for (int at = 0; at < (adds ? 2 : 1); ++at) {
      const Symbol earlier = step(node.operands[at], phi, is_upper, depth + 1);
      if (!earlier.is_known) continue;
      const Symbol more = bound(node.operands[1 - at], {true, is_upper == adds});
      return symbols_.add(earlier, symbols_.multiply(more, Symbols::constant(adds ? 1 : -1)));
    }
  }
  if (node.kind != Kind::Select && (node.kind != Kind::Phi || form_.is_header_phi(node.root)))
    return {};
  std::optional<Symbol> result;
  for (const Id way : ArrayRef(node.operands).drop_front(node.kind == Kind::Select ? 1 : 0)) {
    const Symbol each = step(way, phi, is_upper, depth + 1);
    result = result ? symbols_.extreme(*result, each, is_upper) : each;
  }
  return result.value_or(Symbol());
}

// The start and the steps, in unbounded integers.
Symbol Bounds::after_all_rounds(Id phi, End end) {
  const Node& node = form_[phi];
  Symbol farthest = Symbols::constant(0);
  steps_left_ = kMaxBoundSteps;
  for (const Id next : drop_begin(node.operands))
    farthest = symbols_.extreme(farthest, step(next, phi, end.is_upper, 0), end.is_upper);
  if (!farthest.is_known) return {};
  if (farthest.base || farthest.offset != 0) farthest = symbols_.multiply(rounds(), farthest);
  return symbols_.add(bound(node.operands[0], end), farthest);
}

// Whether the phi is of no use if its start is poison. Otherwise the start is no bound.
bool Bounds::needs_start(Id phi) {
  const Node& node = form_[phi];
  const auto& origin = *llvm::cast<PHINode>(node.origin);
  const BasicBlock* entry = form_.blocks[form_.blocks[node.block].predecessors[0]].origin;
  steps_left_ = kMaxBoundSteps;
  return isGuaranteedNotToBePoison(origin.getIncomingValueForBlock(entry)) ||
         programUndefinedIfPoison(&origin) ||
         all_of(drop_begin(node.operands), [&](Id next) { return comes_from(next, phi); });
}

bool Bounds::comes_from(Id id, Id phi) {
  const Node& node = form_.root(id);
  if (node.root <= phi || --steps_left_ < 0) return node.root == phi;
  const auto does = [&](Id operand) { return comes_from(operand, phi); };
  if (node.kind == Kind::Select)
    return does(node.operands[0]) || (does(node.operands[1]) && does(node.operands[2]));
  if (node.kind != Kind::Phi) return any_of(node.operands, does);
  return !form_.is_header_phi(node.root) && all_of(node.operands, does);
}

Symbol Bounds::of_phi(Id phi, End end) {
  const Node& node = form_[phi];
  const Block& block = form_.blocks[node.block];
  if (block.is_header && block.predecessors[1] >= node.block && needs_start(phi)) {
    const Id start = node.operands[0];
    const Predicate never_past = end.is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE;
    if (known_.inequalities.holds(
            end.is_upper ? never_past : CmpInst::getSwappedPredicate(never_past), phi,
            form_[start].root))
      return bound(start, end);
  }
  if (block.origin == loop_.getHeader()) {
    const Symbol result = after_all_rounds(phi, end);
    const Symbol stepped =
        !result.is_known ? result
                         : Symbols::given_limit(result, after_all_rounds(phi, end.opposite()),
                                                end.is_upper ? lowest(node.width, end.is_signed)
                                                             : highest(node.width, end.is_signed),
                                                !end.is_upper);
    if (stepped.is_known) return stepped;
  }
  return hull(node.operands, end);
}

// At most how often the loop goes round again, by the exits that are no checks.
const Symbol& Bounds::rounds() {
  if (rounds_) return *rounds_;
  SmallVector<BasicBlock*> exiting;
  loop_.getExitingBlocks(exiting);
  Symbol least;
  for (BasicBlock* block : exiting) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || failing_outcome(*branch)) continue;
    const SCEV* count = evolution_.getExitCount(&loop_, block, ScalarEvolution::SymbolicMaximum);
    Instruction* place = loop_.getLoopPreheader()->getTerminator();
    SCEVExpander expander(evolution_, "rounds");
    if (isa<SCEVCouldNotCompute>(count) || !expander.isSafeToExpandAt(count, place)) continue;
    const Symbol each = symbols_.input(*expander.expandCodeFor(count, nullptr, place), false);
    if (each.is_known) least = least.is_known ? symbols_.extreme(least, each, false) : each;
  }
  return rounds_.emplace(std::move(least));
}

}  // namespace hone::prune
