#pragma once

#include <sys/types.h>

#include <functional>

#include "support/files.h"

namespace hone {

// A process that acts if this one dies, even by SIGKILL, while the object lives. The act runs after
// a fork, so it may only make system calls.
class Watchdog {
 public:
  explicit Watchdog(const std::function<void()>& last_act);
  Watchdog(Watchdog&& other) noexcept
      : id_(std::exchange(other.id_, 0)), leash_(std::move(other.leash_)) {}
  ~Watchdog();

 private:
  pid_t id_ = 0;
  Descriptor leash_;
};

}  // namespace hone
