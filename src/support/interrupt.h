// Ctrl-C asks a long command to save what it has. A second one ends the process at once.
#pragma once

#include "support/result.h"

namespace hone {

void catch_interrupts();
bool interrupted();

inline std::unexpected<Error> interruption() {
  return std::unexpected(Error{"interrupted", Exit::Interrupted});
}

}  // namespace hone
