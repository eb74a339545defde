// A mutation fuzzer for the parser, whose input may come from anyone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "helpers.h"
#include "locks.h"
#include "mutate.h"

namespace hone::test {
namespace {

constexpr uint64_t kRounds = 20'000;

// Stops at the first text for which `check` fails.
void fuzz(const std::function<void(const std::string& text, const Result<Lock>& read)>& check) {
  const std::string sound =
      format_lock({sample_entry("a.c"), sample_speed_entry("b.c"), sample_entry("c\n\"\\.c")});
  uint64_t accepted = 0;
  for (uint64_t seed = 0; seed < kRounds && !testing::Test::HasFailure(); ++seed) {
    const std::string text = mutated(sound, seed);
    const auto read = parse_lock(text, "hone.lock");
    if (read) ++accepted;
    SCOPED_TRACE(text);
    check(text, read);
  }
  if (!testing::Test::HasFailure()) {
    EXPECT_GT(accepted, kRounds / 20) << "too few to tell";
  }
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
