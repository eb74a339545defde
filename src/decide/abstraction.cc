#include "decide/abstraction.h"

#include <algorithm>
#include <bit>
#include <set>

namespace hone::decide {
namespace {

using term::Builder;
using term::kMaxWidth;
using term::Node;
using term::Op;

constexpr int kEasyBits = 10;
constexpr int kEasyRuns = 2;
constexpr size_t kMaxPairs = 3000;

bool divides(Op op) { return op == Op::UDiv || op == Op::URem; }
bool divides_signed(Op op) { return op == Op::SDiv || op == Op::SRem; }

uint64_t inverse(uint64_t odd) {
  uint64_t result = odd;
  for (int step = 0; step < 5; ++step) result *= 2 - (odd * result);
  return result;
}

// Multiplying by the inverse maps the multiples of an odd number to the smallest numbers, and the
// rotation moves what is left of an even one to the top.
Term is_multiple(Builder& terms, Term value, uint64_t divisor, bool is_signed) {
  const unsigned width = terms.width(value);
  const unsigned twos = std::countr_zero(divisor);
  const uint64_t odd = divisor >> twos;
  const uint64_t bias = is_signed ? (term::ones(width - 1) / odd) >> twos << twos : 0;
  const uint64_t largest = is_signed ? (2 * bias) >> twos : term::ones(width) / divisor;
  Term mapped = terms.with_constant(Op::Add, terms.with_constant(Op::Mul, value, inverse(odd)), bias);
  if (twos != 0) {
    const Term low = terms.extract(mapped, 0, twos);
    mapped = terms.concat(terms.extract(mapped, twos, width - twos), low);
  }
  return terms.with_constant(Op::Below, mapped, largest + 1);
}

std::vector<Term> laws_of_division(Builder& terms, Term result, const Node& node) {
  const auto [a, b, third] = node.slots;
  const bool is_rest = node.op == Op::URem;
  const Term mask = terms.with_constant(Op::Add, b, -1);
  const Term is_zero = terms.with_constant(Op::Equal, b, 0);
  const Term is_power = terms.both(terms.negate(is_zero), terms.with_constant(Op::Equal, terms.both(b, mask), 0));
  const Term shifted = is_rest ? terms.both(a, mask) : terms.apply(Op::LShr, a, terms.apply(Op::TrailingZeros, b));
  const Term is_small = terms.apply(Op::Below, a, b);
  return {terms.implies(is_power, terms.equal(result, shifted)),
          terms.either(is_zero, terms.negate(terms.apply(Op::Below, a, result))),
          terms.either(is_zero, is_rest ? terms.apply(Op::Below, result, b) : terms.truth(true)),
          terms.equal(is_small, is_rest ? terms.both(terms.negate(is_zero), terms.equal(result, a)) : terms.with_constant(Op::Equal, result, 0))};
}

// The same division of the sizes, with the sign put back.
Term by_sizes(Builder& terms, const Node& node) {
  const auto [a, b, third] = node.slots;
  const auto opposite_if = [&](Term condition, Term value) {
    return terms.choose(condition, terms.apply(Op::Sub, terms.constant(node.width, 0), value), value);
  };
  const Term dividend = opposite_if(terms.sign(a), a);
  const Term size = terms.apply(node.op == Op::SDiv ? Op::UDiv : Op::URem, dividend, opposite_if(terms.sign(b), b));
  return opposite_if(node.op == Op::SDiv ? terms.apply(Op::Xor, terms.sign(a), terms.sign(b)) : terms.sign(a), size);
}

}  // namespace

bool is_hard(const Builder& terms, Term term) {
  const Node node = terms[term];
  const auto is_easy = [&](Term operand) {
    const uint64_t bits = terms.possible(operand);
    return std::popcount(bits) <= kEasyBits && !terms.known(operand);
  };
  if (divides(node.op) || divides_signed(node.op)) return !is_easy(node.slots[0]);
  if (node.op != Op::Mul) {
    return node.op == Op::MulHigh || node.op == Op::MulHighSigned || node.op == Op::LongDivide || node.op == Op::Float;
  }
  if (const auto factor = terms.known(node.slots[1]))
    return std::popcount(*factor & ~(*factor << 1)) > kEasyRuns && !is_easy(node.slots[0]);
  return terms.possible(node.slots[0]) > 3 && terms.possible(node.slots[1]) > 3;
}

std::vector<Term> laws_of(Builder& terms, Term term) {
  const Node node = terms[term];
  const auto [a, b, third] = node.slots;
  std::vector<Term> laws;
  if (divides(node.op)) laws = laws_of_division(terms, term, node);
  if (divides_signed(node.op)) laws = {terms.equal(term, by_sizes(terms, node))};
  const uint64_t divisor = node.op == Op::URem || node.op == Op::SRem ? terms.known(b).value_or(0) : 0;
  if (std::popcount(divisor) > 1 && (node.op == Op::URem || divisor < term::sign_bit(node.width))) {
    laws.push_back(terms.equal(terms.with_constant(Op::Equal, term, 0), is_multiple(terms, a, divisor, node.op == Op::SRem)));
  }
  if (node.op == Op::Mul && !terms.known(b)) {
    for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)}) {
      const Term small = terms.both(terms.extend(Op::SExt, terms.extract(one, 0, 1), node.width), other);
      laws.push_back(terms.implies(terms.with_constant(Op::Below, one, 2), terms.equal(term, small)));
    }
  }
  return laws;
}

std::optional<Term> law_between(Builder& terms, Term one, Term other) {
  const Node first = terms[one];
  const Node second = terms[other];
  if (first.op != second.op || first.value != second.value) return {};
  if (first.op == Op::Memory) {
    term::Sum distance = terms.sum(first.slots[0]);
    distance.add(terms.sum(second.slots[0]), -1);
    return terms.equal(one, terms.overlay(one, other, terms.total(distance, kMaxWidth)));
  }
  // A product's low bits depend on the factors' low bits alone, and a quotient on no width.
  const bool is_flexible = first.op == Op::Mul || divides(first.op);
  if (!is_flexible && (first.width != second.width || terms.width(first.slots[0]) != terms.width(second.slots[0])))
    return {};
  const auto same = [&](Term a, Term b) {
    const auto [narrow, wide] = std::minmax({terms.width(a), terms.width(b)});
    const Term left = terms.extend(Op::ZExt, a, first.op == Op::Mul ? narrow : wide);
    return terms.equal(left, terms.extend(Op::ZExt, b, terms.width(left)));
  };
  Term agree = terms.both(same(first.slots[0], second.slots[0]), first.count > 1 ? same(first.slots[1], second.slots[1]) : terms.truth(true));
  const auto real = static_cast<term::Real>(first.value ^ term::kAnyNan);
  if (commutes(first.op) || (first.op == Op::Float && first.value >= term::kAnyNan &&
       (real == term::Real::Add || real == term::Real::Mul || real == term::Real::Fma))) {
    const Term crossed = same(first.slots[0], second.slots[1]);
    agree = terms.either(agree, terms.both(crossed, same(first.slots[1], second.slots[0])));
  }
  if (first.count == 3) agree = terms.both(agree, same(first.slots[2], second.slots[2]));
  if (first.op == Op::UDiv) agree = terms.both(agree, terms.negate(terms.with_constant(Op::Equal, first.slots[1], 0)));
  return terms.implies(agree, same(one, other));
}

term::Problem for_solver(Builder& terms, std::vector<Term> given, std::span<const Term> doubted, Detail detail, size_t most) {
  const auto is_hidden = [&](Term term) {
    return terms[term].op == Op::Memory || (detail == Detail::Laws && is_hard(terms, term));
  };
  // Laws bring in further such terms, but the laws of those bring in none that help.
  std::set<Term> hidden;
  size_t pairs = 0;
  for (int round = 0; round < 2; ++round) {
    const term::Problem so_far = pose(terms.pool(), given, doubted, most);
    const size_t known = terms.pool().size();
    const size_t count = given.size();
    for (const Term term : so_far.origins) {
      if (!is_hidden(term) || hidden.contains(term)) continue;
      std::ranges::copy(laws_of(terms, term), std::back_inserter(given));
      for (auto other = hidden.rbegin(); other != hidden.rend() && pairs < kMaxPairs; ++other) {
        const Term law = law_between(terms, term, *other).value_or(terms.truth(true));
        if (terms.is(law, 1)) continue;
        given.push_back(law);
        ++pairs;
      }
      hidden.insert(term);
    }
    most += terms.pool().size() - known + (12 * (given.size() - count));
  }
  term::Problem problem = pose(terms.pool(), given, doubted, std::min(most, terms.pool().size()));
  const auto add = [&](const Node& node) {
    problem.nodes.push_back(node);
    return static_cast<Term>(problem.nodes.size() - 1);
  };
  for (Term node = 0; node < problem.origins.size(); ++node) {
    const Term term = problem.origins[node];
    const uint8_t width = problem.nodes[node].width;
    if (is_hidden(term)) problem.nodes[node] = {Op::Variable, width};
    // The Builder may have used what it knows of the bits, and so dropped a law.
    if (problem.nodes[node].op != Op::Variable || terms.possible(term) == term::ones(width)) continue;
    const Term possible = add({Op::And, width, 2, {node, add({Op::Constant, width, 0, {}, terms.possible(term)})}});
    problem.required.push_back(add({Op::Equal, 1, 2, {node, possible}}));
  }
  return problem;
}

}  // namespace hone::decide
