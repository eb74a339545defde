#include "decide/decide.h"

#include <numeric>

#include "algebra/algebra.h"
#include "decide/abstraction.h"
#include "decide/sweep.h"
#include "decide/trials.h"
#include "support/format.h"

namespace hone::decide {
namespace {

using term::Op;
using term::Problem;
using term::Verdict;

constexpr double kGlanceSeconds = 0.1;
constexpr size_t kMaxNodesAsBits = 120;
constexpr unsigned kFewBits = 20;
constexpr unsigned kManyBits = 34;
constexpr uint64_t kPointerBits = term::ones(46);
constexpr size_t kMaxPlainingWork = 30'000'000;

class Decider {
 public:
  Decider(term::Builder& terms, const Question& question, smt::Circuits& circuits,
          const Effort& effort)
      : terms_(terms),
        circuits_(circuits),
        effort_(effort),
        asked_question_(question),
        question_(question),
        open_(question.claims.size()),
        asked_(whole(terms, question.given, question.claims)) {
    std::ranges::iota(open_, 0);
  }

  Decision run() {
    using Stage = std::pair<const char*, std::function<void()>>;
    const Stage stages[] = {
        {"simplifying", [&] { close_if([&](Term claim) { return terms_.is(claim, 1); }); }},
        {"tests", [&] { consider(try_some(asked_, question_.usual)); }},
        {"algebra", [&] { by_algebra(kGlanceSeconds); }},
        {"every input", [&] { each([&](Term claim) { return exhaust(claim, kFewBits); }); }},
        {"merging equal values", [&] { merge(kGlanceSeconds / 4); }},
        {"algebra on bits", [&] { each([&](Term claim) { return by_algebra_on_bits(claim); }); }},
        {"the solver, briefly", [&] { glance(); }},
        {"merging, with more patience", [&] { merge(4 * kGlanceSeconds); }},
        {"the solver, on each claim",
         [&] {
           each([&](Term claim) {
             return solve({claim}, Detail::Laws, share(0.2 / static_cast<double>(open_.size())));
           });
         }},
        {"the solver, on laws",
         [&] { each([&](Term claim) { return solve({claim}, Detail::Laws, share(0.3)); }); }},
        {"the solver, exactly",
         [&] { each([&](Term claim) { return solve({claim}, Detail::Exact, share(0.1)); }); }},
        {"every input", [&] { each([&](Term claim) { return exhaust(claim, kManyBits); }); }},
        {"the solver, to the end",
         [&] { each([&](Term claim) { return solve({claim}, Detail::Exact, share(1)); }); }}};
    for (const auto& [name, stage] : stages) {
      const auto start = Clock::now();
      stage();
      effort_.trace(formatted("{}: {} of {} claims open, {:.3f} s", name, open_.size(),
                              question_.claims.size(), seconds_since(start)));
      if (refuted_) return plainest(*refuted_);
      if (open_.empty()) return {Verdict::Impossible};
    }
    return {Verdict::Unknown, open_[0]};
  }

 private:
  double share(double part) const { return part * seconds_between(Clock::now(), effort_.deadline); }

  void close_if(const std::function<bool(Term)>& is_proved) {
    std::erase_if(open_, [&](size_t claim) { return is_proved(question_.claims[claim]); });
  }

  void each(const std::function<bool(Term)>& proves) {
    close_if([&](Term claim) { return !refuted_ && share(1) > 0 && proves(claim); });
  }

  void by_algebra(double seconds) {
    algebra::Algebra algebra(terms_, static_cast<uint64_t>(1e6 * std::max(0.0, seconds)));
    each([&](Term claim) { return algebra.are_equal(claim, terms_.truth(true)); });
  }

  bool by_algebra_on_bits(Term claim) {
    const Problem problem = whole(terms_, {&claim, 1});
    const auto counts = [](const term::Node& node) { return node.op == Op::Popcount; };
    return problem.nodes.size() <= kMaxNodesAsBits && std::ranges::any_of(problem.nodes, counts) &&
           algebra::Algebra(terms_, static_cast<uint64_t>(1e6 * share(0.1)), algebra::Grain::Bits)
               .are_equal(claim, terms_.truth(true));
  }

  void glance() {
    std::vector<Term> claims;
    claims.reserve(open_.size());
    for (const size_t claim : open_) claims.push_back(question_.claims[claim]);
    if (solve(claims, Detail::Laws, std::min(kGlanceSeconds, share(1)))) open_.clear();
  }

  void merge(double pair_seconds) {
    Question rest = asked_question_;
    rest.claims.assign(rest.claims.size(), terms_.truth(true));
    for (const size_t claim : open_) rest.claims[claim] = asked_question_.claims[claim];
    question_ =
        sweep(terms_, rest, circuits_, findings_, pair_seconds, later(Clock::now(), share(0.8)));
    close_if([&](Term claim) { return terms_.is(claim, 1); });
    by_algebra(share(0.1));
  }

  // The claim that it makes false, if it meets all that is given.
  std::optional<size_t> broken_by(Assignment& assignment) const {
    const std::vector<uint64_t> values = assignment.evaluate(asked_);
    const auto is_false = [&](Term node) { return values[node] == 0; };
    const auto broken = std::ranges::find_if(asked_.doubted, is_false);
    if (broken == asked_.doubted.end() || std::ranges::any_of(asked_.required, is_false)) return {};
    for (size_t node = 0; node < values.size(); ++node) {
      const Op op = asked_.nodes[node].op;
      if (op == Op::Memory || op == Op::Variable)
        assignment.values[asked_.origins[node]] = values[node];
    }
    return broken - asked_.doubted.begin();
  }

  void consider(std::optional<Assignment> found) {
    if (!found) return;
    Assignment usual = *found;
    for (const auto& [variable, value] : question_.usual) {
      usual.values[variable] = value;
      found->values.try_emplace(variable, value);
    }
    if (broken_by(usual))
      refuted_ = usual;
    else if (broken_by(*found))
      refuted_ = found;
  }

  bool solve(const std::vector<Term>& claims, Detail detail, double seconds) {
    const auto end = later(Clock::now(), seconds);
    const Problem problem = for_solver(terms_, question_.given, claims, detail);
    const smt::Solution solution = solve_lazily(circuits_, problem, end);
    if (solution.verdict != Verdict::Possible) return solution.verdict == Verdict::Impossible;
    Assignment assignment;
    for (size_t node = 0; node < problem.origins.size(); ++node) {
      if (problem.nodes[node].op == Op::Variable)
        assignment.values[problem.origins[node]] = solution.values[node];
    }
    // Merging may have changed the terms that read memory, but not the bytes.
    assignment.evaluate(whole(terms_, question_.given, claims));
    consider(assignment);
    return false;
  }

  bool exhaust(Term claim, unsigned most_bits) {
    const auto variables = [&](Term term) {
      std::vector<Term> found = whole(terms_, {&term, 1}).origins;
      std::erase_if(found, [&](Term each) { return terms_[each].op != Op::Variable; });
      return found;
    };
    const std::vector<Term> own = variables(claim);
    const auto add_width = [&](size_t bits, Term each) { return bits + terms_.width(each); };
    if (std::accumulate(own.begin(), own.end(), size_t{0}, add_width) > most_bits) return false;
    std::vector<Term> given = question_.given;
    std::erase_if(given, [&](Term each) { return !std::ranges::includes(own, variables(each)); });
    auto [verdict, assignment] = try_all(whole(terms_, given, {&claim, 1}), effort_);
    if (verdict == Verdict::Possible) consider(assignment);
    return verdict == Verdict::Impossible;
  }

  // Sets one value after another to the first of a few plain ones that keeps a claim false.
  Decision plainest(Assignment best) const {
    uint64_t pointer = 0;
    size_t work = 0;
    for (size_t node = 0; node < asked_.nodes.size() && work < kMaxPlainingWork; ++node) {
      const Term term = asked_.origins[node];
      const term::Node& each = asked_.nodes[node];
      if (each.op != Op::Variable && each.op != Op::Memory) continue;
      const auto usual = question_.usual.find(term);
      const uint64_t now = best.values[term];
      const uint64_t spare = pointer + 0x10000;
      for (const uint64_t value : {usual == question_.usual.end() ? 0 : usual->second, uint64_t{1},
                                   now & 0xff, spare, spare + (now & 0x3f), now & kPointerBits}) {
        if (value == now || (usual != question_.usual.end() && value != usual->second)) break;
        if (value > now && usual == question_.usual.end()) continue;
        Assignment plainer = {best.values};
        plainer.values[term] = value;
        work += asked_.nodes.size();
        if (!broken_by(plainer)) continue;
        best = std::move(plainer);
        if (value - spare < 0x40) pointer = spare;
        break;
      }
    }
    return {Verdict::Possible, broken_by(best).value_or(0), best};
  }

  term::Builder& terms_;
  smt::Circuits& circuits_;
  const Effort& effort_;
  const Question& asked_question_;
  Question question_;  // With what merging has found.
  Findings findings_;
  std::vector<size_t> open_;
  Problem asked_;
  std::optional<Assignment> refuted_;
};

}  // namespace

Problem whole(const term::Builder& terms, std::span<const Term> required,
              std::span<const Term> doubted) {
  // Most are far smaller than the pool, and posing takes time in proportion to the bound.
  for (size_t most = 256;; most *= 8) {
    Problem problem = pose(terms.pool(), required, doubted, std::min(most, terms.pool().size()));
    if (problem.nodes.size() <= most) return problem;
  }
}

std::vector<uint64_t> Assignment::evaluate(const Problem& problem) {
  std::vector<uint64_t> results(problem.nodes.size());
  for (size_t at = 0; at < results.size(); ++at) {
    const term::Node& node = problem.nodes[at];
    if (node.op != Op::Variable && node.op != Op::Memory) {
      results[at] = term::evaluate(node, problem.nodes[node.slots[0]].width, results);
      continue;
    }
    const auto wanted = values.find(problem.origins[at]);
    const uint64_t value = wanted == values.end() ? 0 : wanted->second;
    if (node.op == Op::Variable) results[at] = value;
    for (unsigned byte = 0; node.op == Op::Memory && byte < node.width / 8U; ++byte) {
      const uint64_t found =
          bytes.try_emplace(results[node.slots[0]] + byte, value >> (8 * byte)).first->second;
      results[at] |= found << (8 * byte);
    }
  }
  return results;
}

Decision decide(term::Builder& terms, const Question& question, smt::Circuits& circuits,
                const Effort& effort) {
  return Decider(terms, question, circuits, effort).run();
}

}  // namespace hone::decide
