#pragma once

#include "compile/protocol.h"
#include "compile/start.h"
#include "support/channel.h"

namespace hone {

// Keeps a clang that has run its pipeline as the warm parent of the workers that run trials.
[[noreturn]] void serve(const Channel& control, const Setup& setup, const StartOptions& start,
                        llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace hone
