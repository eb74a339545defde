// LLVM 22's vectorizer tests that a narrow counter does not wrap, and takes that to hold for a
// narrower one too. So it gets `a[j + i % 4]` wrong when the index has 32 bits. Hone leads it to
// loops that it would otherwise leave, so it is kept from all that have counters of two such
// widths.
#pragma once

#include <llvm/IR/PassManager.h>

#include <functional>

namespace hone::loops {

struct VectorizerGuard : llvm::PassInfoMixin<VectorizerGuard> {
  std::function<bool()> is_wanted = [] { return true; };

  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& analyses) const;
};

}  // namespace hone::loops
