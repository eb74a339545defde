// Dead-branch elimination, as LLVM passes. Three provers share one form with pi-nodes, and each is
// asked what the ones before it left open. Two more passes copy code in which a test can go.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace hone::prune {

// Lets pipelines name `hone-ranges`, `hone-abcd`, `hone-solve`, `hone-split` and `hone-version`,
// and `hone-prune` for them all, or `hone-prune<ranges;abcd;trace>` for some.
void register_passes(llvm::PassBuilder& builder);

}  // namespace hone::prune
