#include "compile/machine/repeats.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/random.h"

namespace hone {
namespace {

constexpr OutliningCosts kCosts{.call = 5, .ret = 1, .function = 0};

// Each letter is an instruction of four bytes: C calls, R returns, P pops and | is a barrier.
std::vector<Token> tokens_of(const std::string& text) {
  const std::map<char, Role> roles = {
      {'C', Role::Call}, {'R', Role::Exit}, {'P', Role::Unwinds}, {'|', Role::Barrier}};
  std::vector<Token> tokens;
  for (const char letter : text + '|') {
    tokens.push_back({.role = roles.contains(letter) ? roles.at(letter) : Role::Plain,
                      .text = static_cast<uint32_t>(letter),
                      .bytes = 4});
  }
  return tokens;
}

std::vector<std::string> outlined(const std::string& text) {
  std::vector<std::string> runs;
  for (const Repeat& repeat : choose_repeats(tokens_of(text), kCosts)) {
    runs.push_back(text.substr(repeat.starts[0], repeat.length));
  }
  return runs;
}

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Repeats, MustSaveBytes) {
  EXPECT_THAT(outlined("abc|abc"), ElementsAre("abc"));
  EXPECT_THAT(outlined("ab|ab|ab"), IsEmpty());
  EXPECT_THAT(outlined("aC|aC|aC"), ElementsAre("aC"));
}

TEST(Repeats, EndAtACall) { EXPECT_THAT(outlined("abCd|abCd"), ElementsAre("abC")); }

TEST(Repeats, GoOnPastACallThatMayBeNested) {
  const auto lengths = [](std::initializer_list<size_t> nested) {
    std::vector<Token> tokens = tokens_of("abCde|abCde");
    for (const size_t at : nested) tokens[at].nesting = 2;
    return choose_repeats(tokens, kCosts).at(0).length;
  };
  EXPECT_EQ(lengths({2, 8}), 5);
  EXPECT_EQ(lengths({2}), 3);
}

TEST(Repeats, MoveTheStackOnlyOnTheWayOut) {
  EXPECT_THAT(outlined("aPPR|aPPR"), ElementsAre("aPPR"));
  EXPECT_THAT(outlined("aPPC|aPPC"), IsEmpty());
}

TEST(Repeats, AreEqualAndNeverOverlap) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::string text(300, ' ');
    for (char& letter : text) letter = random.pick(std::string_view("aaaabbbbCRP|"));
    std::vector<int> uses(text.size());
    const auto repeats = choose_repeats(tokens_of(text), kCosts);
    EXPECT_FALSE(repeats.empty());
    for (const Repeat& repeat : repeats) {
      const std::string run = text.substr(repeat.starts[0], repeat.length);
      EXPECT_THAT(run, testing::MatchesRegex("[ab]+C?|[abP]*R"));
      for (const uint32_t start : repeat.starts) {
        EXPECT_EQ(text.substr(start, repeat.length), run);
        for (uint32_t at = start; at < start + repeat.length; ++at) ++uses[at];
      }
    }
    EXPECT_THAT(uses, testing::Each(testing::Le(1)));
  }
}

}  // namespace
}  // namespace hone
