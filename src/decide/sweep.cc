#include "decide/sweep.h"

#include "algebra/algebra.h"
#include "decide/abstraction.h"
#include "decide/trials.h"

namespace hone::decide {
namespace {

using term::Node;
using term::Op;
using term::Verdict;

constexpr size_t kCandidates = 3;
constexpr size_t kSmall = 48;
constexpr size_t kMaxOpened = 400;

// How far an excerpt goes below its two terms, and below the terms that both are made from.
struct Reach {
  int own;
  int common;
};

constexpr Reach kReaches[] = {{3, 0}, {8, 0}, {12, 2}, {40, 6}};
constexpr uint64_t kWorkForPair = 50'000;

// Two terms in a Builder of their own, with variables for what both are made from.
class Excerpt {
 public:
  Excerpt(const term::Builder& source, Term one, Term other, Reach reach) : source_(source) {
    for (const Term term : opened(one, other, reach)) {
      Node node = source[term];
      for (size_t at = 0; at < node.count; ++at) node.slots[at] = copy(node.slots[at]);
      copies_[term] = terms.make(node);
    }
    first = copy(one);
    second = copy(other);
  }

  term::Builder terms;
  Term first = 0;
  Term second = 0;
  bool is_whole = true;

 private:
  static constexpr uint8_t kBoth = 3;

  struct Mark {
    uint8_t sides = 0;
    Reach left = {-1, -1};  // Negative if no opened term uses it.
  };

  // In order. Going down by index, a term's mark is complete when it is reached.
  std::vector<Term> opened(Term one, Term other, Reach reach) const {
    std::map<Term, Mark> marks;
    size_t used = 0;
    const auto add = [&](Term term, const Mark& more) {
      if (source_[term].count == 0) return;
      Mark& mark = marks[term];
      used += mark.left.own < 0 && more.left.own >= 0 ? 1 : 0;
      mark.sides |= more.sides;
      mark.left = {std::max(mark.left.own, more.left.own),
                   std::max(mark.left.common, more.left.common)};
    };
    add(one, {1, reach});
    add(other, {2, reach});
    std::vector<Term> found;
    while (used != 0 && found.size() < kMaxOpened) {
      auto [term, mark] = *marks.rbegin();
      marks.erase(term);
      const Node node = source_[term];
      used -= mark.left.own >= 0 ? 1 : 0;
      const bool is_wiring = node.op == Op::ZExt || node.op == Op::SExt || node.op == Op::Extract ||
                             node.op == Op::Concat;
      if (!is_wiring) --(mark.sides == kBoth ? mark.left.common : mark.left.own);
      if (mark.left.own >= 0 && mark.left.common >= 0) {
        found.push_back(term);
      } else {
        mark.left = {-1, -1};
      }
      for (const Term operand : node.operands()) add(operand, mark);
    }
    std::ranges::reverse(found);
    return found;
  }

  Term copy(Term term) {
    const Node node = source_[term];
    if (node.op == Op::Constant) return terms.make(node);
    if (!copies_.contains(term)) {
      copies_[term] =
          terms.with_constant(Op::And, terms.variable(node.width), source_.possible(term));
      is_whole = is_whole && node.op == Op::Variable;
    }
    return copies_[term];
  }

  const term::Builder& source_;
  std::map<Term, Term> copies_;
};

class Sweeper {
 public:
  Sweeper(term::Builder& terms, smt::Circuits& circuits, Findings& findings, double pair_seconds,
          Clock::time_point deadline)
      : terms_(terms),
        circuits_(circuits),
        findings_(findings),
        pair_seconds_(pair_seconds),
        deadline_(deadline) {}

  // A term of the first version that is equal, or else this one.
  Term merged(Term term, bool is_of_first, const Fingerprint& print) {
    if (const auto known = merged_.find(term); known != merged_.end()) return known->second;
    std::vector<Term>& alike = classes_[print.hash];
    const Node node = terms_[term];
    if (node.op == Op::ZExt) return term;
    if (is_of_first || node.count == 0) alike.push_back(term);
    if (node.count == 0 || Clock::now() > deadline_) return merged_[term] = term;
    // A value that was the same on all tests is seldom equal to another, unless that is a constant.
    std::vector<Term> candidates;
    if (print.only_value) candidates = {terms_.constant(node.width, *print.only_value)};
    if (!is_of_first)
      std::ranges::copy(std::span(alike).last(std::min(alike.size(), kCandidates)),
                        std::back_inserter(candidates));
    for (const Term earlier : candidates) {
      const Term resized = terms_.extend(Op::ZExt, earlier, node.width);
      const size_t far = terms_.known(earlier) ? 1 : 2;
      const size_t tries = print.only_value ? far : std::size(kReaches);
      if (resized == term || are_equal(term, earlier, tries)) return merged_[term] = resized;
    }
    return merged_[term] = term;
  }

 private:
  bool are_equal(Term one, Term other, size_t tries) {
    Verdict& differs = findings_.try_emplace({one, other}, Verdict::Unknown).first->second;
    if (differs == Verdict::Unknown) differs = may_differ(one, other, tries);
    return differs == Verdict::Impossible;
  }

  Verdict may_differ(Term one, Term other, size_t tries) {
    for (const Reach reach : std::span(kReaches).first(tries)) {
      Excerpt excerpt(terms_, one, other, reach);
      term::Builder& terms = excerpt.terms;
      const unsigned width = std::max(terms.width(excerpt.first), terms.width(excerpt.second));
      const Term first = terms.extend(Op::ZExt, excerpt.first, width);
      const Term claim = terms.equal(first, terms.extend(Op::ZExt, excerpt.second, width));
      if (const term::Problem problem = whole(terms, {}, {&claim, 1}); !try_some(problem, {}, 2)) {
        // A small pair is worth waiting for: if it stays apart, so does all that is made from it.
        const double seconds = pair_seconds_ * (problem.nodes.size() <= kSmall ? 16 : 1);
        if (algebra::Algebra(terms, kWorkForPair).are_equal(excerpt.first, excerpt.second))
          return Verdict::Impossible;
        const auto end = std::min(deadline_, later(Clock::now(), seconds));
        const Verdict verdict =
            solve_lazily(circuits_, for_solver(terms, {}, {&claim, 1}, Detail::Laws), end).verdict;
        if (verdict != Verdict::Possible) return verdict;
      }
      if (excerpt.is_whole) break;
    }
    return Verdict::Possible;
  }

  term::Builder& terms_;
  smt::Circuits& circuits_;
  Findings& findings_;
  double pair_seconds_;
  Clock::time_point deadline_;
  std::unordered_map<Hash, std::vector<Term>> classes_;
  std::unordered_map<Term, Term> merged_;
};

}  // namespace

Question sweep(term::Builder& terms, const Question& question, smt::Circuits& circuits,
               Findings& findings, double pair_seconds, Clock::time_point deadline) {
  const term::Problem problem = whole(terms, question.given, question.claims);
  const auto prints = fingerprints(problem);
  Sweeper sweeper(terms, circuits, findings, pair_seconds, deadline);
  std::vector<Term> swept = problem.origins;
  for (size_t at = 0; at < swept.size(); ++at) {
    Node node = problem.nodes[at];
    for (size_t slot = 0; slot < node.count; ++slot) node.slots[slot] = swept[node.slots[slot]];
    const bool is_of_first = swept[at] < question.second_starts;
    if (node.count != 0) swept[at] = terms.make(node);
    swept[at] = sweeper.merged(swept[at], is_of_first, prints[at]);
  }
  Question result = question;
  const auto replaced = [&](Term node) { return swept[node]; };
  std::ranges::transform(problem.required, result.given.begin(), replaced);
  std::ranges::transform(problem.doubted, result.claims.begin(), replaced);
  return result;
}

}  // namespace hone::decide
