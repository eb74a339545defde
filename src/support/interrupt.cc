#include "support/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace hone {
namespace {

std::atomic<long> first_interrupt_ms = 0;

// Tools such as timeout(1) deliver one request twice, so a repeat within a moment is the same one.
void on_interrupt(int /*signal*/) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const long now = (time.tv_sec * 1000) + (time.tv_nsec / 1000000) + 1;
  long first = 0;
  if (!first_interrupt_ms.compare_exchange_strong(first, now) && now - first > 200) {
    _exit(static_cast<int>(Exit::Interrupted));
  }
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the caller ignores stays ignored, as nohup(1) expects.
    struct sigaction old{};
    sigaction(signal, nullptr, &old);
    if (signal != SIGHUP || old.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

bool interrupted() { return first_interrupt_ms != 0; }

}  // namespace hone
