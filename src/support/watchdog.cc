#include "support/watchdog.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace hone {

Watchdog::Watchdog(const std::function<void()>& last_act) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor watched(ends[0]);
  leash_ = Descriptor(ends[1]);
  id_ = fork();
  if (id_ != 0) return;
  // It must outlive the parent's process group, and hold none of the parent's locks and pipes.
  setsid();
  dup2(watched.get(), STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
  }
  last_act();
  _exit(0);
}

Watchdog::~Watchdog() {
  if (id_ <= 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

}  // namespace hone
