#include "algebra/algebra.h"

#include <gtest/gtest.h>

#include "random_terms.h"

namespace hone::test {
namespace {

using algebra::Algebra;
using algebra::Integer;
using algebra::Polynomial;

Integer value_at(const Polynomial& polynomial, const std::vector<Integer>& atoms) {
  Integer total = 0;
  for (const auto& [monomial, coefficient] : polynomial.parts) {
    Integer part = coefficient;
    for (const uint32_t atom : monomial) part *= atoms.at(atom);
    total += part;
  }
  return total;
}

void check_polynomials(RandomTerms& made, algebra::Grain grain) {
  Algebra algebra(made.terms, UINT64_MAX, grain);
  for (const Term term : made.built) algebra.congruent(term);
  for (int round = 0; round < 12; ++round) {
    auto [expected, assignment] = made.sample();
    std::vector<Integer> atoms;
    for (const algebra::Atom& atom : algebra.ring().atoms()) {
      atoms.push_back(atom.divisor == 0
                          ? made.value_of(algebra.unknowns().at(atoms.size()), assignment)
                          : algebra::quotient(value_at(atom.dividend, atoms), atom.divisor));
      ASSERT_TRUE(atoms.back() >= 0 && atoms.back() <= atom.largest) << "atom " << atoms.size() - 1;
    }
    for (size_t at = 0; at < expected.size(); ++at) {
      const Polynomial& polynomial = algebra.congruent(made.built[at]);
      const Integer value = value_at(polynomial, atoms);
      const algebra::Range range = algebra.ring().bounds(polynomial);
      ASSERT_TRUE((value - expected[at]) % algebra::power_of_two(made.plain[at].width) == 0)
          << "node " << at;
      ASSERT_TRUE(range.low <= value && value <= range.high) << "node " << at;
    }
  }
}

TEST(Algebra, PolynomialsHaveTheValuesOfTheirTerms) {
  for (uint64_t seed = 0; seed < seeds(1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomTerms made(seed, arithmetic(),
                     seed % 2 == 0 ? std::vector{3U, 4U, 8U} : std::vector{16U, 32U, 64U});
    check_polynomials(made, algebra::Grain::Words);
  }
}

TEST(Algebra, SoDoThoseOverBits) {
  for (uint64_t seed = 0; seed < seeds(300) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomTerms made(seed,
                     {Op::And, Op::Or, Op::Xor, Op::Add, Op::Sub, Op::Popcount, Op::Shl, Op::Concat,
                      Op::Choose, Op::Less},
                     {3, 4, 8});
    check_polynomials(made, algebra::Grain::Bits);
  }
}

TEST(Algebra, KnowsTheSignOfAnArmFromItsCondition) {
  for (uint64_t seed = 0; seed < seeds(300) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    term::Builder terms;
    const std::array inputs = {terms.variable(3), terms.variable(3)};
    const Op widen = random.chance(0.5) ? Op::ZExt : Op::SExt;
    const auto arm = [&] {
      const size_t first = random.below(2);
      const Term difference = terms.apply(Op::Sub, terms.extend(widen, inputs[first], 8),
                                          terms.extend(widen, inputs[1 - first], 8));
      return terms.with_constant(Op::Add, difference, random.below(3) - 1);
    };
    const Term if_true = arm();
    const Term chosen =
        terms.choose(terms.apply(widen == Op::ZExt ? Op::Below : Op::Less, inputs[0], inputs[1]),
                     if_true, arm());
    Algebra algebra(terms);
    const algebra::Range range = algebra.ring().bounds(algebra.congruent(chosen));
    for (uint64_t both = 0; both < 64; ++both) {
      decide::Assignment assignment = {{{inputs[0], both / 8}, {inputs[1], both % 8}}};
      const int64_t value =
          term::as_signed(assignment.evaluate(decide::whole(terms, {&chosen, 1})).back(), 8);
      ASSERT_TRUE(range.low <= value && value <= range.high);
    }
  }
}

// x * magic >> shift, and for a signed x one more if it is negative.
Term by_reciprocal(term::Builder& terms, Term x, bool is_signed, uint64_t magic, unsigned shift) {
  const Term product =
      terms.with_constant(Op::Mul, terms.extend(is_signed ? Op::SExt : Op::ZExt, x, 64), magic);
  const Term quotient =
      terms.extract(terms.with_constant(Op::AShr, product, shift), 0, terms.width(x));
  return is_signed
             ? terms.apply(Op::Add, quotient, terms.extend(Op::ZExt, terms.sign(x), terms.width(x)))
             : quotient;
}

TEST(Algebra, AcceptsAReciprocalExactlyIfItDivides) {
  int right = 0;
  int wrong = 0;
  for (uint64_t seed = 0; seed < seeds(1500); ++seed) {
    Random random(seed);
    const bool is_signed = random.chance(0.5);
    const int64_t divisor = 3 + (2 * static_cast<int64_t>(random.below(20)));
    const unsigned shift = 8 + random.below(8);
    const auto magic = static_cast<int64_t>(((1 << shift) / divisor) + random.below(3));
    bool divides = true;
    for (int64_t x = is_signed ? -512 : 0; x < (is_signed ? 512 : 1024); ++x)
      divides = divides && ((x * magic) >> shift) + (x < 0 ? 1 : 0) == x / divisor;
    term::Builder terms;
    const Term x = terms.variable(10);
    const Term quotient = terms.with_constant(is_signed ? Op::SDiv : Op::UDiv, x, divisor);
    ASSERT_EQ(Algebra(terms).are_equal(quotient, by_reciprocal(terms, x, is_signed, magic, shift)),
              divides)
        << magic << " >> " << shift << " for " << divisor;
    ++(divides ? right : wrong);
  }
  EXPECT_GT(right, 100);
  EXPECT_GT(wrong, 100);
}

TEST(Algebra, AddsUpLimbsAndMissesNoCarry) {
  for (const bool keeps_carry : {true, false}) {
    term::Builder terms;
    const Term x = terms.variable(64);
    const Term y = terms.variable(64);
    const auto low = [&](Term term) { return terms.with_constant(Op::And, term, 0xffffffff); };
    const auto high = [&](Term term) { return terms.with_constant(Op::LShr, term, 32); };
    const auto times = [&](Term a, Term b) { return terms.apply(Op::Mul, a, b); };
    const auto plus = [&](Term a, Term b) { return terms.apply(Op::Add, a, b); };
    const Term upper = plus(times(high(x), low(y)), high(times(low(x), low(y))));
    const Term lower =
        plus(times(low(x), high(y)), keeps_carry ? low(upper) : terms.constant(64, 0));
    const Term result = plus(plus(times(high(x), high(y)), high(upper)), high(lower));
    EXPECT_EQ(Algebra(terms).are_equal(result, terms.apply(Op::MulHigh, x, y)), keeps_carry);
  }
}

}  // namespace
}  // namespace hone::test
