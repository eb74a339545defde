#include "decide/abstraction.h"

#include <algorithm>
#include <set>
#include <utility>

#include "decide/laws.h"

namespace hone::decide {

using term::Builder;
using term::Node;
using term::Op;

constexpr size_t kMaxPairs = 3000;
constexpr int kLazyRounds = 24;

namespace {

bool is_hidden(const Builder& terms, Term term, Detail detail) {
  const Node node = terms[term];
  // Z3's circuit for a fused product has too many cases for tests to vouch for it.
  const bool is_fused = node.op == Op::Float && node.count == 3;
  return node.op == Op::Memory || is_fused || (detail == Detail::Laws && is_hard(terms, term));
}

// Laws bring in further hidden terms, but the laws of those bring in none that help.
void add_laws(Builder& terms, std::vector<Term>& given, std::span<const Term> doubted,
              Detail detail) {
  std::set<Term> hidden;
  size_t pairs = 0;
  for (int round = 0; round < 2; ++round) {
    for (const Term term : whole(terms, given, doubted).origins) {
      if (!is_hidden(terms, term, detail) || hidden.contains(term)) continue;
      std::ranges::copy(laws_of(terms, term), std::back_inserter(given));
      for (auto other = hidden.rbegin(); other != hidden.rend() && pairs < kMaxPairs; ++other) {
        const Term law = law_between(terms, term, *other).value_or(terms.truth(true));
        if (terms.is(law, 1)) continue;
        given.push_back(law);
        ++pairs;
      }
      hidden.insert(term);
    }
  }
}

}  // namespace

term::Problem for_solver(Builder& terms, std::vector<Term> given, std::span<const Term> doubted,
                         Detail detail) {
  add_laws(terms, given, doubted, detail);
  term::Problem problem = whole(terms, given, doubted);
  const auto add = [&](const Node& node) {
    problem.nodes.push_back(node);
    return static_cast<Term>(problem.nodes.size() - 1);
  };
  const auto equate = [&](Term one, Term other) {
    problem.required.push_back(add({Op::Equal, 1, 2, {one, other}}));
  };
  std::map<Term, Term> bytes;
  // The Builder drops laws that it knows, about bits that are 0 and about reads that overlap.
  for (Term node = 0; node < problem.origins.size(); ++node) {
    const Term term = problem.origins[node];
    const uint8_t width = problem.nodes[node].width;
    if (is_hidden(terms, term, detail)) problem.nodes[node] = {Op::Variable, width};
    if (problem.nodes[node].op == Op::Variable && terms.possible(term) != term::ones(width))
      equate(node, add({Op::And,
                        width,
                        2,
                        {node, add({Op::Constant, width, 0, {}, terms.possible(term)})}}));
    for (unsigned low = 0; terms[term].op == Op::Memory && low < width; low += 8) {
      const Term byte = add({Op::Extract, 8, 1, {node}, low});
      const auto [first, is_new] = bytes.emplace(terms.extract(term, low, 8), byte);
      if (!is_new) equate(byte, first->second);
    }
  }
  return problem;
}

smt::Solution solve_lazily(smt::Circuits& circuits, term::Problem problem,
                           Clock::time_point deadline) {
  std::vector<Term> waiting = std::exchange(problem.required, {});
  for (int round = 1;; ++round) {
    smt::Solution solution = circuits.solve(problem, seconds_between(Clock::now(), deadline));
    if (solution.verdict != term::Verdict::Possible) return solution;
    std::vector<uint64_t>& values = solution.values;
    for (size_t at = 0; at < values.size(); ++at) {
      const Node& node = problem.nodes[at];
      if (node.op != Op::Variable)
        values[at] = evaluate(node, problem.nodes[node.slots[0]].width, values);
    }
    auto broken =
        std::ranges::partition(waiting, [&](Term claim) { return values[claim] != 0; }).begin();
    if (broken == waiting.end()) return solution;
    if (round == kLazyRounds) broken = waiting.begin();
    problem.required.insert(problem.required.end(), broken, waiting.end());
    waiting.erase(broken, waiting.end());
  }
}

}  // namespace hone::decide
