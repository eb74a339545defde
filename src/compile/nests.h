// A recipe's settings for the loops of one function.
#pragma once

#include "compile/pipelines.h"
#include "compile/protocol.h"

namespace hone {

// In the order of their numbers.
std::vector<LoopFacts> survey_loops(llvm::Function& function, const Pipelines& pipelines);

// Leaves the settings on the loops, where they outlast other passes.
void mark_loops(llvm::Function& function, const std::map<unsigned, Choices>& loops,
                const Pipelines& pipelines);

// Reorders the marked nests, with Polly and by groups. False if some loop could not be grouped.
bool reorder_loops(llvm::Function& function, const std::map<unsigned, Choices>& loops,
                   const Pipelines& pipelines);

// The instructions that the workload ran in some blocks, as far as the profile tells.
double work_in(llvm::ArrayRef<llvm::BasicBlock*> blocks, const Pipelines& pipelines);

}  // namespace hone
