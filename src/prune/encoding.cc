#include "prune/encoding.h"

namespace hone::prune {

using namespace llvm;
using term::Op;

namespace {

constexpr size_t kMaxEncodedWays = 16;

}  // namespace

Encoding::Encoding(const Form& form, const Ranges& ranges)
    : form_(form), ranges_(ranges), terms_(form.nodes.size()) {
  const Term yes = pool.truth(true);
  for (Id id = 0; id < form.nodes.size(); ++id) {
    if (form[id].kind == Kind::Constant)
      terms_[id] = {pool.constant(form[id].width, form[id].value), yes};
  }
  for (Id block = 0; block < form.blocks.size(); ++block) {
    add_ways(block);
    for (const Id id : form.nodes_in(block)) {
      if (form[id].root != id || form[id].kind == Kind::Constant) continue;
      terms_[id] = encode(id);
      nodes_.try_emplace(terms_[id].value, id);
    }
  }
}

void Encoding::add_ways(Id block) {
  const Block& merge = form_.blocks[block];
  if (merge.is_header || merge.predecessors.size() < 2) return;
  SmallVector<std::pair<Id, Term>, 2> ways;
  for (const Id from : merge.predecessors) {
    if (ranges_.reaches(from)) ways.emplace_back(from, pool.truth(true));
  }
  if (ways.empty() || ways.size() > kMaxEncodedWays) return;
  if (ways.size() > 1) {
    const Term way = pool.variable(Log2_32_Ceil(ways.size()), 0, ways.size() - 1);
    for (size_t at = 0; at < ways.size(); ++at)
      ways[at].second = pool.with_constant(Op::Equal, way, at);
  }
  ways_[block] = std::move(ways);
}

ArrayRef<std::pair<Id, Term>> Encoding::ways_into(Id block) const {
  const auto found = ways_.find(block);
  return found == ways_.end() ? ArrayRef<std::pair<Id, Term>>() : found->second;
}

ArrayRef<Term> Encoding::limits_of(Term variable) const {
  const auto found = limits_.find(variable);
  return found == limits_.end() ? ArrayRef<Term>() : found->second;
}

std::optional<Id> Encoding::node_of(Term term) const {
  const auto found = nodes_.find(term);
  return found == nodes_.end() ? std::nullopt : std::optional(found->second);
}

Term Encoding::compare(Predicate predicate, Term left, Term right) {
  if (predicate == CmpInst::ICMP_EQ) return pool.apply(Op::Equal, left, right);
  if (ICmpInst::isGT(predicate))
    return compare(CmpInst::getSwappedPredicate(predicate), right, left);
  if (ICmpInst::isLT(predicate))
    return pool.apply(CmpInst::isSigned(predicate) ? Op::Less : Op::Below, left, right);
  return pool.negate(compare(CmpInst::getInversePredicate(predicate), left, right));
}

Term Encoding::claim(Id pi) {
  const Node& node = form_[pi];
  return compare(node.predicate(), value(node.operands[0]), value(node.operands[1]));
}

Term Encoding::defined_claim(Id pi) {
  const Term defined = pool.both(is_defined(pi), is_defined(form_[pi].operands[1]));
  return pool.both(claim(pi), defined);
}

// The limits hold also where the node is not computed, so they must leave it a value.
Encoding::Pair Encoding::unknown(Id id, const Values& values) {
  const unsigned width = values.width();
  const bool is_limited = !values.empty() && values.contains(values.low(false));
  const Span hull = is_limited ? values.hull() : Span{0, term::ones(width)};
  const Term variable =
      pool.variable(width, hull.first, (hull.last - hull.first) & term::ones(width));
  Term is_defined = pool.truth(true);
  if (form_[id].kind == Kind::Phi) nodes_[is_defined = pool.variable(1)] = id;
  if (!is_limited || values.single()) return {variable, is_defined};
  SmallVector<Term, 2> limits;
  if (const auto pieces = values.ranges(); pieces.size() > 1) {
    Term in_one = pool.truth(false);
    for (const ConstantRange& piece : pieces) {
      const Term offset = pool.with_constant(Op::Sub, variable, piece.getLower().getZExtValue());
      const uint64_t size = (piece.getUpper() - piece.getLower()).getZExtValue();
      in_one = pool.apply(Op::Or, in_one, pool.with_constant(Op::Below, offset, size));
    }
    limits.push_back(in_one);
  }
  const KnownBits bits = values.bits();
  if (const unsigned fixed = (bits.Zero | bits.One).countr_one()) {
    const Term low = pool.with_constant(Op::And, variable, term::ones(fixed));
    limits.push_back(
        pool.with_constant(Op::Equal, low, bits.One.getZExtValue() & term::ones(fixed)));
  }
  if (const auto [modulus, residue] = values.congruence(); !isPowerOf2_64(modulus))
    limits.push_back(
        pool.with_constant(Op::Equal, pool.with_constant(Op::URem, variable, modulus), residue));
  if (!limits.empty()) limits_[variable] = std::move(limits);
  return {variable, is_defined};
}

Encoding::Pair Encoding::merge(Id id) {
  const Node& phi = form_[id];
  const auto ways = ways_into(phi.block);
  if (ways.empty()) return unknown(id, ranges_[id]);
  const auto& predecessors = form_.blocks[phi.block].predecessors;
  Pair result;
  for (const auto& [from, is_taken] : ways) {
    const Id operand = phi.operands[find(predecessors, from) - predecessors.begin()];
    if (from == ways.front().first) result = {value(operand), is_defined(operand)};
    result = {pool.choose(is_taken, value(operand), result.value),
              pool.choose(is_taken, is_defined(operand), result.is_defined)};
  }
  return result;
}

Term Encoding::binary(unsigned opcode, Term left, Term right) {
  // clang-format off
  switch (opcode) {
    case Instruction::Add: return pool.apply(Op::Add, left, right);
    case Instruction::Sub: return pool.apply(Op::Sub, left, right);
    case Instruction::Mul: return pool.apply(Op::Mul, left, right);
    case Instruction::UDiv: return pool.apply(Op::UDiv, left, right);
    case Instruction::URem: return pool.apply(Op::URem, left, right);
    case Instruction::SDiv: return pool.signed_division(Op::UDiv, left, right);
    case Instruction::SRem: return pool.signed_division(Op::URem, left, right);
    case Instruction::Shl: return pool.apply(Op::Shl, left, right);
    case Instruction::LShr: return pool.apply(Op::LShr, left, right);
    case Instruction::AShr: return pool.apply(Op::AShr, left, right);
    case Instruction::And: return pool.apply(Op::And, left, right);
    case Instruction::Or: return pool.apply(Op::Or, left, right);
    default: return pool.apply(Op::Xor, left, right);
  }
  // clang-format on
}

Term Encoding::overflows(unsigned opcode, bool is_signed, Term left, Term right) {
  if (opcode == Instruction::Add)
    return pool.apply(is_signed ? Op::AddOverflows : Op::AddWraps, left, right);
  if (opcode == Instruction::Sub)
    return pool.apply(is_signed ? Op::SubOverflows : Op::Below, left, right);
  if (opcode == Instruction::Mul)
    return pool.apply(is_signed ? Op::MulOverflows : Op::MulWraps, left, right);
  const unsigned width = pool.width(left);
  if (pool[right].op == Op::Constant && pool[right].value + 1 < width)
    return overflows(Instruction::Mul, is_signed, left,
                     pool.apply(Op::Shl, pool.constant(width, 1), right));
  const Term back =
      pool.apply(is_signed ? Op::AShr : Op::LShr, pool.apply(Op::Shl, left, right), right);
  return compare(CmpInst::ICMP_NE, left, back);
}

// Ranges count on all of these but `exact`, so none may be left out.
Term Encoding::keeps_flags(const Node& node, Term result) {
  const Term left = value(node.operands[0]);
  const Term right = value(node.operands[node.kind == Kind::Cast ? 0 : 1]);
  Term kept = pool.truth(true);
  const auto require = [&](Term claim) { kept = pool.both(kept, claim); };
  for (const bool is_signed : {false, true}) {
    if ((node.flags & no_wrap(is_signed)) == 0) continue;
    require(node.kind == Kind::Binary ? pool.negate(overflows(node.code, is_signed, left, right))
                                      : pool.apply(Op::Equal, left,
                                                   pool.resize(is_signed ? Op::SExt : Op::ZExt,
                                                               result, pool.width(left))));
  }
  if ((node.flags & kSameSign) != 0) {
    const Term other =
        node.kind == Kind::Cast ? pool.truth(false) : pool.with_constant(Op::Less, right, 0);
    require(pool.negate(pool.apply(Op::Xor, pool.with_constant(Op::Less, left, 0), other)));
  }
  const bool shifts = node.kind == Kind::Binary && Instruction::isShift(node.code);
  if (shifts) require(pool.with_constant(Op::Below, right, node.width));
  if ((node.flags & kExact) != 0)
    require(pool.apply(Op::Equal, left, pool.apply(shifts ? Op::Shl : Op::Mul, result, right)));
  return kept;
}

Encoding::Pair Encoding::encode(Id id) {
  const Node& node = form_[id];
  if (node.kind == Kind::Given) return unknown(id, form_.givens[node.value]);
  if (node.kind == Kind::Phi) return merge(id);
  const Id first = node.operands[0];
  const Id second = node.operands[node.kind == Kind::Cast ? 0 : 1];
  if (node.kind == Kind::Select) {
    const Id third = node.operands[2];
    const Term chosen = pool.choose(value(first), value(second), value(third));
    return {chosen, pool.both(is_defined(first),
                              pool.choose(value(first), is_defined(second), is_defined(third)))};
  }
  const Term inputs = pool.both(is_defined(first), is_defined(second));
  Term result = 0;
  if (node.kind == Kind::Overflows)
    return {overflows(node.code, node.flags == kNoSignedWrap, value(first), value(second)), inputs};
  if (node.kind == Kind::Compare) result = compare(node.predicate(), value(first), value(second));
  if (node.kind == Kind::Binary) result = binary(node.code, value(first), value(second));
  if (node.kind == Kind::Cast) {
    const Op extension = node.code == Instruction::SExt ? Op::SExt : Op::ZExt;
    result = pool.resize(node.code == Instruction::Trunc ? Op::Trunc : extension, value(first),
                         node.width);
  }
  return {result, pool.both(inputs, keeps_flags(node, result))};
}

}  // namespace hone::prune
