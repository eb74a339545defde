// What several test files share: results in assertions, a scratch folder and child processes.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <string>

#include "support/files.h"

namespace hone::test {

template <class T>
testing::AssertionResult succeeded(const Result<T>& result) {
  if (result) return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.error().message;
}

class Scratch {
 public:
  Scratch() { fs::create_directory(folder()); }

  // A TemporaryFolder holds the lock on its own folder, for which update_lock would wait.
  fs::path folder() const { return folder_.path() / "scratch"; }

  fs::path write(const std::string& name, std::string_view content) const {
    const fs::path path = folder() / name;
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

 private:
  TemporaryFolder folder_ = TemporaryFolder::create().value();
};

// The child never returns into the test program. It exits with 0 if `body` gives true.
inline pid_t spawn(const std::function<bool()>& body) noexcept {
  const pid_t child = fork();
  if (child < 0) std::abort();
  if (child == 0) _exit(body() ? 0 : 1);
  return child;
}

inline bool ends_well(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace hone::test
