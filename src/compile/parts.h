// Trials for speed. A unit is compiled in parts that link together: one for each hot function, and
// one for the rest. Each part is made by a copy of a clang that has already done the inlining.
#pragma once

#include "compile/pipelines.h"
#include "compile/protocol.h"
#include "support/channel.h"

namespace hone {

class Part {
 public:
  // Returns only in a copy of this process, whose standard output is the part's object file.
  static Part serve(const Channel& control, llvm::Module& module, const Pipelines& pipelines);

  const PartRequest& request() const { return request_; }

  // Whether a pass would be of any use to this part. The function is null for a module's pass.
  bool needs(llvm::StringRef pass, const llvm::Function* function) const;

  // Leaves declarations of all that is in other parts.
  void cut(llvm::Module& module) const;

 private:
  bool holds(const llvm::GlobalValue& global) const;

  PartRequest request_;
  std::string suffix_;
  llvm::StringSet<> shared_;  // The globals that there were before the parts went their own ways.
};

}  // namespace hone
