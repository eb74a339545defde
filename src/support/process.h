// Other programs. Arguments never pass through a shell.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/clock.h"
#include "support/files.h"
#include "support/watchdog.h"

namespace hone {

struct Command {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment = {};  // Added to this process's own.
  fs::path folder = {};
  fs::path log = {};   // Takes both output streams; without it they go to standard error.
  int output = -1;     // Takes standard output instead.
  int inherited = -1;  // Becomes kInheritedDescriptor.
};

inline constexpr int kInheritedDescriptor = 3;

// A program in a process group of its own, all of which ends with this object or this process.
class Process {
 public:
  static Result<Process> start(const Command& command);
  Process(Process&& other) noexcept
      : id_(std::exchange(other.id_, 0)), watchdog_(std::move(other.watchdog_)) {}
  ~Process();

  // The exit status as a shell gives it. Passing the deadline is an error, and so is an interrupt,
  // unless it came earlier: then the program is part of saving the work.
  Result<int> wait(Clock::time_point deadline = Clock::time_point::max());

  pid_t id() const { return id_; }

 private:
  explicit Process(pid_t id);

  pid_t id_;
  Watchdog watchdog_;
};

// Starts it, and waits.
Result<int> run_to_end(const Command& command,
                       Clock::time_point deadline = Clock::time_point::max());

// For a command that has failed: its log, or else how it ended.
std::string complaint_of(const Command& command, int status);

// Returns only on failure.
Error replace_process(const std::vector<std::string>& arguments);

// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

}  // namespace hone
