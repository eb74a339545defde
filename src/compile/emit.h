// Object code, made in memory and measured.
#pragma once

#include <optional>

#include "compile/llvm.h"
#include "compile/protocol.h"
#include "expand/generate.h"

namespace hone {

// Hone's code generator, with the settings from clang's command line.
expand::Backend& own_backend();

// One serves for many modules.
class Emitter {
 public:
  explicit Emitter(llvm::TargetMachine& machine);

  // Ruins the module. Nothing if the verifier refuses it.
  std::optional<ObjectFacts> measure(llvm::Module& module);

 private:
  llvm::TargetMachine& machine_;
  llvm::SmallVector<char, 0> bytes_;
  llvm::raw_svector_ostream stream_{bytes_};
  expand::Pipeline pipeline_;
};

}  // namespace hone
