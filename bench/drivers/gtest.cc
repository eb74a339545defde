// Most of these tests fail on purpose: the unit's work is mainly to describe failures.
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <ctime>
#include <stdexcept>

// Stops the clock, because reports hold dates and durations.
extern "C" int clock_gettime(clockid_t, timespec* time) noexcept {
  *time = {1234567890, 0};
  return 0;
}

TEST(Compare, Numbers) {
  EXPECT_EQ(1 + 1, 3) << "with a message";
  EXPECT_LT(2, 1);
  EXPECT_TRUE(false);
  EXPECT_NEAR(1.0, 1.5, 0.1);
  EXPECT_NEAR(1e20, 2e20, 0.1);
  EXPECT_DOUBLE_EQ(0.1, 0.2);
  EXPECT_PRED_FORMAT2(testing::FloatLE, 2.0f, 1.0f);
  EXPECT_PRED_FORMAT2(testing::DoubleLE, 2.0, 1.0);
}

TEST(Compare, Strings) {
  SCOPED_TRACE("a trace");
  EXPECT_STREQ("a<b>&\"\x01]]>", nullptr);
  EXPECT_STRNE("same", "same");
  EXPECT_STRCASEEQ("One", "two");
  EXPECT_STRCASENE("One", "oNE");
  EXPECT_STREQ(L"wide \u20ac", L"other");
  EXPECT_EQ(std::string("a\nb\nc\nd\ne\nf\ng\nh\ni"), "a\nB\nc\nd\ne\nf\ng\ni\nj");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "needle", "haystack");
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, std::string("hay"), std::string("haystack"));
  FAIL() << L"wide \U0001F600";
}

TEST(Outcome, Passes) {
  RecordProperty("key", "a \"value\"\n");
  EXPECT_NONFATAL_FAILURE(ADD_FAILURE() << "expected", "expected");
  EXPECT_FATAL_FAILURE(FAIL() << "expected", "expected");
  EXPECT_NO_FATAL_FAILURE(SUCCEED());
}
TEST(Outcome, ReservedProperty) { RecordProperty("name", 1); }
TEST(Outcome, Skips) { GTEST_SKIP() << "skipped"; }
TEST(Outcome, Throws) { throw std::runtime_error("thrown"); }
TEST(Outcome, ThrowsNumber) { throw 1; }
TEST(Outcome, DISABLED_Waits) {}
TEST(ExitDeathTest, Exits) { EXPECT_EXIT(_Exit(3), testing::ExitedWithCode(3), ""); }

class Parameter : public testing::TestWithParam<int> {};
TEST_P(Parameter, IsEven) { EXPECT_EQ(GetParam() % 2, 0); }
INSTANTIATE_TEST_SUITE_P(Small, Parameter, testing::Range(0, 3));

class Forgotten : public testing::TestWithParam<int> {};
TEST_P(Forgotten, NeverRuns) {}

template <typename>
class Typed : public testing::Test {};
using Types = testing::Types<char, long>;
TYPED_TEST_SUITE(Typed, Types);
TYPED_TEST(Typed, IsSmall) { EXPECT_EQ(sizeof(TypeParam), 1u); }

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  testing::AddGlobalTestEnvironment(new testing::Environment);
  printf("result %d\n", RUN_ALL_TESTS());
}
