#include <gtest/gtest.h>

#include "decide/laws.h"
#include "decide/sweep.h"
#include "decide/trials.h"
#include "random_terms.h"

namespace hone::test {
namespace {

using term::Verdict;

decide::Effort patient() { return {later(Clock::now(), 300), 2}; }

TEST(Laws, HoldOnEveryInputTried) {
  size_t count = 0;
  const std::vector<Op> ops = {Op::Mul,  Op::UDiv,    Op::URem,       Op::SDiv,
                               Op::SRem, Op::MulHigh, Op::LongDivide, Op::Float};
  for (uint64_t seed = 0; seed < seeds(400); ++seed) {
    RandomTerms made(seed, ops, seed % 2 == 0 ? std::vector{3U, 6U} : std::vector{32U, 64U});
    std::vector<Term> laws;
    for (const Term one : made.built) {
      std::ranges::copy(decide::laws_of(made.terms, one), std::back_inserter(laws));
      for (const Term other : made.built) {
        if (std::ranges::count(ops, made.terms[one].op) != 0)
          laws.push_back(
              decide::law_between(made.terms, one, other).value_or(made.terms.truth(true)));
      }
    }
    count += std::ranges::count_if(laws, [&](Term law) { return !made.terms.is(law, 1); });
    ASSERT_FALSE(decide::try_some(decide::whole(made.terms, {}, laws), {})) << "seed " << seed;
  }
  EXPECT_GT(count, 5000);
}

TEST(Laws, OfRemaindersHoldForEveryByte) {
  for (const Op op : {Op::URem, Op::SRem}) {
    for (uint64_t divisor = 0; divisor < 256; ++divisor) {
      term::Builder terms;
      const auto laws = decide::laws_of(terms, terms.with_constant(op, terms.variable(8), divisor));
      ASSERT_EQ(decide::try_all(decide::whole(terms, {}, laws), patient()).first,
                Verdict::Impossible)
          << divisor;
    }
  }
}

TEST(Laws, OfSignsAndOfQuotientsHoldOnRelatedOperands) {
  for (uint64_t seed = 0; seed < seeds(300); ++seed) {
    Random random(seed);
    term::Builder terms;
    const uint8_t width = 32 << random.below(2);
    const std::array inputs = {terms.variable(width), terms.variable(width)};
    const auto real = [&] {
      const auto operand = [&] {
        return terms.with_constant(Op::Xor, random.pick(inputs), random.below(2) << (width - 1));
      };
      return terms.make({Op::Float,
                         width,
                         2,
                         {operand(), operand()},
                         random.below(4) | (random.below(2) * term::kAnyNan)});
    };
    const Term product = terms.apply(Op::Mul, inputs[0], inputs[1]);
    const Term quotient =
        terms.apply(Op::UDiv, random.chance(0.5) ? product : terms.variable(width), inputs[0]);
    const Term first = real();
    const std::vector<Term> laws = {
        decide::law_between(terms, first, real()).value_or(terms.truth(true)),
        decide::law_between(terms, product, quotient).value_or(terms.truth(false))};
    ASSERT_FALSE(decide::try_some(decide::whole(terms, {}, laws), {})) << "seed " << seed;
  }
}

TEST(Sweep, KeepsTheValueOfEveryClaim) {
  smt::Circuits circuits;
  for (uint64_t seed = 0; seed < seeds(40); ++seed) {
    RandomTerms made(seed, arithmetic(), {8, 16, 32});
    decide::Findings findings;
    const decide::Question swept =
        decide::sweep(made.terms, {made.built, {}, made.built[made.built.size() / 2]}, circuits,
                      findings, 1, patient().deadline);
    for (int round = 0; round < 40; ++round) {
      auto [expected, assignment] = made.sample();
      for (size_t at = 0; at < expected.size(); ++at)
        ASSERT_EQ(made.value_of(swept.claims[at], assignment), expected[at]) << "seed " << seed;
    }
  }
}

TEST(Decide, FindsTheOneInputBehindAProduct) {
  for (const unsigned width : {16, 32, 64}) {
    term::Builder terms;
    smt::Circuits circuits;
    const Term x = terms.variable(width);
    const uint64_t secret = 0x1234'5678'9abc'def1 & term::ones(width);
    const Term hit = terms.with_constant(Op::Equal, terms.with_constant(Op::Mul, x, 0x9e37'79b9),
                                         secret * 0x9e37'79b9);
    decide::Decision decision = decide::decide(terms, {{terms.negate(hit)}}, circuits, patient());
    ASSERT_EQ(decision.verdict, Verdict::Possible);
    EXPECT_EQ(decision.assignment.values[x], secret);
    const Term is_other = terms.negate(terms.with_constant(Op::Equal, x, secret));
    if (width != 16) continue;
    EXPECT_EQ(decide::decide(terms, {{terms.negate(hit)}, {is_other}}, circuits, patient()).verdict,
              Verdict::Impossible);
  }
}

TEST(Decide, TryingEveryInputReachesTheLast) {
  for (const uint64_t wanted : {0U, 1U << 21, (1U << 23) - 1}) {
    term::Builder terms;
    const Term low = terms.variable(9);
    const Term claim =
        terms.negate(terms.with_constant(Op::Equal, terms.concat(low, terms.variable(14)), wanted));
    auto [verdict, assignment] = decide::try_all(decide::whole(terms, {}, {&claim, 1}), patient());
    ASSERT_EQ(verdict, Verdict::Possible);
    EXPECT_EQ(assignment.values[low], wanted % 512);
  }
}

TEST(Decide, WithoutTimeItProvesNothing) {
  term::Builder terms;
  smt::Circuits circuits;
  const Term claim = terms.negate(terms.with_constant(
      Op::Equal, terms.with_constant(Op::Mul, terms.variable(64), 0x9e37'79b9), 12345));
  EXPECT_EQ(decide::decide(terms, {{claim}}, circuits, {Clock::now()}).verdict, Verdict::Unknown);
}

}  // namespace
}  // namespace hone::test
