#include "decide/sweep.h"

#include <ranges>
#include <unordered_set>

#include "decide/abstraction.h"
#include "decide/trials.h"

namespace hone::decide {
namespace {

using term::Op;
using term::Verdict;

constexpr size_t kCandidates = 3;
constexpr size_t kDepths[] = {24, 400};
constexpr double kSecondsForPair = 0.2;

class Sweeper {
 public:
  Sweeper(term::Builder& terms, algebra::Algebra& algebra, smt::Circuits& circuits, Clock::time_point deadline)
      : terms_(terms), algebra_(algebra), circuits_(circuits), deadline_(deadline) {}

  // An earlier term that is equal, or else this one.
  Term merged(Term term, Hash fingerprint, bool is_steady) {
    if (const auto known = merged_.find(term); known != merged_.end()) return known->second;
    std::vector<Term>& alike = classes_[fingerprint];
    const term::Node node = terms_[term];
    const bool is_plain = node.count == 0 || node.op == Op::ZExt || Clock::now() > deadline_;
    const size_t count = is_plain ? 0 : std::min(alike.size(), kCandidates);
    // Rare conditions all look alike, and are seldom equal.
    for (const bool asks_solver : {false, true}) {
      for (size_t back = 1; back <= count && !(asks_solver && is_steady); ++back) {
        const Term earlier = alike[alike.size() - back];
        const Term resized = terms_.extend(Op::ZExt, earlier, node.width);
        if (resized == term) return merged_[term] = term;
        if (asks_solver ? solver_equates(term, resized) : algebra_.are_equal(term, earlier))
          return merged_[term] = resized;
      }
    }
    if (node.op != Op::ZExt) alike.push_back(term);
    return merged_[term] = term;
  }

 private:
  bool solver_equates(Term one, Term other) {
    const Term claim = terms_.equal(one, other);
    for (const size_t most : kDepths) {
      const term::Problem problem = for_solver(terms_, {}, {&claim, 1}, Detail::Laws, most);
      const double seconds = std::min(kSecondsForPair, seconds_between(Clock::now(), deadline_));
      const Verdict verdict = circuits_.solve(problem, seconds).verdict;
      if (verdict != Verdict::Possible || problem.origins.size() <= most) return verdict == Verdict::Impossible;
    }
    return false;
  }

  term::Builder& terms_;
  algebra::Algebra& algebra_;
  smt::Circuits& circuits_;
  Clock::time_point deadline_;
  std::unordered_map<Hash, std::vector<Term>> classes_;
  std::unordered_map<Term, Term> merged_;
};

}  // namespace

Question sweep(term::Builder& terms, const Question& question, algebra::Algebra& algebra,
               smt::Circuits& circuits, Clock::time_point deadline) {
  const term::Problem problem = whole(terms, question.given, question.claims);
  const auto prints = fingerprints(problem);
  Sweeper sweeper(terms, algebra, circuits, deadline);
  std::vector<Term> swept = problem.origins;
  for (size_t at = 0; at < swept.size(); ++at) {
    term::Node node = problem.nodes[at];
    for (size_t slot = 0; slot < node.count; ++slot) node.slots[slot] = swept[node.slots[slot]];
    swept[at] = sweeper.merged(node.count == 0 ? swept[at] : terms.make(node), prints[at].first, prints[at].second);
  }
  Question result = question;
  const auto replaced = [&](Term node) { return swept[node]; };
  std::ranges::transform(problem.required, result.given.begin(), replaced);
  std::ranges::transform(problem.doubted, result.claims.begin(), replaced);
  return result;
}

}  // namespace hone::decide
