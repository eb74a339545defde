#include "smt/smt.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "smt/translation.h"

namespace hone::smt {
namespace {

using term::Answer;
using term::Op;
using term::Problem;
using term::Verdict;

// How Z3's count of resources and the size of a problem translate to work.
constexpr uint64_t kResourcesInUnit = 4;
constexpr uint64_t kWorkPerNode = 10;
constexpr uint64_t kWorkToStart = 3000;

// Circuits for wider products and quotients are beyond any budget.
constexpr unsigned kWidestProduct = 16;

uint64_t resources_used(const z3::solver& solver) {
  const z3::stats counts = solver.statistics();
  for (unsigned at = 0; at < counts.size(); ++at) {
    if (counts.key(at) == "rlimit count")
      return counts.is_uint(at) ? counts.uint_value(at) : std::llround(counts.double_value(at));
  }
  return 0;
}

// Whether bits may decide what integers did not.
bool suits_bits(const Problem& problem) {
  bool is_inexact = false;
  for (const term::Node& node : problem.nodes) {
    if (node.count != 2) continue;
    const term::Node& right = problem.nodes[node.slots[1]];
    const bool multiplies = (node.op >= Op::Mul && node.op <= Op::URem) ||
                            node.op == Op::MulWraps || node.op == Op::MulOverflows;
    const bool is_known = right.op == Op::Constant;
    if (multiplies && right.width > kWidestProduct &&
        (!is_known || !std::has_single_bit(right.value)))
      return false;
    const bool is_bitwise = node.op >= Op::Shl && node.op <= Op::Xor && node.width > 1;
    is_inexact = is_inexact || (!is_known && (multiplies || is_bitwise));
  }
  return is_inexact;
}

}  // namespace

struct Solver::State {
  State() {
    z3::params settings(context);
    settings.set("ctrl_c", false);
    solver.set(settings);
  }

  void check(const Problem& problem, Theory theory, Answer& answer) {
    solver.push();
    std::vector<term::Term> claims = problem.required;
    claims.insert(claims.end(), problem.doubted.begin(), problem.doubted.end());
    const auto formulas = (theory == Theory::Bits ? as_bits : as_integers)(problem, claims, solver);
    const auto doubted = std::span(formulas).last(problem.doubted.size());
    for (size_t at = 0; at < problem.required.size(); ++at) solver.add(formulas[at]);
    z3::expr_vector doubts(context);
    for (const z3::expr& claim : doubted) doubts.push_back(!claim);
    if (!doubted.empty()) solver.add(z3::mk_or(doubts));
    const z3::check_result result = solver.check();
    if (result == z3::sat && !doubted.empty()) {
      const z3::model model = solver.get_model();
      for (const z3::expr& claim : doubted)
        answer.refuted.push_back(!model.eval(claim, true).is_true());
    }
    const uint64_t total = resources_used(solver);
    answer.work += (total - std::exchange(used, total)) / kResourcesInUnit;
    solver.pop();
    if (result != z3::unknown)
      answer.verdict = result == z3::sat ? Verdict::Possible : Verdict::Impossible;
  }

  z3::context context;
  z3::solver solver{context, z3::solver::simple()};
  uint64_t used = 0;
};

Solver::Solver() = default;
Solver::~Solver() = default;

Answer Solver::solve(const Problem& problem, Theory theory, uint64_t most_work) {
  Answer answer = {.work = kWorkPerNode * problem.nodes.size()};
  if (!state_) {
    state_ = std::make_unique<State>();
    answer.work += kWorkToStart;
  }
  // To Z3, a limit of 0 is none.
  state_->context.set(
      "rlimit", static_cast<int>(std::clamp<uint64_t>(most_work * kResourcesInUnit, 1, INT32_MAX)));
  try {
    state_->check(problem, theory, answer);
  } catch (const z3::exception&) {
    answer.work += most_work;
  }
  // Nothing is built on what a search left behind when it was cut off.
  if (answer.verdict == Verdict::Unknown) state_.reset();
  return answer;
}

Answer Solver::decide(const Problem& problem, uint64_t most_work) {
  Answer answer = term::find_witness(problem);
  if (answer.verdict == Verdict::Possible) return answer;
  uint64_t work = answer.work;
  answer = solve(problem, Theory::Integers, most_work);
  work += answer.work;
  if (answer.verdict != Verdict::Impossible && work < most_work && suits_bits(problem)) {
    Answer exact = solve(problem, Theory::Bits, most_work - work);
    work += exact.work;
    if (exact.verdict != Verdict::Unknown) answer = std::move(exact);
  }
  answer.work = work;
  return answer;
}

// Tries to do without ever shorter runs of claims.
std::vector<size_t> Solver::needed(Problem problem, size_t first, uint64_t most_work) {
  std::vector<size_t> kept(problem.required.size());
  std::ranges::iota(kept, 0);
  const std::vector<term::Term> all = problem.required;
  for (size_t run = std::bit_floor(kept.size()); run != 0; run /= 2) {
    for (size_t at = first; at < kept.size();) {
      std::vector<size_t> fewer = kept;
      const size_t last = kept[std::min(at + run, kept.size()) - 1];
      std::erase_if(fewer, [&](size_t index) { return index >= kept[at] && index <= last; });
      problem.required.clear();
      for (const size_t index : fewer) problem.required.push_back(all[index]);
      if (decide(problem, most_work).verdict == Verdict::Impossible) {
        kept = std::move(fewer);
      } else {
        at += run;
      }
    }
  }
  std::erase_if(kept, [&](size_t index) { return index < first; });
  return kept;
}

}  // namespace hone::smt
