// Hashes of IR. They ignore the names of local values, the order of use lists and debug
// information.
#pragma once

#include "compile/llvm.h"
#include "support/hash.h"

namespace hone {

// Tells apart the states of a function within one process, as exactly as passes can.
class FunctionHasher {
 public:
  FunctionHasher();
  ~FunctionHasher();
  Hash operator()(const llvm::Function& function);

  class Walker;

 private:
  std::unique_ptr<Walker> walker_;
};

// Identifies a compile's input on any machine. It leaves out the text of string literals, which
// hold the checkout's path and the date.
Hash fingerprint(const llvm::Module& module, llvm::OptimizationLevel level);

}  // namespace hone
