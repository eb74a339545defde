#include "search/statistics.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/random.h"

namespace hone::search {
namespace {

Interval interval_of(const std::vector<double>& values, double confidence) {
  const auto interval = centre_of(values, confidence);
  EXPECT_TRUE(interval.has_value());
  return interval.value_or(Interval{});
}

TEST(Median, IsTheMiddleValueOrBetweenTheTwo) {
  EXPECT_EQ(median({}), 0);
  EXPECT_EQ(median({5}), 5);
  EXPECT_EQ(median({1e9, 1, 2}), 2);
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
}

// Hollander and Wolfe's example of the depression scale.
TEST(Wilcoxon, AgreesWithATextbookExample) {
  const Interval found =
      interval_of({0.952, -0.147, 1.022, 0.43, 0.62, 0.59, 0.49, -0.08, 0.01}, 0.95);
  EXPECT_NEAR(found.estimate, 0.46, 1e-12);
  EXPECT_NEAR(found.low, 0.01, 1e-12);
  EXPECT_NEAR(found.high, 0.786, 1e-12);
}

// The signs of 1 to `count` are chosen so that the negative ranks add up to `sum`.
std::vector<double> with_negative_ranks(int count, int sum) {
  std::vector<double> values;
  for (int rank = count; rank > 0; --rank) {
    values.push_back(rank <= sum ? -rank : rank);
    if (rank <= sum) sum -= rank;
  }
  return values;
}

TEST(Wilcoxon, AgreesWithTheTableOfCriticalValues) {
  const auto expect_critical = [](int count, double confidence, int sum) {
    SCOPED_TRACE(count);
    EXPECT_GT(interval_of(with_negative_ranks(count, sum), confidence).low, 0);
    EXPECT_LT(interval_of(with_negative_ranks(count, sum + 1), confidence).low, 0);
  };
  expect_critical(6, 0.95, 0);
  expect_critical(10, 0.95, 8);
  expect_critical(20, 0.95, 52);
  expect_critical(8, 0.99, 0);
  expect_critical(10, 0.99, 3);
  expect_critical(20, 0.99, 37);
  expect_critical(30, 0.99, 109);
}

TEST(Wilcoxon, SaysNothingOfTooFewValues) {
  for (size_t count = 0; count < 8; ++count) {
    EXPECT_FALSE(centre_of(std::vector<double>(count, 1), 0.99)) << count;
  }
}

TEST(Wilcoxon, IsNotMovedByWildValues) {
  std::vector<double> values(20, 1);
  values[3] = -1e9;
  values[7] = 1e12;
  const Interval found = interval_of(values, 0.99);
  EXPECT_EQ(found.low, 1);
  EXPECT_EQ(found.high, 1);
}

RC_GTEST_PROP(Wilcoxon, MirrorsWithItsValuesAndWidensWithConfidence, ()) {
  const auto count = *rc::gen::inRange<size_t>(8, 30);
  auto values = *rc::gen::container<std::vector<double>>(
      count, rc::gen::cast<double>(rc::gen::arbitrary<int>()));
  const Interval wide = interval_of(values, 0.99);
  const Interval narrow = interval_of(values, 0.9);
  RC_ASSERT(std::ranges::is_sorted(
      std::vector{wide.low, narrow.low, wide.estimate, narrow.high, wide.high}));
  for (double& value : values) value = -value;
  const Interval mirrored = interval_of(values, 0.99);
  RC_ASSERT(mirrored.estimate == -wide.estimate);
  RC_ASSERT(mirrored.low == -wide.high);
}

// Of many experiments, the share whose 99% interval excludes zero. Noise only ever adds time,
// about 1% as a rule, and has a tail so heavy that it has no mean.
double share_of_claims(size_t pairs, double shift, int experiments) {
  Random random(pairs);
  const auto noise = [&] { return 0.01 * std::tan(random.fraction() * std::numbers::pi / 2); };
  double claims = 0;
  for (int left = experiments; left > 0; --left) {
    std::vector<double> differences(pairs, shift);
    for (double& difference : differences) {
      difference += noise();
      difference -= noise();
    }
    const Interval found = interval_of(differences, 0.99);
    if (found.low > 0 || found.high < 0) ++claims;
  }
  return claims / experiments;
}

TEST(Wilcoxon, IsFooledAboutOnceInAHundred) {
  for (const size_t pairs : {8, 20, 48}) {
    EXPECT_NEAR(share_of_claims(pairs, 0, 5000), 0.009, 0.005) << pairs << " pairs";
  }
}

TEST(Wilcoxon, FindsATrueShift) {
  EXPECT_GT(share_of_claims(48, 0.05, 300), 0.9);
  EXPECT_GT(share_of_claims(8, 1, 300), 0.9);
}

}  // namespace
}  // namespace hone::search
