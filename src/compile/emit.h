// Object code, made in memory and measured.
#pragma once

#include <optional>

#include "compile/llvm.h"
#include "compile/protocol.h"

namespace hone {

// Nothing if the bytes are not an object file.
std::optional<ObjectFacts> measure_object(llvm::StringRef bytes);

// LLVM's code generator as clang sets it up. One serves for many modules.
class Emitter {
 public:
  explicit Emitter(llvm::TargetMachine& machine);

  // Ruins the module. Nothing if the verifier refuses it.
  std::optional<ObjectFacts> measure(llvm::Module& module);

 private:
  llvm::SmallVector<char, 0> bytes_;
  llvm::raw_svector_ostream stream_{bytes_};
  llvm::legacy::PassManager pipeline_;
};

}  // namespace hone
