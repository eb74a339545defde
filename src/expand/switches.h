// A switch as a tree of comparisons, with tables of jumps and tests of bits at its leaves.
#pragma once

#include "expand/expansion.h"

namespace hone::expand {

// Where an edge goes, and what it passes.
struct Destination {
  Index block;
  std::vector<Ref> arguments;
};

// The destinations and their shares are by successor.
void expand_switch(Expansion& made, llvm::SwitchInst& instruction,
                   std::span<const Destination* const> destinations,
                   std::span<const double> shares);

// Null stands for a new block, which is then entered.
void branch(Builder& builder, Ref truth, const Destination* if_true, const Destination* if_false,
            double share);

}  // namespace hone::expand
