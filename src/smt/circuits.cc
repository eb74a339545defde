#include "smt/circuits.h"

#include <algorithm>

#include "smt/translation.h"

namespace hone::smt {

using term::Op;
using term::Verdict;

struct Circuits::State {
  z3::context context;
  z3::tactic for_bits =
      steps({"simplify", "propagate-values", "solve-eqs", "simplify", "bit-blast", "aig", "sat"});
  z3::tactic for_reals =
      steps({"simplify", "fpa2bv", "simplify", "propagate-values", "bit-blast", "aig", "sat"});

  z3::tactic steps(std::initializer_list<const char*> names) {
    z3::tactic all(context, "skip");
    for (const char* name : names) all = all & z3::tactic(context, name);
    // Flattening would undo the sharing between long sums.
    z3::params settings(context);
    settings.set("flat", false);
    return z3::with(all, settings);
  }
};

Circuits::Circuits() = default;
Circuits::~Circuits() = default;

Circuits::State& Circuits::state() {
  if (state_) return *state_;
  // Otherwise the bits of Z3's NaN, which are never used, become a function that has no circuit.
  z3::set_param("rewriter.hi_fp_unspecified", true);
  state_ = std::make_unique<State>();
  return *state_;
}

Solution Circuits::solve(const term::Problem& problem, double most_seconds) {
  if (most_seconds <= 0) return {};
  z3::context& context = state().context;
  const bool has_reals = std::ranges::count(problem.nodes, Op::Float, &term::Node::op) != 0;
  try {
    z3::solver solver = (has_reals ? state_->for_reals : state_->for_bits).mk_solver();
    z3::params settings(context);
    settings.set("ctrl_c", false);
    settings.set("timeout", static_cast<unsigned>(1 + (1000 * most_seconds)));
    solver.set(settings);
    const std::vector<z3::expr> terms = as_vectors(problem, context);
    for (const term::Term claim : problem.required) solver.add(terms[claim] == 1);
    z3::expr_vector doubts(context);
    for (const term::Term claim : problem.doubted) doubts.push_back(terms[claim] == 0);
    if (!doubts.empty()) solver.add(z3::mk_or(doubts));
    const z3::check_result result = solver.check();
    if (result != z3::sat) return {result == z3::unsat ? Verdict::Impossible : Verdict::Unknown};
    const z3::model model = solver.get_model();
    Solution solution = {Verdict::Possible, std::vector<uint64_t>(terms.size())};
    for (size_t at = 0; at < terms.size(); ++at) {
      if (terms[at].is_const())
        solution.values[at] = model.eval(terms[at], true).get_numeral_uint64();
    }
    return solution;
  } catch (const z3::exception&) {
    return {};
  }
}

std::vector<std::vector<uint64_t>> Circuits::evaluate(
    const term::Problem& problem, std::span<const std::vector<uint64_t>> inputs) {
  z3::context& context = state().context;
  const std::vector<z3::expr> terms = as_vectors(problem, context);
  std::vector<std::vector<uint64_t>> results;
  for (const std::vector<uint64_t>& values : inputs) {
    z3::model model(context);
    for (size_t at = 0; at < terms.size(); ++at) {
      if (problem.nodes[at].op != Op::Variable && problem.nodes[at].op != Op::Memory) continue;
      z3::func_decl name = terms[at].decl();
      z3::expr value = context.bv_val(values[at], problem.nodes[at].width);
      model.add_const_interp(name, value);
    }
    results.emplace_back();
    for (const term::Term term : problem.required)
      results.back().push_back(model.eval(terms[term], true).get_numeral_uint64());
  }
  return results;
}

}  // namespace hone::smt
