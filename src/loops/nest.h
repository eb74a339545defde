// What is the same in all lanes of a group, and where their paths part.
#pragma once

#include "loops/llvm.h"
#include "loops/loops.h"

namespace hone::loops {

// Blocks that one lane goes through before the next lane begins them. The first is the only entry.
struct Stretch {
  llvm::SmallVector<llvm::BasicBlock*> blocks;
};

struct Place {
  llvm::BasicBlock* parent = nullptr;  // Its dominator in the same loop; a header's preheader.
  llvm::SmallVector<llvm::BasicBlock*> children;
  bool follows_parent = false;  // Every lane in the parent comes here.
  // The lanes that are here, if any are, are those that were in the leader.
  llvm::BasicBlock* leader = nullptr;
  bool entered_together = false;  // They all come by the same edge.
  int stretch = -1;
};

// A loop's body is a front, which the lanes go through together, and a tail, which they go through
// in turn. The tail holds what depends on the iteration before.
struct Nest {
  llvm::Loop& loop;
  Manner manner;
  llvm::LoopInfo& loops;
  llvm::DominatorTree& dominators;
  llvm::ScalarEvolution& evolution;

  llvm::SmallVector<llvm::BasicBlock*> blocks = {};  // In reverse postorder.
  llvm::DenseMap<const llvm::BasicBlock*, Place> places{0};
  llvm::DenseSet<const llvm::Value*> varying{0};
  llvm::DenseSet<const llvm::SCEV*> written{0};  // The addresses of stores.
  std::vector<Stretch> stretches = {};           // The tail is the first.

  // The header's phis that are not counters. Leading ones are computed for all lanes ahead of the
  // front, by the leading instructions.
  llvm::SmallVector<llvm::PHINode*> leading_phis = {};
  llvm::SmallVector<llvm::PHINode*> carried_phis = {};
  llvm::SmallVector<llvm::Instruction*> leading = {};

  const Place& place(const llvm::BasicBlock* block) const { return places.find(block)->second; }
  bool varies(const llvm::Value* value) const { return varying.contains(value); }
  bool varies(const llvm::SCEV* expression) const;
  bool has_all_lanes(const llvm::BasicBlock* block) const {
    return place(block).leader == loop.getHeader();
  }
  bool in_tail(const llvm::BasicBlock* block) const { return place(block).stretch == 0; }
  bool is_inner_header(const llvm::BasicBlock* block) const {
    return block != loop.getHeader() && loops.isLoopHeader(block);
  }
};

Nest nest_of(llvm::Loop& loop, Manner manner, llvm::FunctionAnalysisManager& analyses);

// Whether it is not too large, has only branches, and leaves each inner loop for the next outer
// one.
bool is_plain_nest(const Nest& nest);

// LLVM writes a narrow product's sign extension as a wide product and a shift, which its own
// analysis of addresses then cannot read. This makes it two shifts.
void expose_extensions(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

// Assumptions are only hints, and a scope that is declared in the loop holds within one iteration.
void drop_hints(llvm::Loop& loop);

// Fills in the places and what varies.
void find_divergence(Nest& nest);

// Whether one of the header's phis takes equal steps.
bool is_counter(const Nest& nest, llvm::PHINode& phi);

// Sorts the header's phis, splits off the tail, and finds the stretches. False if no front is left.
bool divide(Nest& nest, const llvm::TargetLibraryInfo& library);

// Makes each iteration begin its integer sums, minima and the like afresh, and add them in at its
// end.
void privatize_reductions(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace hone::loops
