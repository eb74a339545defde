// Asks the solver about each test that is left, first as it is, and then with loop invariants.
#include "prune/describe.h"
#include "prune/guesses.h"
#include "prune/premises.h"
#include "prune/verdict.h"
#include "smt/smt.h"

namespace hone::prune {

using namespace llvm;
using term::Answer;
using Result = term::Verdict;

namespace {

// Work is counted in the solver's units, and granted for each function by what it holds.
constexpr int64_t kWorkForChecks = 300'000;
constexpr int64_t kWorkPerCheck = 2'000;
constexpr int64_t kWorkForBranches = 4'000;
constexpr int64_t kWorkPerNode = 4;
constexpr int64_t kWorkPerQuestion = 40'000;
constexpr int64_t kWorkToPose = 30;

constexpr size_t kSubterms = 300;
constexpr size_t kSubtermsPerClaim = 10;

class Prover {
 public:
  Prover(const Knowledge& known, bool explains, Verdicts& verdicts)
      : form_(known.form),
        ranges_(known.ranges),
        explains_(explains),
        verdicts_(verdicts),
        encoding_(form_, ranges_),
        pool_(encoding_.pool),
        premises_(form_, encoding_) {
    for (Id block = 0; block < form_.blocks.size(); ++block) {
      if (form_.blocks[block].is_header)
        first_round_[block] = on_first_round(form_, encoding_, block);
    }
  }

  void run(ArrayRef<const Test*> tests, int64_t work) {
    work_left_ = work;
    std::vector<const Test*> in_loops;
    for (const Test* test : tests) {
      if (attempt(*test) && may_hold_by_induction(*test)) in_loops.push_back(test);
    }
    if (in_loops.empty()) return;
    Guesses guesses(form_, ranges_, encoding_, in_loops);
    for (const Test* test : in_loops) {
      if (work_left_ > 0)
        find_invariants(premises_.about(goal(*test, true), test->block, invariants_).headers,
                        guesses);
      attempt(*test);
    }
  }

 private:
  Verdict& verdict_of(const Test& test) { return verdicts_[&test - form_.tests.data()]; }

  static SmallVector<bool, 2> doubted_outcomes(const Test& test) {
    if (test.fails_if) return {*test.fails_if};
    return {true, false};
  }

  Term goal(const Test& test, bool outcome) {
    const Term holds =
        pool_.with_constant(term::Op::Equal, encoding_.value(test.condition), outcome ? 1 : 0);
    return pool_.both(holds, encoding_.is_defined(test.condition));
  }

  term::Problem pose(std::vector<Term> required, ArrayRef<Term> doubted) {
    const size_t most = kSubterms + (kSubtermsPerClaim * (required.size() + doubted.size()));
    work_left_ -= kWorkToPose + static_cast<int64_t>(required.size() + doubted.size());
    return term::pose(pool_, required, doubted, most);
  }

  std::vector<Term> with_goal(const Relevant& relevant, Term goal) {
    std::vector<Term> required = pool_.conjuncts(goal, kSubtermsPerClaim);
    append_range(required, relevant.formulas());
    return required;
  }

  Answer charge(Answer answer) {
    work_left_ -= static_cast<int64_t>(answer.work);
    return answer;
  }

  Answer decide(const term::Problem& problem, int64_t most_work = kWorkPerQuestion) {
    return work_left_ > 0 ? charge(solver_.decide(problem, std::min(work_left_, most_work)))
                          : Answer();
  }

  // True if it stays open, and depends on a loop.
  bool attempt(const Test& test) {
    Verdict& verdict = verdict_of(test);
    bool in_loop = false;
    verdict.reason = "the solver's budget ran out";
    for (const bool outcome : doubted_outcomes(test)) {
      if (work_left_ <= 0) return false;
      const Term doubt = goal(test, outcome);
      const Relevant relevant = premises_.about(doubt, test.block, invariants_);
      const Result result = decide(pose(with_goal(relevant, doubt), {})).verdict;
      if (result == Result::Impossible) {
        verdict = {!outcome, "the solver"};
        if (explains_) explain(relevant, doubt, verdict);
        return false;
      }
      if (result == Result::Possible)
        verdict.reason = "nothing that is known rules out its failure";
      in_loop = !relevant.headers.empty();
    }
    return in_loop;
  }

  // No invariant rules out what can happen on the first round.
  bool may_hold_by_induction(const Test& test) {
    return any_of(doubted_outcomes(test), [&](bool outcome) {
      const Term doubt = goal(test, outcome);
      const auto required = with_goal(premises_.about(doubt, test.block, first_round_), doubt);
      return charge(term::find_witness(pose(required, {}))).verdict != Result::Possible;
    });
  }

  // A solver of its own finds the premises that are needed, so that asking changes no other answer.
  void explain(Relevant relevant, Term doubt, Verdict& verdict) {
    const auto& premises = relevant.premises;
    const term::Problem problem =
        term::pose(pool_, with_goal(relevant, doubt), {},
                   kSubterms + (kSubtermsPerClaim * (premises.size() + kSubtermsPerClaim)));
    const size_t first = problem.required.size() - premises.size();
    for (const size_t index : explainer_.needed(problem, first, kWorkPerQuestion)) {
      const Premise& premise = premises[index - first];
      const std::string text = describe(form_, encoding_, premise.claim);
      if (StringRef(text).contains("defined(")) continue;
      verdict.facts.push_back(premise.is_invariant ? text + " (invariant)"
                                                   : located(form_, premise.block, text));
    }
  }

  // The guesses as they are on coming into the header from one predecessor.
  std::vector<Term> on_arrival(Id header, size_t way) {
    std::unordered_map<Term, Term> arriving;
    for (const Id phi : form_.phis_in(header)) {
      arriving[encoding_.value(phi)] = encoding_.value(form_[phi].operands[way]);
      arriving[encoding_.is_defined(phi)] = encoding_.is_defined(form_[phi].operands[way]);
    }
    const Term oldest = encoding_.value(form_.blocks[header].first_node);
    std::vector<Term> claims;
    for (const Claim guess : invariants_[header])
      claims.push_back(pool_.substitute(guess.formula, oldest, arriving));
    return claims;
  }

  // Claims that are too hard together are halved. One that is too hard alone counts as refuted.
  Answer refute(const std::vector<Term>& premises, ArrayRef<Term> claims, int64_t most_work) {
    if (work_left_ <= 0) return {};
    Answer answer = decide(pose(premises, claims), most_work);
    if (answer.verdict != Result::Unknown || claims.size() == 1) return answer;
    answer.verdict = Result::Impossible;
    for (const auto half :
         {claims.take_front(claims.size() / 2), claims.drop_front(claims.size() / 2)}) {
      Answer part = refute(premises, half, kWorkPerQuestion / 4);
      part.refuted.resize(half.size(), part.verdict == Result::Unknown);
      append_range(answer.refuted, part.refuted);
      if (part.verdict == Result::Impossible) continue;
      answer.verdict = Result::Possible;
      break;
    }
    answer.refuted.resize(claims.size());
    return answer;
  }

  // True if it dropped any. An answer that is unknown drops all.
  bool drop_refuted(Id header, const Answer& answer) {
    if (answer.verdict == Result::Impossible) return false;
    if (getenv("HD")) {
      errs() << "b" << header << " verdict " << int(answer.verdict) << " work " << answer.work
             << " left " << work_left_ << " n " << invariants_[header].size() << "\n";
      if (getenv("HD")[0] == '2')
        for (auto [i, c] : enumerate(invariants_[header]))
          errs() << "    " << (answer.verdict == Result::Unknown || answer.refuted[i] ? "- " : "+ ")
                 << describe(form_, encoding_, c.claim) << "\n";
    }  // DEBUG
    size_t index = 0;
    std::erase_if(invariants_[header], [&](Claim) {
      return answer.verdict == Result::Unknown || answer.refuted[index++];
    });
    return true;
  }

  // Cheaply drops the guesses that fail on coming in, or on the first way round.
  void sift(Id header, SmallSetVector<Id, 4>& wanted) {
    for (const auto [way, from] : enumerate(form_.blocks[header].predecessors)) {
      if (!ranges_.reaches(from) || invariants_[header].empty() || work_left_ <= 0) continue;
      const std::vector<Term> claims = on_arrival(header, way);
      const Relevant relevant = premises_.about(claims, from, first_round_);
      wanted.insert_range(relevant.headers);
      const Answer answer = charge(term::find_witness(pose(relevant.formulas(), claims)));
      if (answer.verdict == Result::Possible) drop_refuted(header, answer);
    }
  }

  // Houdini: assumes all guesses, and drops those that fail until the rest prove each other.
  void find_invariants(SmallSetVector<Id, 4> wanted, Guesses& guesses) {
    SetVector<std::pair<Id, size_t>> unproved;
    for (size_t at = 0; at < wanted.size() && work_left_ > 0; ++at) {
      const Id header = wanted[at];
      if (invariants_.contains(header)) continue;
      invariants_[header] = guesses.for_loop(header);
      sift(header, wanted);
      for (size_t way = form_.blocks[header].predecessors.size(); way-- > 0;)
        unproved.insert({header, way});
    }
    DenseMap<Id, SmallSetVector<std::pair<Id, size_t>, 4>> resting_on;
    while (!unproved.empty()) {
      const auto [header, way] = unproved.pop_back_val();
      const Id from = form_.blocks[header].predecessors[way];
      if (!ranges_.reaches(from) || invariants_[header].empty()) continue;
      Answer answer;
      if (work_left_ > 0) {
        const std::vector<Term> claims = on_arrival(header, way);
        const Relevant relevant = premises_.about(claims, from, invariants_);
        for (const Premise& premise : relevant.premises) {
          if (premise.is_invariant) resting_on[premise.block].insert({header, way});
        }
        answer = refute(relevant.formulas(), claims, kWorkPerQuestion / 2);
      }
      if (!drop_refuted(header, answer)) continue;
      unproved.insert_range(resting_on[header].takeVector());
      unproved.insert({header, way});
    }
  }

  const Form& form_;
  const Ranges& ranges_;
  bool explains_;
  Verdicts& verdicts_;
  Encoding encoding_;
  term::Pool& pool_;
  Premises premises_;
  smt::Solver solver_;
  smt::Solver explainer_;
  Invariants first_round_;
  Invariants invariants_;
  int64_t work_left_ = 0;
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
