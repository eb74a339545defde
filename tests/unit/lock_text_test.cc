#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cctype>

#include "helpers.h"
#include "locks.h"
#include "recipe/pool.h"

namespace hone::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Lock two_entries() { return {sample_entry("a.c"), sample_speed_entry("b.c")}; }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string upper_case_outside_quotes(std::string text) {
  bool quoted = false;
  for (char& letter : text) {
    if (letter == '"') quoted = !quoted;
    if (!quoted) letter = static_cast<char>(std::toupper(letter));
  }
  return text;
}

// The text must read as two_entries(), in full and with a filter that leaves out either entry.
void expect_same_meaning(const std::string& text) {
  const auto lock = parse_lock(text, "hone.lock");
  ASSERT_TRUE(succeeded(lock));
  EXPECT_EQ(*lock, two_entries());
  for (const Entry& entry : two_entries()) {
    const auto wanted = [&](std::string_view file) { return file == entry.file; };
    const auto part = parse_lock(text, "hone.lock", wanted);
    ASSERT_TRUE(succeeded(part)) << "reading only " << entry.file;
    EXPECT_EQ(*part, Lock{entry});
  }
}

RC_GTEST_PROP(LockText, RoundTrips, ()) {
  const Lock lock = *any_lock();
  const auto read = parse_lock(format_lock(lock), "hone.lock");
  if (!read) RC_FAIL(read.error().message);
  RC_ASSERT(sorted(*read) == sorted(lock));
}

RC_GTEST_PROP(LockText, DoesNotDependOnTheOrderOfEntries, ()) {
  const Lock lock = *any_lock();
  const std::string text = format_lock(lock);
  Lock other = lock;
  const auto by_input = [](const Entry& a, const Entry& b) { return a.input < b.input; };
  for (size_t turn = 0; turn < 6; ++turn) {
    std::ranges::next_permutation(other, by_input);
    RC_ASSERT(format_lock(other) == text);
  }
}

RC_GTEST_PROP(LockText, HoldsNoControlCharacterButNewlines, ()) {
  const std::string text = format_lock(*any_lock());
  RC_ASSERT(std::ranges::none_of(
      text, [](unsigned char byte) { return byte != '\n' && std::iscntrl(byte) != 0; }));
}

TEST(LockText, IsSortedByFile) {
  const std::string text = format_lock({sample_entry("b.c"), sample_entry("a.c")});
  EXPECT_THAT(text, StartsWith("hone-lock 1\n"));
  EXPECT_LT(text.find("\"a.c\""), text.find("\"b.c\""));
}

TEST(LockText, AcceptsCrlf) {
  expect_same_meaning(replaced(format_lock(two_entries()), "\n", "\r\n"));
}

TEST(LockText, AcceptsAByteOrderMark) {
  expect_same_meaning("\xEF\xBB\xBF" + format_lock(two_entries()));
}

TEST(LockText, AcceptsUpperCase) {
  expect_same_meaning(upper_case_outside_quotes(format_lock(two_entries())));
}

TEST(LockText, AcceptsBlankLinesAndComments) {
  expect_same_meaning("\n" + replaced(format_lock(two_entries()), "\n", " # end\n\n \t\n# end\n"));
}

TEST(LockText, AcceptsAnyIndentation) {
  const std::string text = format_lock(two_entries());
  expect_same_meaning(replaced(text, "  ", ""));
  expect_same_meaning(replaced(text, " ", "\t"));
  expect_same_meaning(replaced(text, "\n", "\n  "));
}

TEST(LockText, AcceptsIndentedUpperCase) {
  expect_same_meaning(replaced(format_lock(two_entries()), "\nend\n", "\n  END\n"));
}

TEST(LockText, AcceptsAMissingLastNewline) {
  const std::string text = format_lock(two_entries());
  expect_same_meaning(text.substr(0, text.size() - 1));
}

TEST(LockText, RefusesEveryCutWithinAnEntry) {
  const std::string text = format_lock({sample_speed_entry("a.c")});
  for (size_t size = text.find("file") + 1; size + 1 < text.size(); ++size) {
    EXPECT_FALSE(parse_lock(text.substr(0, size), "hone.lock")) << text.substr(0, size);
  }
}

// Puts `damage` in the place of the first line of a sound file that starts with `line`. The error
// must be on the last line of `damage`.
void expect_error(std::string_view line, const std::string& damage, const std::string& cause) {
  SCOPED_TRACE(damage);
  std::string text = "\n" + format_lock(two_entries());
  const size_t newline = text.find(formatted("\n{}", line));
  ASSERT_NE(newline, std::string::npos);
  const size_t begin = newline + 1;
  text.replace(begin, text.find('\n', begin) - begin, damage);
  const auto number = std::ranges::count(text.substr(0, begin + damage.size()), '\n') + 1;

  const auto lock = parse_lock(text, "sub/hone.lock");
  ASSERT_FALSE(lock);
  EXPECT_THAT(lock.error().message, StartsWith(formatted("sub/hone.lock:{}: ", number)));
  EXPECT_THAT(lock.error().message, HasSubstr(cause));
  EXPECT_THAT(lock.error().message, Not(HasSubstr("\x1b")));
  EXPECT_EQ(lock.error().exit, Exit::BadInput);
}

TEST(LockErrors, InTheHeader) {
  expect_error("hone-lock", "hone-lock 99", "version 99");
  expect_error("hone-lock", "hone-lock one", "expected a number");
  expect_error("hone-lock", "{}", "expected 'hone-lock 1'");
}

TEST(LockErrors, InAPath) {
  expect_error("file", "file \"/src/a.c\"", "relative");
  expect_error("file", "file \"\"", "relative");
  expect_error("file", "file a.c", "double quotes");
  expect_error("file", "file \"a.c", "double quotes");
  expect_error("file", R"(file "src\a.c")", "backslash");
}

TEST(LockErrors, InANumber) {
  expect_error("  size", "  size 100", "expected a number");
  expect_error("  size", "  size -1 90", "'-1'");
  expect_error("  size", "  size 100 90 80", "unexpected '80'");
  expect_error("  trials", "  trials 99999999999999999999", "expected a number");
  expect_error("  input", "  input 12g4", "'12g4'");
  expect_error("    inline", "    inline \"helper\" 2 2", "must rise");
}

TEST(LockErrors, InTheStructure) {
  expect_error("file", "end", "expected 'file'");
  expect_error("end", "file \"c.c\"", "no 'end'");
  expect_error("end", "  function \"main\"", "a second function 'main'");
  expect_error("  goal", "  goal size\n  goal size", "a second 'goal'");
  expect_error("  goal", "  goal beauty", "unknown goal");
  expect_error("  input", "end", "no 'input'");
  expect_error("  trials", "  plugin \"x.so\"", "'plugin' does not belong");
  expect_error("    size", "    trials 1", "'trials' does not belong");
}

TEST(LockErrors, InATimeOrAProfile) {
  expect_error("  time", "  time 5 2 1", "expected a number");
  expect_error("  time", "  time 5 2.5 1 3", "'2.5'");
  expect_error("  time", "  time 5 0 1 3", "cannot be 0");
  expect_error("  time", "  time 5 2 1 3 4", "unexpected '4'");
  expect_error("  time", "  time 5 2 1 3\n  time 5 2 1 3", "a second 'time'");
  expect_error("  profile", "  profile ../hone.profile", "expected a number");
  expect_error("  profile", "  profile 1\n  profile 2", "a second 'profile'");
  expect_error("    loop", "    profile 1", "'profile' does not belong");
}

TEST(LockErrors, InALoop) {
  expect_error("    loop", "    loop isolate", "expected a number");
  expect_error("    loop", "    loop -1 isolate", "'-1'");
  expect_error("    loop", "    loop 4294967296 isolate", "expected a number");
  expect_error("    loop", "    loop 0", "is not a setting");
  expect_error("    loop", "    loop 0 group=vector:7", "'group=vector:7' is not a setting");
  expect_error("    loop", "    loop 0 align=64", "'align=64' is not a setting");
  expect_error("    loop", "    loop 0 group=jam:4 group=vector:8", "'group' is set twice");
  expect_error("    loop", "    loop 0 isolate\n    loop 0 width=4", "a second loop 0");
  expect_error("  trials", "  loop 0 isolate", "'loop' does not belong");
}

TEST(LockErrors, AMergeConflict) {
  for (const char* marker : {"<<<<<<< HEAD", "=======", ">>>>>>> topic"}) {
    expect_error("file", marker, "merge conflict");
    expect_error("  trials", marker, "merge conflict");
  }
}

TEST(LockErrors, ANameOutsideThePool) {
  expect_error("    passes", "    passes print<domtree>", "'print<domtree>' is not a pass");
  expect_error("    settings", "    settings -load=x.so", "'-load=x.so' is not a setting");
  expect_error("  module", "  module stats", "'stats' is not a setting");
  expect_error("  start", "  start elsewhere", "'elsewhere' is not a start");
}

TEST(LockErrors, TooManyChoices) {
  const std::string twice = pool::names(pool::function_settings(), {0, 0});
  expect_error("    settings", "    settings " + twice, "set twice");
  const std::string many = pool::names(pool::passes(), Choices(kMaxPasses + 1));
  expect_error("    passes", "    passes " + many, "more than");
}

TEST(LockErrors, DoNotSteerTheTerminal) {
  expect_error("    passes", "    passes \x1b[2J", "is not a pass");
}

TEST(LockErrors, AnEmptyFile) {
  const auto lock = parse_lock("", "hone.lock");
  ASSERT_FALSE(lock);
  EXPECT_THAT(lock.error().message, StartsWith("hone.lock:1: the file is empty"));
}

TEST(SourceHash, IgnoresOnlyLineEndingsAndAByteOrderMark) {
  EXPECT_EQ(hash_source("int a;\n"), hash_source("\xEF\xBB\xBFint a;\r\n"));
  EXPECT_NE(hash_source("int a;\n"), hash_source("int b;\n"));
  EXPECT_NE(hash_source("int a;\n"), hash_source("\nint a;\n"));
}

}  // namespace
}  // namespace hone::test
