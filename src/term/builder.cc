#include "term/builder.h"

#include <algorithm>
#include <bit>

namespace hone::term {
namespace {

// Rules that would nest deeper are not applied, and a sum is opened no further.
constexpr int kMaxDepth = 200;
constexpr int kMaxSumSteps = 200;

uint64_t up_to(uint64_t bound) { return bound == 0 ? 0 : ones(std::bit_width(bound)); }
uint64_t from_lowest(uint64_t bits) { return bits | -bits; }

}  // namespace

void Sum::add(const Sum& other, uint64_t times) {
  constant += other.constant * times;
  for (const auto& [term, factor] : other.factors) {
    factors[term] += factor * times;
    if (factors[term] == 0) factors.erase(term);
  }
}

std::optional<uint64_t> Builder::known(Term term) const {
  return pool_[term].op == Op::Constant ? std::optional(pool_[term].value) : std::nullopt;
}

Builder::Facts Builder::facts_of(const Node& node) const {
  const uint64_t all = ones(node.width);
  if (node.count == 0) return {node.op == Op::Constant ? node.value : all, 0};
  const auto [a, a_seams] = facts_[node.slots[0]];
  const auto [b, b_seams] = facts_[node.slots[1]];
  const auto [c, c_seams] = facts_[node.slots[2]];
  const unsigned from = width(node.slots[0]);
  const uint64_t seam = uint64_t{1} << (from % kMaxWidth);
  const uint64_t shift = std::min<uint64_t>(known(node.slots[1]).value_or(0), kMaxWidth - 1);
  // A seam runs through an operation if cutting each operand there is free, or if it is at half.
  const auto cuts = [&](Term operand) {
    const Node& inner =
        pool_[operand].op == Op::Extract ? pool_[pool_[operand].slots[0]] : pool_[operand];
    return inner.count == 0 || inner.op == Op::Memory
               ? all
               : seams(operand) | (uint64_t{1} << (kMaxWidth / 2));
  };
  const uint64_t shared = (a_seams | b_seams) & cuts(node.slots[0]) & cuts(node.slots[1]);
  uint64_t largest = 0;
  // clang-format off
  switch (node.op) {
    case Op::ZExt: return {a, a_seams | seam};
    case Op::SExt: return {a | -seam, a_seams | seam};
    case Op::Extract: return {a >> node.value, (a_seams >> node.value) & ~uint64_t{1}};
    case Op::Concat: return {a | (b << from), a_seams | seam | (b_seams << from)};
    case Op::And: return {a & b, shared};
    case Op::Or:
    case Op::Xor: return {a | b, shared};
    case Op::Choose: return {b | c, b_seams | c_seams};
    case Op::Add: return {(__builtin_add_overflow(a, b, &largest) ? all : up_to(largest)) & from_lowest(a | b), shared};
    case Op::Sub: return {from_lowest(a | b), shared};
    case Op::Mul: return {(__builtin_mul_overflow(a, b, &largest) ? all : up_to(largest)) & from_lowest((a & -a) * (b & -b)), shared};
    case Op::Shl: return shift == 0 ? Facts{from_lowest(a), 0} : Facts{a << shift, (a_seams | 1) << shift};
    case Op::LShr: return {up_to(a), 0};
    case Op::UDiv: return {shift == 0 ? all : up_to(a / b), 0};
    case Op::URem: return {up_to(shift == 0 ? a : std::min(a, b - 1)), 0};
    case Op::Popcount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {up_to(from), 0};
    case Op::Deposit: return {b, 0};
    default: return {all, 0};
  }
  // clang-format on
}

Term Builder::noted(Term term) {
  while (facts_.size() < pool_.size()) {
    const Node& node = pool_[facts_.size()];
    const auto [possible, seams] = facts_of(node);
    facts_.push_back({possible & ones(node.width), seams & ones(node.width)});
  }
  return term;
}

Term Builder::make(Node node) {
  if (node.op == Op::Constant) return constant(node.width, node.value);
  const auto order = [&](Term term) { return std::pair(known(term).has_value(), term); };
  if (commutes(node.op) && order(node.slots[0]) > order(node.slots[1]))
    std::swap(node.slots[0], node.slots[1]);
  std::optional<Term> term;
  if (const auto found = made_.find(node); found != made_.end()) term = found->second;
  if (!term) {
    const auto varies = [&](Term operand) { return !known(operand); };
    ++depth_;
    if (depth_ < kMaxDepth && std::ranges::any_of(node.operands(), varies))
      term = simplify(*this, node);
    --depth_;
    if (!term) term = noted(pool_.rebuild(node));
    if (possible(*term) == 0) term = constant(node.width, 0);
    made_.emplace(node, *term);
  }
  const auto same = equals_.find(*term);
  return same == equals_.end() ? *term : same->second;
}

Term Builder::apply(Op op, Term operand) { return make({op, pool_[operand].width, 1, {operand}}); }

Term Builder::apply(Op op, Term left, Term right) {
  const bool compares = op >= Op::Equal && op < Op::Choose;
  return make({op, compares ? uint8_t{1} : pool_[left].width, 2, {left, right}});
}

Term Builder::with_constant(Op op, Term left, uint64_t right) {
  return apply(op, left, constant(width(left), right));
}

Term Builder::choose(Term condition, Term if_true, Term if_false) {
  return make({Op::Choose, pool_[if_true].width, 3, {condition, if_true, if_false}});
}

Term Builder::extend(Op op, Term operand, unsigned width) {
  if (width <= this->width(operand)) return extract(operand, 0, width);
  return make({op, static_cast<uint8_t>(width), 1, {operand}});
}

Term Builder::extract(Term operand, unsigned low, unsigned width) {
  if (width == this->width(operand)) return operand;
  return make({Op::Extract, static_cast<uint8_t>(width), 1, {operand}, low});
}

Term Builder::concat(Term low, Term high) {
  return make({Op::Concat, static_cast<uint8_t>(width(low) + width(high)), 2, {low, high}});
}

Term Builder::insert(Term whole, unsigned low, Term part) {
  const unsigned end = low + width(part);
  if (end < width(whole)) part = concat(part, extract(whole, end, width(whole) - end));
  return low == 0 ? part : concat(extract(whole, 0, low), part);
}

Term Builder::overlay(Term old, Term value, Term distance) {
  return make({Op::Overlay, pool_[old].width, 3, {old, value, distance}, width(value) / 8});
}

Term Builder::is_nan(Term real) {
  const Term size = with_constant(Op::And, real, ones(width(real) - 1));
  return apply(Op::Below, constant(width(real), infinity(width(real))), size);
}

Term Builder::select(Term index, std::span<const Term> entries) {
  if (const auto at = known(index)) return entries[std::min<uint64_t>(*at, entries.size() - 1)];
  std::vector<Term> level(entries.begin(), entries.end());
  level.resize(std::bit_ceil(level.size()), entries.back());
  const uint64_t last = level.size() - 1;
  for (unsigned bit = 0; level.size() > 1; ++bit) {
    const Term odd = bit < width(index) ? extract(index, bit, 1) : truth(false);
    for (size_t at = 0; at < level.size(); at += 2)
      level[at / 2] = choose(odd, level[at + 1], level[at]);
    level.resize(level.size() / 2);
  }
  if (possible(index) <= last) return level[0];
  return choose(with_constant(Op::Below, index, last + 1), level[0], entries.back());
}

Sum Builder::sum(Term term) const {
  Sum result;
  std::map<Term, uint64_t> waiting = {{term, 1}};
  for (int steps = 0; !waiting.empty(); ++steps) {
    const auto [next, factor] = *waiting.rbegin();
    waiting.erase(next);
    const Node& node = pool_[next];
    const auto right = node.count == 2 ? known(node.slots[1]) : std::nullopt;
    const bool adds =
        node.op == Op::Add || node.op == Op::Sub ||
        (node.op == Op::Or && (possible(node.slots[0]) & possible(node.slots[1])) == 0);
    if (node.op == Op::Constant) {
      result.constant += factor * node.value;
    } else if (adds && steps < kMaxSumSteps) {
      waiting[node.slots[0]] += factor;
      waiting[node.slots[1]] += node.op == Op::Sub ? -factor : factor;
    } else if (right && (node.op == Op::Mul || (node.op == Op::Shl && *right < node.width))) {
      waiting[node.slots[0]] += node.op == Op::Mul ? factor * *right : factor << *right;
    } else if ((factor & ones(node.width)) != 0) {
      result.factors[next] = factor;
    }
  }
  return result;
}

Term Builder::total(const Sum& sum, unsigned width) {
  // A distance and its opposite share their varying part.
  if (sum.factors.size() > 1 && (sum.factors.begin()->second & sign_bit(width)) != 0 &&
      (-sum.factors.begin()->second & sign_bit(width)) == 0) {
    Sum opposite = {{}, sum.constant};
    opposite.add(sum, -1);
    const Term varying = total(opposite, width);
    return apply(Op::Sub, constant(width, sum.constant), varying);
  }
  Term result = constant(width, 0);
  for (const auto& [term, factor] : sum.factors) {
    const bool falls = (factor & sign_bit(width)) != 0;
    const Term part = with_constant(Op::Mul, term, falls ? -factor : factor);
    result = apply(falls ? Op::Sub : Op::Add, result, part);
  }
  return with_constant(Op::Add, result, sum.constant);
}

}  // namespace hone::term
