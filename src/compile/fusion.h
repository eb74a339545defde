// Clang writes `a * b + c` as an operation that may round once or twice. On a machine that can fuse
// it, it rounds once, unless LLVM finds that both factors are constants. A recipe that inlines,
// peels or unrolls more could so change a result.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include <list>

#include "compile/llvm.h"
#include "compile/protocol.h"

namespace hone {

// Before any pass has run.
Floats floats_in(const llvm::Module& module);

// Makes all that would be fused stay so.
void keep_fused(llvm::Module& module);

// Sees whether clang's own pipeline rounds one twice, and so makes the unit's floats loose.
class FusionWatch {
 public:
  explicit FusionWatch(Floats& floats) : floats_(floats) {}

  // Call before each pass on a function.
  void before(llvm::StringRef pass, const llvm::Function& function);

 private:
  struct Handle final : llvm::CallbackVH {
    Handle(const llvm::Value* value, Floats& floats) : CallbackVH(value), floats(floats) {}
    void allUsesReplacedWith(llvm::Value* replacement) override;
    Floats& floats;
  };

  Floats& floats_;
  std::list<Handle> handles_;
};

}  // namespace hone
