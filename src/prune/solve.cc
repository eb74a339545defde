// Asks the solver about each test that is left, first as it is, and then with loop invariants.
#include "prune/describe.h"
#include "prune/induction.h"
#include "prune/verdict.h"

namespace hone::prune {

using namespace llvm;
using Result = term::Verdict;

namespace {

// Work is counted in the solver's units, and granted for each function by what it holds.
constexpr int64_t kWorkForChecks = 400'000;
constexpr int64_t kWorkPerCheck = 2'000;
constexpr int64_t kWorkForBranches = 20'000;
constexpr int64_t kWorkPerNode = 4;

constexpr size_t kMaxGoalParts = 10;

// An outcome that a test may never have.
struct Doubt {
  const Test* test;
  bool outcome;
  Term goal;
};

class Prover {
 public:
  Prover(const Knowledge& known, bool explains, Verdicts& verdicts)
      : form_(known.form),
        ranges_(known.ranges),
        explains_(explains),
        verdicts_(verdicts),
        encoding_(form_, ranges_),
        premises_(form_, encoding_),
        questions_(encoding_.pool),
        induction_(form_, ranges_, encoding_, premises_, questions_) {}

  void run(ArrayRef<const Test*> tests, int64_t work) {
    questions_.grant(work);
    std::vector<Doubt> in_loops;
    std::vector<const Test*> open;
    for (const Test* test : tests) {
      for (const bool outcome : {true, false}) {
        if (test->fails_if == !outcome || verdict_of(*test).outcome) continue;
        const Term holds = encoding_.pool.with_constant(
            term::Op::Equal, encoding_.value(test->condition), outcome ? 1 : 0);
        const Doubt doubt = {test, outcome,
                             encoding_.pool.both(holds, encoding_.is_defined(test->condition))};
        if (!needs_induction(doubt)) continue;
        in_loops.push_back(doubt);
        open.push_back(test);
      }
    }
    if (in_loops.empty()) return;
    Guesses guesses(form_, ranges_, encoding_, open);
    for (const Doubt& doubt : in_loops) {
      if (!verdict_of(*doubt.test).outcome) prove_by_induction(doubt, guesses);
    }
  }

 private:
  Verdict& verdict_of(const Test& test) { return verdicts_[&test - form_.tests.data()]; }

  Relevant about(const Doubt& doubt, const Invariants& assumed) {
    return questions_.has_work_left() ? premises_.about(doubt.goal, doubt.test->block, assumed)
                                      : Relevant();
  }

  std::vector<Term> required(const Doubt& doubt, const Relevant& relevant) {
    std::vector<Term> claims = encoding_.pool.conjuncts(doubt.goal, kMaxGoalParts);
    append_range(claims, relevant.formulas());
    return claims;
  }

  bool has_witness(const Doubt& doubt, const Invariants& assumed) {
    return questions_.search(required(doubt, about(doubt, assumed))).verdict == Result::Possible;
  }

  // Tries without invariants first.
  bool needs_induction(const Doubt& doubt) {
    const Relevant relevant = about(doubt, Invariants());
    const Result result = questions_.decide(required(doubt, relevant));
    conclude(doubt, relevant, result);
    return result != Result::Impossible && !relevant.headers.empty() &&
           !has_witness(doubt, induction_.first_round());
  }

  // Guesses are worth proving only for as long as they would settle the doubt.
  void prove_by_induction(const Doubt& doubt, Guesses& guesses) {
    induction_.guess(about(doubt, induction_.guesses()).headers, guesses);
    for (;;) {
      const Relevant relevant = about(doubt, induction_.guesses());
      Result result = questions_.decide(required(doubt, relevant));
      const bool would_do = result == Result::Impossible;
      if (would_do) result = induction_.confirm(relevant);
      if (would_do && result == Result::Possible) continue;
      conclude(doubt, relevant, result);
      return;
    }
  }

  void conclude(const Doubt& doubt, const Relevant& relevant, Result result) {
    Verdict& verdict = verdict_of(*doubt.test);
    if (result != Result::Impossible) {
      verdict.reason = result == Result::Possible ? "nothing that is known rules out its failure"
                                                  : "the solver's budget ran out";
      return;
    }
    verdict = {!doubt.outcome, "the solver"};
    if (!explains_) return;
    const std::vector<Term> claims = required(doubt, relevant);
    const size_t first = claims.size() - relevant.premises.size();
    for (const size_t index : questions_.needed(claims, first)) {
      const Premise& premise = relevant.premises[index - first];
      const std::string text = describe(form_, encoding_, premise.claim);
      if (StringRef(text).contains("defined(")) continue;
      verdict.facts.push_back(premise.is_invariant ? text + " (invariant)"
                                                   : located(form_, premise.block, text));
    }
  }

  const Form& form_;
  const Ranges& ranges_;
  bool explains_;
  Verdicts& verdicts_;
  Encoding encoding_;
  Premises premises_;
  Questions questions_;
  Induction induction_;
};

// Of other branches, those that compare sizes are the most likely to be checks of another kind.
bool compares_sizes(const Form& form, const Test& test) {
  const Node& node = form.root(test.condition);
  return node.kind == Kind::Overflows ||
         (node.kind == Kind::Compare && ICmpInst::isRelational(node.predicate()));
}

}  // namespace

void prove_by_solver(const Knowledge& known, bool explains, Verdicts& verdicts) {
  std::vector<const Test*> checks;
  std::vector<const Test*> others;
  for (const auto& [test, verdict] : zip(known.form.tests, verdicts)) {
    if (verdict.outcome || !isa<BranchInst>(test.user) || !known.ranges.reaches(test.block))
      continue;
    if (test.fails_if) {
      checks.push_back(&test);
    } else if (compares_sizes(known.form, test)) {
      others.push_back(&test);
    }
  }
  if (checks.empty() && others.empty()) return;
  Prover prover(known, explains, verdicts);
  prover.run(checks, kWorkForChecks + (kWorkPerCheck * std::ssize(checks)));
  prover.run(others, kWorkForBranches + (kWorkPerNode * std::ssize(known.form.nodes)));
}

}  // namespace hone::prune
