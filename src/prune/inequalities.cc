#include "prune/inequalities.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr int kMaxSteps = 200;
constexpr size_t kMaxFacts = 8;
// An induction that needs a stronger hypothesis starts another.
constexpr unsigned kMaxInductions = 2;

// Reading with a sign never gives more. So what bounds the unsigned reading from above bounds the
// signed one too, and the other way round from below.
bool carries_over(bool from_signed, bool to_signed, bool is_upper) {
  return from_signed == to_signed || to_signed == is_upper;
}

}  // namespace

std::optional<bool> Inequalities::decide(Id condition) {
  const Node* node = &form_[condition];
  while (node->kind == Kind::Pi && form_[node->operands[0]].kind == Kind::Compare)
    node = &form_[node->operands[0]];
  if (node->kind == Kind::Compare)
    return decide(node->predicate(), node->operands[0], node->operands[1]);
  if (node->kind != Kind::Overflows || node->code != Instruction::Sub ||
      node->flags != kNoUnsignedWrap)
    return {};
  return decide(CmpInst::ICMP_ULT, node->operands[0], node->operands[1]);
}

std::optional<bool> Inequalities::decide(Predicate predicate, Id left, Id right) {
  if (holds(predicate, left, right)) return true;
  if (holds(CmpInst::getInversePredicate(predicate), left, right)) return false;
  return {};
}

bool Inequalities::holds(Predicate predicate, Id left, Id right) {
  facts_.clear();
  provisional_.clear();
  ++attempt_;
  steps_left_ = kMaxSteps;
  const auto is_at_most = [&](Id one, Id other, bool is_signed, int slack) {
    return prove({one, is_signed}, {other, is_signed}, slack);
  };
  if (predicate == CmpInst::ICMP_EQ)
    return is_at_most(left, right, false, 0) && is_at_most(right, left, false, 0);
  if (predicate == CmpInst::ICMP_NE) {
    return is_at_most(left, right, false, -1) || is_at_most(right, left, false, -1) ||
           is_at_most(left, right, true, -1) || is_at_most(right, left, true, -1);
  }
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) std::swap(left, right);
  return is_at_most(left, right, CmpInst::isSigned(predicate),
                    CmpInst::isStrictPredicate(predicate) ? -1 : 0);
}

uint64_t Inequalities::key(Side lesser, Side greater) {
  const auto pack = [](Side side) { return (uint64_t{side.node} * 2) + (side.is_signed ? 1 : 0); };
  return (pack(lesser) << 32) | pack(greater);
}

void Inequalities::remember(uint64_t key, Wide slack, size_t first_fact) {
  Memory& memory = memory_[key];
  if (slack > memory.proved) return;
  provisional_.emplace_back(key, std::exchange(memory.proved, slack));
  facts_.truncate(std::min(facts_.size(), first_fact + kMaxFacts));
  memory.facts.assign(facts_.begin() + first_fact, facts_.end());
}

// The side that is defined later is replaced by its bounds, until the two are the same value.
bool Inequalities::prove(Side lesser, Side greater, Wide slack) {
  if (ranges_[lesser.node].empty() || ranges_[greater.node].empty()) return true;
  if (ranges_[lesser.node].has_no_sign()) lesser.is_signed = true;
  if (ranges_[greater.node].has_no_sign()) greater.is_signed = false;
  if (high(lesser) <= low(greater) + slack) return true;
  if (form_[lesser.node].root == form_[greater.node].root &&
      (lesser.is_signed || !greater.is_signed))
    return slack >= 0;
  if (low(lesser) > high(greater) + slack || --steps_left_ < 0) return false;
  // Against a constant, ranges know all but what differences tell.
  const auto is_plain = [&](Side one, Side other) {
    return form_[one.node].kind == Kind::Constant && !form_.root(other.node).is(Instruction::Sub);
  };
  if (is_plain(lesser, greater) || is_plain(greater, lesser)) return false;
  const uint64_t pair = key(lesser, greater);
  if (const auto known = memory_.find(pair); known != memory_.end()) {
    const Memory& memory = known->second;
    if (memory.proved <= slack) append_range(facts_, memory.facts);
    if (memory.proved <= slack) return true;
    if (memory.attempt == attempt_ && memory.failed >= slack) return false;
  }
  const auto place = [&](Side side) {
    return form_[side.node].kind == Kind::Constant ? 0 : side.node + 1;
  };
  const size_t first_fact = facts_.size();
  if (expand(place(lesser) > place(greater) ? Goal{lesser, greater, slack, true}
                                            : Goal{greater, lesser, slack, false})) {
    remember(pair, slack, first_fact);
    return true;
  }
  facts_.truncate(first_fact);
  Memory& memory = memory_[pair];
  memory.attempt = attempt_;
  memory.failed = slack;
  return false;
}

bool Inequalities::prove(const Goal& goal) {
  return goal.is_lesser ? prove(goal.own, goal.other, goal.slack)
                        : prove(goal.other, goal.own, goal.slack);
}

// `own` is at least `gain` further from the other side than `bound` is.
bool Inequalities::follow(const Goal& goal, Side bound, Wide gain) {
  return prove({bound, goal.other, goal.slack + gain, goal.is_lesser});
}

bool Inequalities::expand(const Goal& goal) {
  const Node& node = form_[goal.own.node];
  const auto in_either_reading = [&](auto rule) {
    return (this->*rule)(goal, node, goal.own.is_signed) ||
           (goal.own.is_signed == goal.is_lesser && (this->*rule)(goal, node, !goal.own.is_signed));
  };
  if (node.is(Instruction::Add)) return in_either_reading(&Inequalities::through_sum);
  if (node.is(Instruction::Sub)) return in_either_reading(&Inequalities::through_difference);
  switch (node.kind) {
    case Kind::Phi:
      return form_.blocks[node.block].is_header ? by_induction(goal) : through_phi(goal);
    case Kind::Pi:
      return through_pi(goal, node) || follow(goal, {node.operands[0], goal.own.is_signed});
    case Kind::Part:
      return follow(goal, {node.operands[0], goal.own.is_signed}) || through_part(goal, node);
    case Kind::Select:
      return follow(goal, {node.operands[1], goal.own.is_signed}) &&
             follow(goal, {node.operands[2], goal.own.is_signed});
    case Kind::Cast:
      return through_cast(goal, node);
    case Kind::Binary:
      return through_monotone(goal, node);
    default:
      return false;
  }
}

// All that is proved within concerns earlier visits to the header, so the goal may be assumed.
bool Inequalities::by_induction(Goal goal) {
  const Id header = form_[goal.own.node].block;
  if (form_[goal.other.node].block != header) {
    const Id name = form_.name_at(goal.other.node, form_.blocks[header].dominator);
    if (std::exchange(goal.other.node, name) != name) return prove(goal);
  }
  const uint64_t pair = goal.is_lesser ? key(goal.own, goal.other) : key(goal.other, goal.own);
  if (memory_[pair].inductions == kMaxInductions) return false;
  const size_t mark = provisional_.size();
  ++memory_[pair].inductions;
  remember(pair, goal.slack, facts_.size());
  const bool holds = through_phi(goal);
  --memory_[pair].inductions;
  for (; !holds && provisional_.size() > mark; provisional_.pop_back())
    memory_[provisional_.back().first].proved = provisional_.back().second;
  return holds;
}

bool Inequalities::through_phi(const Goal& goal) {
  const Node& phi = form_[goal.own.node];
  const Node& other = form_[goal.other.node];
  const bool is_sibling = other.kind == Kind::Phi && other.block == phi.block;
  for (const auto [at, from] : enumerate(form_.blocks[phi.block].predecessors)) {
    if (--steps_left_ < 0) return false;
    if (!ranges_.reaches(from)) continue;
    Goal on_edge = goal;
    on_edge.own.node = phi.operands[at];
    on_edge.other.node = is_sibling ? other.operands[at] : form_.name_at(goal.other.node, from);
    if (!prove(on_edge)) return false;
  }
  return true;
}

bool Inequalities::through_pi(const Goal& goal, const Node& pi) {
  const Predicate predicate =
      goal.is_lesser ? pi.predicate() : CmpInst::getSwappedPredicate(pi.predicate());
  const Side bound = {pi.operands[1], goal.own.is_signed};
  bool holds = false;
  if (predicate == CmpInst::ICMP_EQ) {
    holds = follow(goal, bound);
  } else if (predicate == CmpInst::ICMP_NE) {
    // What is at most the bound and not the bound is less.
    const auto is_less = [&](bool is_signed) {
      const Side limit = {bound.node, is_signed};
      return follow(goal, limit, 1) &&
             prove({{pi.operands[0], is_signed}, limit, 0, goal.is_lesser});
    };
    holds = is_less(bound.is_signed) ||
            (bound.is_signed == goal.is_lesser && is_less(!bound.is_signed));
  } else if (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate)) {
    holds =
        carries_over(CmpInst::isSigned(predicate), goal.own.is_signed, goal.is_lesser) &&
        follow(goal, {bound.node, CmpInst::isSigned(predicate)}, ICmpInst::isLT(predicate) ? 1 : 0);
  }
  if (holds && form_[bound.node].root != pi.root) facts_.push_back(goal.own.node);
  return holds;
}

bool Inequalities::through_part(const Goal& goal, const Node& part) {
  const Id result = part.operands[1];
  if (ranges_[result].empty() || ranges_[part.operands[2]].empty()) return true;
  return any_of(std::array{false, true}, [&](bool is_signed) {
    const auto gain = gain_to_result(part, is_signed, goal.is_lesser);
    return gain && carries_over(is_signed, goal.own.is_signed, goal.is_lesser) &&
           follow(goal, {result, is_signed}, *gain);
  });
}

// By how much an operand is at least below the result, or above it.
std::optional<Wide> Inequalities::gain_to_result(const Node& part, bool is_signed,
                                                 bool is_below) const {
  const Side other = {part.operands[2], is_signed};
  if (part.code == (is_signed ? Instruction::SExt : Instruction::ZExt)) return 0;
  if (part.code == (is_below ? Instruction::Or : Instruction::And) && !is_signed) return 0;
  if ((part.flags & no_wrap(is_signed)) == 0) return {};
  if (part.code == Instruction::Add) return is_below ? low(other) : -high(other);
  if (part.code == Instruction::Sub && part.value == 0) return is_below ? -high(other) : low(other);
  return part.code == Instruction::Trunc ? std::optional<Wide>(0) : std::nullopt;
}

bool Inequalities::through_cast(const Goal& goal, const Node& cast) {
  const Id operand = cast.operands[0];
  if (ranges_[operand].empty()) return true;
  if (cast.code == Instruction::ZExt)
    return follow(goal, {operand, goal.is_lesser && cast.flags == kSameSign});
  return any_of(std::array{false, true}, [&](bool is_signed) {
    const Side wide = {operand, is_signed};
    // Truncation lowers a value unless it was below the narrow range, and raises it unless above.
    const bool is_bound = goal.is_lesser ? low(wide) >= lowest(cast.width, is_signed)
                                         : high(wide) <= highest(cast.width, is_signed);
    const bool applies = cast.code == Instruction::SExt
                             ? is_signed
                             : is_bound || (cast.flags & no_wrap(is_signed)) != 0;
    return applies && carries_over(is_signed, goal.own.is_signed, goal.is_lesser) &&
           follow(goal, wide);
  });
}

// Wrapping past the top only lowers a result, and past the bottom only raises it.
bool Inequalities::through_sum(const Goal& goal, const Node& sum, bool is_signed) {
  for (const size_t at : {0, 1}) {
    const Side base = {sum.operands[at], is_signed};
    Side step = {sum.operands[1 - at], is_signed};
    if (ranges_[base.node].empty() || ranges_[step.node].empty()) return true;
    if (form_[base.node].kind == Kind::Constant) continue;
    const bool is_exact = (sum.flags & no_wrap(is_signed)) != 0;
    if (!is_exact && ranges_[step.node].high(true) < 0) step.is_signed = true;
    const bool is_bound = goal.is_lesser ? low(base) + low(step) >= lowest(sum.width, is_signed)
                                         : high(base) + high(step) <= highest(sum.width, is_signed);
    if ((is_exact || is_bound) && follow(goal, base, goal.is_lesser ? -high(step) : low(step)))
      return true;
  }
  return false;
}

bool Inequalities::through_difference(const Goal& goal, const Node& difference, bool is_signed) {
  const Side base = {difference.operands[0], is_signed};
  const Side step = {difference.operands[1], is_signed};
  if (ranges_[base.node].empty() || ranges_[step.node].empty()) return true;
  const auto is_bound = [&] {
    if ((difference.flags & no_wrap(is_signed)) != 0) return true;
    if (!goal.is_lesser) return high(base) - low(step) <= highest(difference.width, is_signed);
    return low(base) - high(step) >= lowest(difference.width, is_signed) || prove(step, base, 0);
  };
  const bool holds =
      goal.is_lesser
          ? follow(goal, base, low(step)) || prove(base, step, low(goal.other) + goal.slack)
          : follow(goal, base, -high(step)) || prove(step, base, goal.slack - high(goal.other));
  return holds && is_bound();
}

// Operations whose result, without a sign, is on a known side of an operand.
bool Inequalities::through_monotone(const Goal& goal, const Node& node) {
  const Side left = {node.operands[0], false};
  const Side right = {node.operands[1], false};
  if (ranges_[left.node].empty() || ranges_[right.node].empty()) return true;
  if (!carries_over(false, goal.own.is_signed, goal.is_lesser)) return false;
  if (node.code == (goal.is_lesser ? Instruction::And : Instruction::Or))
    return follow(goal, left) || follow(goal, right);
  const bool shifts = Instruction::isShift(node.code);
  const Wide least_factor = shifts ? std::min<Wide>(low(right), 1) + 1 : low(right);
  const Wide gain = least_factor > 1 && low(left) > 0 ? 1 : 0;
  if (!goal.is_lesser) {
    return (node.code == Instruction::Mul || node.code == Instruction::Shl) &&
           (node.flags & kNoUnsignedWrap) != 0 && least_factor > 0 && follow(goal, left, gain);
  }
  const bool is_positive = ranges_[left.node].has_no_sign() && ranges_[right.node].has_no_sign();
  if (node.code == Instruction::URem || (node.code == Instruction::SRem && is_positive))
    return follow(goal, right, 1) || follow(goal, left);
  const bool divides =
      node.code == Instruction::LShr || node.code == Instruction::UDiv ||
      (is_positive && (node.code == Instruction::AShr || node.code == Instruction::SDiv));
  return divides && follow(goal, left, gain);
}

}  // namespace hone::prune
