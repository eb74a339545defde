#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "helpers.h"
#include "locks.h"

namespace hone::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

Lock merged(Lock lock, Lock entries) {
  merge_entries(lock, std::move(entries));
  return lock;
}

class MergeEntries : public testing::Test {
 protected:
  Entry old = sample_entry("a.c");
  Entry fresh = sample_entry("a.c");
};

TEST_F(MergeEntries, KeepsOtherFiles) {
  fresh.file = "b.c";
  EXPECT_THAT(merged({old}, {fresh}), UnorderedElementsAre(old, fresh));
}

TEST_F(MergeEntries, KeepsAnotherConfigurationOfTheSameFile) {
  fresh.flags = fresh.input = 2;
  EXPECT_THAT(merged({old}, {fresh}), UnorderedElementsAre(old, fresh));
}

TEST_F(MergeEntries, ReplacesTheEntryOfAnEditedSourceEvenIfItWasSmaller) {
  fresh.source = fresh.input = 2;
  fresh.size.after = 95;
  EXPECT_THAT(merged({old}, {fresh}), ElementsAre(fresh));
}

TEST_F(MergeEntries, ReplacesAWorseEntryForTheSameInput) {
  fresh.size.after = 80;
  EXPECT_THAT(merged({old}, {fresh}), ElementsAre(fresh));
}

TEST_F(MergeEntries, KeepsABetterRecipeForTheSameInputAndNotesTheNewSource) {
  fresh.size.after = 95;
  fresh.recipe = {};
  fresh.source = 2;
  const Lock lock = merged({old}, {fresh});
  ASSERT_EQ(lock.size(), 1);
  EXPECT_EQ(lock[0].recipe, old.recipe);
  EXPECT_EQ(lock[0].size, old.size);
  EXPECT_EQ(lock[0].source, fresh.source);
}

TEST_F(MergeEntries, DistrustsSizesFromAnotherBaseline) {
  fresh.size = {.before = 120, .after = 110};
  EXPECT_THAT(merged({old}, {fresh}), ElementsAre(fresh));
}

RC_GTEST_PROP(MergeProperty, ASecondMergeChangesNothing, ()) {
  const Lock entries = *any_lock();
  const Lock once = merged(*any_lock(), entries);
  RC_ASSERT(sorted(merged(once, entries)) == sorted(once));
}

class UpdateLock : public testing::Test {
 protected:
  Result<> add(const std::string& file) const {
    return update_lock(path, [&](Lock& lock) { merge_entries(lock, {sample_entry(file)}); });
  }

  Lock content() const { return read_lock(path).value(); }

  std::vector<fs::path> files() const { return {fs::directory_iterator(scratch.folder()), {}}; }

  Scratch scratch;
  fs::path path = scratch.folder() / kLockName;
};

TEST_F(UpdateLock, CreatesTheFileAndNoOther) {
  const auto before = files();
  ASSERT_TRUE(succeeded(add("a.c")));
  EXPECT_THAT(content(), ElementsAre(sample_entry("a.c")));
  EXPECT_EQ(files().size(), before.size() + 1);
}

TEST_F(UpdateLock, DoesNotTouchAFileWhoseEntriesStayTheSame) {
  ASSERT_TRUE(succeeded(add("a.c")));
  const auto earlier = fs::last_write_time(path) - std::chrono::hours(1);
  fs::last_write_time(path, earlier);
  ASSERT_TRUE(succeeded(add("a.c")));
  EXPECT_TRUE(fs::last_write_time(path) == earlier);
}

TEST_F(UpdateLock, LeavesADamagedFileAsItIs) {
  const std::string text = "hone-lock 1\n<<<<<<< HEAD\n";
  scratch.write(std::string(kLockName), text);
  const auto result = add("a.c");
  ASSERT_FALSE(result);
  EXPECT_THAT(result.error().message, StartsWith(path.string() + ":2: "));
  EXPECT_EQ(read_file(path).value(), text);
}

TEST_F(UpdateLock, DoesNotWriteThroughALinkToAnotherKindOfFile) {
  const fs::path notes = scratch.write("notes", "keep me\n");
  fs::create_symlink(notes, path);
  EXPECT_FALSE(add("a.c"));
  EXPECT_EQ(read_file(notes).value(), "keep me\n");
}

TEST_F(UpdateLock, DoesNotWriteThroughADanglingLink) {
  const fs::path absent = scratch.folder() / "absent";
  fs::create_symlink(absent, path);
  EXPECT_TRUE(succeeded(add("a.c")));
  EXPECT_FALSE(fs::exists(absent));
}

TEST_F(UpdateLock, KeepsTheOldFileWhenTheNewOneDoesNotFit) {
  ASSERT_TRUE(succeeded(add("a.c")));
  const auto before = files();
  EXPECT_TRUE(ends_well(spawn([&] {
    const rlimit room{.rlim_cur = 100, .rlim_max = 100};
    return signal(SIGXFSZ, SIG_IGN) != SIG_ERR && setrlimit(RLIMIT_FSIZE, &room) == 0 &&
           !add("b.c");
  })));
  EXPECT_THAT(content(), ElementsAre(sample_entry("a.c")));
  EXPECT_THAT(files(), UnorderedElementsAreArray(before));
}

TEST_F(UpdateLock, GoesOnAfterAWriterWasKilled) {
  ASSERT_TRUE(succeeded(add("a.c")));
  EXPECT_FALSE(ends_well(spawn([&] {
    return update_lock(path, [](Lock& /*lock*/) { kill(getpid(), SIGKILL); }).has_value();
  })));
  ASSERT_TRUE(succeeded(add("b.c")));
  EXPECT_THAT(content(), ElementsAre(sample_entry("a.c"), sample_entry("b.c")));
}

TEST_F(UpdateLock, ConcurrentProcessesLoseNothingAndSeeNoHalfWrittenFile) {
  constexpr size_t kWriters = 6;
  constexpr size_t kTurns = 8;
  std::array<pid_t, kWriters> writers{};
  for (size_t writer = 0; writer < kWriters; ++writer) {
    writers[writer] = spawn([&] {
      for (size_t turn = 0; turn < kTurns; ++turn) {
        const auto slow_edit = [&](Lock& lock) {
          usleep(1000);  // Lets the others overtake, if they can.
          lock.push_back(sample_entry(formatted("{}-{}.c", writer, turn)));
        };
        if (!update_lock(path, slow_edit) || !read_lock(path)) return false;
      }
      return true;
    });
  }
  for (const pid_t writer : writers) EXPECT_TRUE(ends_well(writer));
  EXPECT_EQ(content().size(), kWriters * kTurns);
}

}  // namespace
}  // namespace hone::test
