#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>

#include "compile/arguments.h"
#include "helpers.h"
#include "support/random.h"

namespace hone::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Arguments = std::vector<std::string>;

// Works in a scratch folder, so that arguments can name files by short relative paths.
class ResponseFile : public testing::Test {
 protected:
  void SetUp() override { fs::current_path(scratch.folder()); }
  void TearDown() override { fs::current_path(origin_); }

  Arguments expanded(std::string_view text) const {
    scratch.write("top", text);
    return expand_response_files({"@top"});
  }

  Scratch scratch;

 private:
  fs::path origin_ = fs::current_path();
};

TEST_F(ResponseFile, IsExpandedInPlace) {
  scratch.write("flags", "-c a.c");
  EXPECT_THAT(expand_response_files({"-Oz", "@flags", "", "a b"}),
              ElementsAre("-Oz", "-c", "a.c", "", "a b"));
}

TEST_F(ResponseFile, BlanksSeparate) {
  EXPECT_THAT(expanded("\xEF\xBB\xBF a\tb\r\n\n  c\n"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(expanded(" \n"), IsEmpty());
  EXPECT_THAT(expanded(""), IsEmpty());
}

TEST_F(ResponseFile, QuotesGroup) {
  EXPECT_THAT(expanded(R"("a b" 'c "d"' -D"e f"g)"), ElementsAre("a b", R"(c "d")", "-De fg"));
  EXPECT_THAT(expanded("\"never closed"), ElementsAre("never closed"));
}

TEST_F(ResponseFile, ABackslashProtectsTheNextByte) {
  EXPECT_THAT(expanded(R"(a\ b "c\"d" e\\f g\)"), ElementsAre("a b", "c\"d", "e\\f", "g\\"));
}

TEST_F(ResponseFile, NestsAndMayBeUsedTwice) {
  scratch.write("inner", "b");
  EXPECT_THAT(expanded("a @inner @inner c"), ElementsAre("a", "b", "b", "c"));
}

TEST_F(ResponseFile, ThatCannotBeReadIsLeftForClang) {
  EXPECT_THAT(expanded("@absent @. @"), ElementsAre("@absent", "@.", "@"));
}

TEST_F(ResponseFile, ThatIncludesItselfIsLeftForClang) {
  scratch.write("inner", "b @top");
  EXPECT_THAT(expanded("a @inner"), ElementsAre("a", "b", "@top"));
}

RC_GTEST_FIXTURE_PROP(ResponseFile, QuotedArgumentsRoundTrip, (Arguments arguments)) {
  std::erase_if(arguments, [](const std::string& one) { return one.empty() || one[0] == '@'; });
  std::string text;
  for (const std::string& argument : arguments) {
    const char quote = *rc::gen::element('"', '\'');
    text += quote;
    for (const char byte : argument) {
      if (byte == quote || byte == '\\') text += '\\';
      text += byte;
    }
    text += quote + *rc::gen::element<std::string>(" ", "\n", "\r\n", "\t ");
  }
  RC_ASSERT(expanded(text) == arguments);
}

// Without cycles nothing is left to expand, and with them the expansion still ends.
TEST_F(ResponseFile, SurvivesFuzzing) {
  constexpr auto kPieces = std::to_array<std::string_view>(
      {" ", "\n", "\r", "\"", "'", "\\", "@", "a", "-c", std::string_view("\0", 1), "\xff\xfe",
       "\xEF\xBB\xBF", " @top ", " @./top ", " @inner ", " @leaf "});
  scratch.write("leaf", "x y");
  for (uint64_t seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    Random random(seed);
    const auto any_text = [&] {
      std::string text;
      for (size_t left = random.below(16); left > 0; --left) text += random.pick(kPieces);
      return text;
    };
    const std::string inner = any_text();
    const std::string top = any_text();
    SCOPED_TRACE(testing::PrintToString(std::pair(top, inner)));
    scratch.write("inner", inner);
    const Arguments arguments = expanded(top);
    EXPECT_EQ(std::ranges::count(arguments, "@leaf"), 0);
    const bool acyclic = !(top + inner).contains("top") && !inner.contains("inner");
    if (acyclic) {
      EXPECT_EQ(expand_response_files(arguments), arguments);
    }
  }
}

}  // namespace
}  // namespace hone::test
