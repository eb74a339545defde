// A mutation fuzzer for the parser, whose input may come from anyone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cctype>

#include "helpers.h"
#include "locks.h"
#include "support/random.h"

namespace hone::test {
namespace {

constexpr uint64_t kRounds = 20'000;
constexpr auto kPieces = std::to_array<std::string_view>(
    {"\n", "\r", "\t", "  ", "#", "\"", "\\", "\\x00", "\\x2f", "-", "4294967296", "end\n",
     "  END\n", "file \"b.c\"\n", "  function \"\"\n", "=======\n", "\xEF\xBB\xBF"});

// A whole line, with its newline.
std::pair<size_t, size_t> line_around(const std::string& text, size_t at) {
  const size_t begin = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  const size_t end = std::min(text.find('\n', at), text.size() - 1) + 1;
  return {begin, end - begin};
}

void mutate(std::string& text, Random& random) {
  if (text.empty()) return;
  const size_t at = random.below(text.size());
  const auto [begin, length] = line_around(text, at);
  const std::string line = text.substr(begin, length);
  const size_t elsewhere = line_around(text, random.below(text.size())).first;
  const auto edits = std::to_array<std::function<void()>>({
      [&] { text[at] = static_cast<char>(random.next()); },
      [&] { text.erase(at, 1 + random.below(8)); },
      [&] { text.resize(at); },
      [&] { text.insert(at, random.pick(kPieces)); },
      [&] { text.insert(begin, random.pick(kPieces)); },
      [&] { text.erase(begin, length); },
      [&] { text.insert(elsewhere, line); },
      [&] { text.replace(begin, length, random.pick(kPieces)); },
      [&] { text[at] = static_cast<char>(std::toupper(static_cast<uint8_t>(text[at]))); },
  });
  random.pick(edits)();
}

// Stops at the first text for which `check` fails.
void fuzz(const std::function<void(const std::string& text, const Result<Lock>& read)>& check) {
  const std::string sound =
      format_lock({sample_entry("a.c"), sample_entry("b.c"), sample_entry("c\n\"\\.c")});
  uint64_t accepted = 0;
  for (uint64_t seed = 0; seed < kRounds && !testing::Test::HasFailure(); ++seed) {
    Random random(seed);
    std::string text = sound;
    for (size_t left = 1 + random.below(3); left > 0; --left) mutate(text, random);
    const auto read = parse_lock(text, "hone.lock");
    if (read) ++accepted;
    SCOPED_TRACE(text);
    check(text, read);
  }
  if (!testing::Test::HasFailure()) EXPECT_GT(accepted, kRounds / 20) << "too few to tell";
}

TEST(LockFuzz, WhatIsRefusedGetsALine) {
  fuzz([](const std::string& text, const Result<Lock>& read) {
    if (read) return;
    const std::string_view name = "hone.lock:";
    ASSERT_TRUE(read.error().message.starts_with(name)) << read.error().message;
    const int line = std::stoi(read.error().message.substr(name.size()));
    EXPECT_GE(line, 1);
    EXPECT_LE(line, std::ranges::count(text, '\n') + 1);
    EXPECT_EQ(read.error().exit, Exit::BadInput);
  });
}

TEST(LockFuzz, WhatIsAcceptedRoundTrips) {
  fuzz([](const std::string& /*text*/, const Result<Lock>& read) {
    if (!read) return;
    const auto again = parse_lock(format_lock(*read), "hone.lock");
    ASSERT_TRUE(succeeded(again));
    EXPECT_EQ(sorted(*again), sorted(*read));
  });
}

TEST(LockFuzz, AFilteredReadAgreesWithAFullRead) {
  fuzz([](const std::string& text, const Result<Lock>& read) {
    const auto wanted = [](std::string_view file) { return file == "b.c"; };
    const auto part = parse_lock(text, "hone.lock", wanted);
    if (!read) return;  // The damage may lie in lines that the filtered read skips.
    ASSERT_TRUE(succeeded(part));
    Lock expected = *read;
    std::erase_if(expected, [&](const Entry& entry) { return !wanted(entry.file); });
    EXPECT_EQ(*part, expected);
  });
}

}  // namespace
}  // namespace hone::test
