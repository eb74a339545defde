// Z3, in either theory, and the search for a witness, against the evaluation of terms.
#include <gtest/gtest.h>

#include "smt/smt.h"
#include "support/random.h"

namespace hone::test {
namespace {

using smt::Theory;
using term::Op;
using term::Pool;
using term::Term;
using term::Verdict;

constexpr uint64_t kWork = 200'000;

// Builds a term twice: of variables, and of one value for each.
struct Twin {
  Term open;
  Term known;
};

class Twins {
 public:
  Twins(uint64_t seed, unsigned width) : random_(seed), width_(width) {
    for (int count = 0; count < 3; ++count) {
      const uint64_t value = corner();
      const uint64_t below = random_.chance(0.5) ? 0 : corner();
      const uint64_t span = random_.chance(0.5) ? ~uint64_t{0} : std::max(below, corner());
      leaves.push_back({pool.variable(width, (value - below) & term::ones(width), span),
                        pool.constant(width, value)});
    }
  }

  Twin number(int depth) {
    if (depth == 0) return random_.pick(leaves);
    const Twin left = number(depth - 1);
    const size_t kind = random_.below(15);
    if (kind < 12)
      return apply(static_cast<Op>(static_cast<size_t>(Op::Add) + (kind % 11)), left, depth);
    if (kind == 12) {
      const Twin condition = claim(depth - 1);
      const Twin other = number(depth - 1);
      return {pool.choose(condition.open, left.open, other.open),
              pool.choose(condition.known, left.known, other.known)};
    }
    const unsigned narrow = 1 + random_.below(width_);
    const auto resized = [&](Term term) {
      return pool.resize(kind == 13 ? Op::ZExt : Op::SExt, pool.resize(Op::Trunc, term, narrow),
                         width_);
    };
    return {resized(left.open), resized(left.known)};
  }

  Twin claim(int depth) {
    return apply(static_cast<Op>(static_cast<size_t>(Op::Equal) + random_.below(8)), number(depth),
                 depth + 1);
  }

  // True for the known values.
  Term true_claim() {
    const Twin twin = random_.chance(0.5) ? claim(2) : number(2);
    return pool.apply(Op::Equal, twin.open, twin.known);
  }

  Pool pool;
  std::vector<Twin> leaves;

 private:
  uint64_t corner() {
    const std::array<uint64_t, 4> bases = {0, 4, term::sign_bit(width_), random_.next()};
    return (random_.pick(bases) + random_.below(5) - 2) & term::ones(width_);
  }

  Twin apply(Op op, Twin left, int depth) {
    const Term constant = pool.constant(width_, corner());
    const Twin right = random_.chance(0.4) ? Twin{constant, constant} : number(depth - 1);
    return {pool.apply(op, left.open, right.open), pool.apply(op, left.known, right.known)};
  }

  Random random_;
  unsigned width_;
};

term::Problem problem_of(const Pool& pool, const std::vector<Term>& claims) {
  return pose(pool, claims, {}, 1000);
}

TEST(Solver, NoSolutionIsLost) {
  smt::Solver solver;
  int possible = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Twins twins(seed, std::array{1, 2, 3, 8, 32, 64}[seed % 6]);
    std::vector<Term> claims = {twins.true_claim(), twins.true_claim()};
    for (const auto [variable, value] : twins.leaves)
      claims.push_back(twins.pool.apply(Op::Equal, variable, value));
    const Verdict verdict =
        solver.solve(problem_of(twins.pool, claims), Theory::Integers, kWork / 10).verdict;
    ASSERT_NE(verdict, Verdict::Impossible) << seed;
    possible += verdict == Verdict::Possible ? 1 : 0;
  }
  EXPECT_GT(possible, 1400);
}

TEST(Solver, BitsAndWitnessesAgreeWithEvaluation) {
  smt::Solver solver;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Twins twins(seed, 1 + (seed % 8));
    std::vector<Term> claims = {twins.true_claim()};
    for (const auto [variable, value] : twins.leaves)
      claims.push_back(twins.pool.apply(Op::Equal, variable, value));
    ASSERT_EQ(solver.solve(problem_of(twins.pool, claims), Theory::Bits, kWork).verdict,
              Verdict::Possible)
        << seed;
    claims[0] = twins.pool.negate(claims[0]);
    ASSERT_EQ(solver.solve(problem_of(twins.pool, claims), Theory::Bits, kWork).verdict,
              Verdict::Impossible)
        << seed;
    ASSERT_EQ(find_witness(problem_of(twins.pool, claims)).verdict, Verdict::Unknown) << seed;
  }
}

class Matrix : public testing::Test {
 protected:
  Pool pool;
  Term rows = pool.variable(64);
  Term columns = pool.variable(64);
  Term row = pool.variable(64);
  Term column = pool.variable(64);
  Term index = pool.apply(Op::Add, pool.apply(Op::Mul, row, columns), column);
  std::vector<Term> claims = {
      pool.negate(pool.apply(Op::Below, index, pool.apply(Op::Mul, rows, columns))),
      pool.apply(Op::Below, row, rows), pool.apply(Op::Below, rows, column),
      pool.apply(Op::Below, column, columns), pool.negate(pool.apply(Op::MulWraps, rows, columns))};
  smt::Solver solver;
};

TEST_F(Matrix, IsInBoundsUnlessItsSizeWraps) {
  EXPECT_EQ(solver.decide(problem_of(pool, claims), kWork).verdict, Verdict::Impossible);
  EXPECT_EQ(solver.needed(problem_of(pool, claims), 1, kWork), (std::vector<size_t>{1, 3, 4}));
  claims.pop_back();
  EXPECT_EQ(solver.decide(problem_of(pool, claims), kWork).verdict, Verdict::Possible);
}

TEST_F(Matrix, WorkIsBoundedAndTheSameEachTime) {
  const term::Answer answer = solver.solve(problem_of(pool, claims), Theory::Bits, 20'000);
  EXPECT_EQ(answer.verdict, Verdict::Unknown);
  EXPECT_LT(answer.work, 40'000);
  EXPECT_EQ(smt::Solver().solve(problem_of(pool, claims), Theory::Bits, 20'000).work, answer.work);
  EXPECT_EQ(solver.decide(problem_of(pool, claims), kWork).verdict, Verdict::Impossible)
      << "it goes on working";
}

}  // namespace
}  // namespace hone::test
