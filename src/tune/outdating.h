// Makes a build that is up to date compile again, without knowing its tool or deleting anything.
#pragma once

#include <vector>

#include "support/watchdog.h"

namespace hone {

// While it lives, files look old. Those that were not made again then get their times back, even
// if this process is killed.
class Outdating {
 public:
  enum class Kind : uint8_t { Objects, Programs };

  // Looks in the working folder, and in one that the command names with -C or --build.
  Outdating(const std::vector<std::string>& command, Kind kind);
  Outdating(const Outdating&) = delete;
  Outdating& operator=(const Outdating&) = delete;
  ~Outdating() { restore(); }

  bool is_empty() const { return files_.empty(); }

 private:
  void restore() const;

  std::vector<std::pair<std::string, timespec>> files_;
  Watchdog watchdog_{[this] { restore(); }};
};

}  // namespace hone
