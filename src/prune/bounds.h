// The least and the greatest value that a name has on any round of a loop, in terms of what is
// known before the loop.
#pragma once

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "prune/symbols.h"
#include "prune/verdict.h"

namespace hone::prune {

class Bounds {
 public:
  // The loop has a preheader, in which the arithmetic is put.
  Bounds(Knowledge& known, llvm::Loop& loop, llvm::ScalarEvolution& evolution);

  // What makes sure that a condition in the loop always has this outcome.
  std::optional<Needs> needs_for(Id condition, bool outcome);

  Symbols& symbols() { return symbols_; }

 private:
  // Which bound is meant, and of which reading.
  struct End {
    bool is_signed;
    bool is_upper;

    End opposite() const { return {is_signed, !is_upper}; }
  };

  bool is_fixed(Id node) const;
  Symbol ensure(Id condition, bool outcome, int depth);
  Symbol ensure_order(Predicate predicate, Id left, Id right);
  Symbol ensure_apart(Id left, Id right);

  Symbol bound(Id node, End end);
  Symbol of_input(Id node, bool is_signed);
  Symbol derive(Id id, End end);
  Symbol hull(llvm::ArrayRef<Id> nodes, End end);
  Symbol of_pi(Id id, End end);
  Symbol of_cast(const Node& node, End end);
  Symbol of_arithmetic(const Node& node, End end);
  Symbol of_other(const Node& node, End end);
  Symbol unwrapped(const Node& node, End end);
  Symbol product(const Symbol& left_low, const Symbol& left_high, const Symbol& right_low,
                 const Symbol& right_high, bool is_upper);
  bool needs_start(Id phi);
  bool comes_from(Id id, Id phi);
  Symbol of_phi(Id phi, End end);
  Symbol step(Id id, Id phi, bool is_upper, int depth);
  Symbol after_all_rounds(Id phi, End end);
  const Symbol& rounds();

  Knowledge& known_;
  const Form& form_;
  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  Symbols symbols_;
  std::map<std::tuple<Id, bool, bool>, Symbol> bounds_;
  std::optional<Symbol> rounds_;
  int depth_ = 0;
  int steps_left_ = 0;
};

}  // namespace hone::prune
