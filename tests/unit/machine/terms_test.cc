// The Builder, the batches and the SMT encoding all mean what a plain node does.
#include <gtest/gtest.h>

#include <numeric>

#include "random_terms.h"

namespace hone::test {
namespace {

const std::vector<unsigned>& widths() {
  static const std::vector<unsigned> all = {2, 5, 8, 16, 32, 32, 64, 64};
  return all;
}

TEST(Builder, KeepsEveryValueAndKnowsNoFalseBit) {
  for (uint64_t seed = 0; seed < seeds(1500); ++seed) {
    RandomTerms made(seed, all_operations(), widths());
    const term::Problem problem = decide::whole(made.terms, made.built);
    for (int round = 0; round < 24; ++round) {
      auto [expected, assignment] = made.sample();
      const std::vector<uint64_t> found = assignment.evaluate(problem);
      for (size_t at = 0; at < expected.size(); ++at) {
        ASSERT_EQ(found[problem.required[at]], expected[at])
            << "seed " << seed << ", op " << static_cast<int>(made.plain[at].op);
        ASSERT_EQ(expected[at] & ~made.terms.possible(made.built[at]), 0) << "seed " << seed;
      }
    }
  }
}

TEST(Builder, JoinsWhatWasCutIntoBytes) {
  term::Builder terms;
  const Term sum = terms.apply(Op::Add, terms.variable(64), terms.variable(64));
  Term joined = terms.extract(sum, 56, 8);
  for (unsigned low = 56; low != 0; low -= 8)
    joined = terms.concat(terms.extract(sum, low - 8, 8), joined);
  EXPECT_EQ(joined, sum);
}

TEST(Builder, SumsEqualTheirTerms) {
  for (uint64_t seed = 0; seed < seeds(500); ++seed) {
    RandomTerms made(seed, {Op::Add, Op::Sub, Op::Mul, Op::Shl, Op::Or}, {64});
    const Term total = made.terms.total(made.terms.sum(made.built.back()), 64);
    for (int round = 0; round < 8; ++round) {
      auto [expected, assignment] = made.sample();
      ASSERT_EQ(made.value_of(total, assignment), expected.back()) << "seed " << seed;
    }
  }
}

TEST(Batch, AndTheSolverAgreeWithOneInputAtATime) {
  smt::Circuits circuits;
  for (uint64_t seed = 0; seed < seeds(200); ++seed) {
    RandomTerms made(seed, all_operations(), widths());
    term::Batch batch(made.plain);
    std::vector<std::vector<uint64_t>> expected;
    for (size_t lane = 0; lane < term::kLanes; ++lane) {
      expected.push_back(made.sample().first);
      for (Term at = 0; at < made.plain.size(); ++at) {
        if (made.plain[at].op == Op::Variable) batch[at][lane] = expected[lane][at];
      }
    }
    batch.run();
    for (size_t lane = 0; lane < term::kLanes; ++lane) {
      for (Term at = 0; at < made.plain.size(); ++at)
        ASSERT_EQ(batch[at][lane], expected[lane][at]) << "seed " << seed;
    }
    term::Problem problem = {made.plain, std::vector<Term>(made.plain.size()), {}};
    std::ranges::iota(problem.required, 0);
    expected.resize(3);
    ASSERT_EQ(circuits.evaluate(problem, expected), expected) << "seed " << seed;
  }
}

// Solving goes through Z3's circuits, which evaluating does not.
TEST(Circuits, FindOnlyTheTrueValueOfAnOperation) {
  smt::Circuits circuits;
  for (uint64_t seed = 0; seed < seeds(12); ++seed) {
    RandomTerms made(seed, arithmetic(), {2, 3, 5});
    const Term last = made.built.back();
    auto [values, assignment] = made.sample();
    const Term differs =
        made.terms.negate(made.terms.with_constant(Op::Equal, last, values.back()));
    const term::Problem problem = decide::whole(made.terms, {}, {&differs, 1});
    const smt::Solution solution = circuits.solve(problem, 60);
    ASSERT_EQ(solution.verdict, term::Verdict::Possible) << "seed " << seed;
    for (size_t at = 0; at < problem.origins.size(); ++at)
      assignment.values[problem.origins[at]] = solution.values[at];
    EXPECT_EQ(made.value_of(last, assignment), values.back()) << "seed " << seed;
  }
}

TEST(Circuits, ForFloatingPointGiveWhatTheCpuDoes) {
  smt::Circuits circuits;
  for (uint64_t seed = 0; seed < seeds(65); ++seed) {
    Random random(seed);
    const auto real =
        static_cast<term::Real>(seed % (static_cast<size_t>(term::Real::ToSigned) + 1));
    const uint8_t width = 32 << random.below(2);
    const uint8_t from = real >= term::Real::Resize ? 32 << random.below(2) : width;
    term::Node node = {Op::Float, width, 1, {}, static_cast<uint64_t>(real)};
    if (real <= term::Real::Div) node.count = 2;
    if (real == term::Real::Fma) node.count = 3;
    term::Builder terms;
    decide::Assignment assignment;
    std::vector<Term> pinned;
    for (size_t at = 0; at < node.count; ++at) {
      node.slots[at] = terms.variable(from);
      assignment.values[node.slots[at]] = term::corner_value(random, from);
      pinned.push_back(
          terms.with_constant(Op::Equal, node.slots[at], assignment.values[node.slots[at]]));
    }
    const Term result = terms.make(node);
    const uint64_t expected = assignment.evaluate(decide::whole(terms, {&result, 1})).back();
    pinned.push_back(terms.with_constant(Op::Equal, result, expected));
    EXPECT_EQ(circuits.solve(decide::whole(terms, pinned), 60).verdict, term::Verdict::Possible)
        << "operation " << node.value << " on " << testing::PrintToString(assignment.values)
        << " at " << +width;
  }
}

}  // namespace
}  // namespace hone::test
