#include "term/term.h"

#include <algorithm>
#include <optional>

namespace hone::term {
namespace {

std::optional<Term> with_itself(Pool& pool, Op op, Term operand) {
  switch (op) {
    case Op::And:
    case Op::Or:
      return operand;
    case Op::Sub:
    case Op::Xor:
      return pool.constant(pool.width(operand), 0);
    case Op::Equal:
    case Op::Below:
    case Op::Less:
      return pool.truth(op == Op::Equal);
    default:
      return {};
  }
}

std::optional<Term> with_known_right(Pool& pool, Op op, Term left, uint64_t right) {
  const Node inner = pool[left];
  const uint64_t all = ones(inner.width);
  if (op == Op::Sub) return pool.with_constant(Op::Add, left, -right);
  if (op == Op::Equal && inner.width == 1) return pool.with_constant(Op::Xor, left, ~right);
  if (((op == Op::And || op == Op::Mul) && right == 0) || (op == Op::Or && right == all))
    return pool.constant(inner.width, right);
  if (right == 0 && op >= Op::Below) {
    return op == Op::Less ? std::nullopt : std::optional(pool.truth(false));
  }
  uint64_t neutral = op == Op::Mul || op == Op::UDiv ? 1 : 0;
  if (op == Op::And) neutral = all;
  if (op < Op::Equal && op != Op::URem && right == neutral) return left;
  if (op < Op::Equal && commutes(op) && inner.op == op && pool[inner.slots[1]].op == Op::Constant)
    return pool.apply(op, inner.slots[0], pool.with_constant(op, inner.slots[1], right));
  return {};
}

// A minus sign moves outwards, where it may meet another.
std::optional<Term> with_opposites(Pool& pool, Op op, Term left, Term right) {
  const auto is_opposite = [&](Term term) {
    return pool[term].op == Op::Sub && pool.is(pool[term].slots[0], 0);
  };
  if (commutes(op) && is_opposite(left)) std::swap(left, right);
  if (!is_opposite(right)) return {};
  const Term zero = pool[right].slots[0];
  const Term plain = pool[right].slots[1];
  if (op == Op::Add || op == Op::Sub)
    return pool.apply(op == Op::Add ? Op::Sub : Op::Add, left, plain);
  if (op == Op::Mul) return pool.apply(Op::Sub, zero, pool.apply(Op::Mul, left, plain));
  return {};
}

}  // namespace

bool commutes(Op op) {
  constexpr Op kCommuting[] = {Op::Add,          Op::Mul,          Op::And,      Op::Or,
                               Op::Xor,          Op::Equal,        Op::AddWraps, Op::MulWraps,
                               Op::AddOverflows, Op::MulOverflows, Op::MulHigh,  Op::MulHighSigned};
  return std::ranges::count(kCommuting, op) != 0;
}

size_t NodeHash::operator()(const Node& node) const {
  uint64_t hash =
      node.value + (static_cast<uint64_t>(node.op) << 56) + (uint64_t{node.width} << 48);
  for (const Term operand : node.slots) hash = (hash ^ (hash >> 31) ^ operand) * 0x9e3779b97f4a7c15;
  return hash;
}

bool Pool::is(Term term, uint64_t value) const {
  return nodes_[term].op == Op::Constant && nodes_[term].value == value;
}

Term Pool::add(const Node& node) {
  const Term term = nodes_.size();
  Term newest = node.op == Op::Variable ? term : 0;
  for (const Term operand : node.operands()) newest = std::max(newest, newest_[operand]);
  nodes_.push_back(node);
  newest_.push_back(newest);
  return term;
}

Term Pool::share(Node node) {
  const auto is_known = [&](Term term) { return nodes_[term].op == Op::Constant; };
  if (node.count != 0 && std::ranges::all_of(node.operands(), is_known)) {
    std::array<const uint64_t*, 3> values = {};
    std::ranges::transform(node.operands(), values.begin(),
                           [&](Term term) { return &nodes_[term].value; });
    uint64_t result = 0;
    evaluate(node, width(node.slots[0]), values, {&result, 1});
    node = {.op = Op::Constant, .width = node.width, .value = result};
  }
  const auto [place, is_new] = shared_.try_emplace(node, nodes_.size());
  if (is_new) add(node);
  return place->second;
}

Term Pool::constant(unsigned width, uint64_t value) {
  return share(
      {.op = Op::Constant, .width = static_cast<uint8_t>(width), .value = value & ones(width)});
}

Term Pool::variable(unsigned width, uint64_t first, uint64_t span) {
  const bool is_free = span >= ones(width);
  return add({.op = Op::Variable,
              .width = static_cast<uint8_t>(width),
              .value = is_free ? 0 : first,
              .span = std::min(span, ones(width))});
}

Term Pool::resize(Op op, Term operand, unsigned width) {
  if (width == this->width(operand)) return operand;
  return share({op, static_cast<uint8_t>(width), 1, {operand}});
}

Term Pool::apply(Op op, Term left, Term right) {
  const auto order = [&](Term term) { return std::pair(nodes_[term].op == Op::Constant, term); };
  if (commutes(op) && order(left) > order(right)) std::swap(left, right);
  std::optional<Term> simpler;
  if (left == right) {
    simpler = with_itself(*this, op, left);
  } else if (nodes_[right].op == Op::Constant && nodes_[left].op != Op::Constant) {
    simpler = with_known_right(*this, op, left, nodes_[right].value);
  }
  if (!simpler) simpler = with_opposites(*this, op, left, right);
  if (simpler) return *simpler;
  return share({op, op >= Op::Equal ? uint8_t{1} : nodes_[left].width, 2, {left, right}});
}

Term Pool::with_constant(Op op, Term left, uint64_t right) {
  return apply(op, left, constant(width(left), right));
}

Term Pool::choose(Term condition, Term if_true, Term if_false) {
  if (is(condition, 1) || if_true == if_false) return if_true;
  if (is(condition, 0)) return if_false;
  if (width(if_true) == 1) {
    if (is(if_false, 0)) return both(condition, if_true);
    if (is(if_false, 1)) return implies(condition, if_true);
    if (is(if_true, 0)) return both(negate(condition), if_false);
    if (is(if_true, 1)) return apply(Op::Or, condition, if_false);
  }
  return share({Op::Choose, nodes_[if_true].width, 3, {condition, if_true, if_false}});
}

Term Pool::signed_division(Op unsigned_op, Term left, Term right) {
  const auto is_negative = [&](Term term) { return with_constant(Op::Less, term, 0); };
  const auto opposite_if = [&](Term condition, Term term) {
    return choose(condition, apply(Op::Sub, constant(width(term), 0), term), term);
  };
  Term flips = is_negative(left);
  const Term dividend = opposite_if(flips, left);
  const Term magnitude = apply(unsigned_op, dividend, opposite_if(is_negative(right), right));
  if (unsigned_op == Op::UDiv) flips = apply(Op::Xor, flips, is_negative(right));
  return opposite_if(flips, magnitude);
}

Term Pool::rebuild(const Node& node) {
  if (node.op > Op::Choose) return share(node);
  if (node.count == 1) return resize(node.op, node.slots[0], node.width);
  if (node.count == 2) return apply(node.op, node.slots[0], node.slots[1]);
  return choose(node.slots[0], node.slots[1], node.slots[2]);
}

Term Pool::substitute(Term term, Term oldest, std::unordered_map<Term, Term>& replacements) {
  const auto stays = [&](Term each) { return newest_[each] < oldest || nodes_[each].count == 0; };
  std::vector<Term> waiting = {term};
  while (!waiting.empty()) {
    const Term next = waiting.back();
    if (stays(next)) replacements.try_emplace(next, next);
    if (replacements.contains(next)) {
      waiting.pop_back();
      continue;
    }
    Node node = nodes_[next];
    for (Term& operand : std::span(node.slots).first(node.count)) {
      const auto found = replacements.find(operand);
      if (found == replacements.end()) {
        waiting.push_back(operand);
      } else {
        operand = found->second;
      }
    }
    if (waiting.back() == next) replacements[next] = rebuild(node);
  }
  return replacements[term];
}

std::vector<Term> Pool::conjuncts(Term claim, size_t most) {
  std::vector<Term> parts = {claim};
  for (size_t at = 0, steps = 0; at < parts.size() && steps < most;) {
    const Node node = nodes_[parts[at]];
    const Node inner = nodes_[node.slots[0]];
    if (node.op == Op::And) {
      parts[at] = node.slots[0];
      parts.push_back(node.slots[1]);
      ++steps;
    } else if (node.op == Op::Xor && is(node.slots[1], 1) && inner.op == Op::Or) {
      parts[at] = negate(inner.slots[0]);
      parts.push_back(negate(inner.slots[1]));
      ++steps;
    } else {
      ++at;
    }
  }
  std::erase_if(parts, [&](Term part) { return is(part, 1); });
  return parts;
}

std::vector<Term> Pool::variables(Term term, size_t most) const {
  std::vector<Term> seen = {term};
  for (size_t at = 0; at < seen.size() && seen.size() < most; ++at) {
    for (const Term operand : nodes_[seen[at]].operands()) {
      if (nodes_[operand].op != Op::Constant && std::ranges::find(seen, operand) == seen.end())
        seen.push_back(operand);
    }
  }
  std::erase_if(seen, [&](Term each) { return nodes_[each].op != Op::Variable; });
  return seen;
}

}  // namespace hone::term
