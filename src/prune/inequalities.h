// ABCD, for integers that wrap: proves `a <= b + c` on demand, along the edges that definitions and
// pi-nodes give, through phis, and round loops by induction. An edge that holds only if nothing
// wraps needs a flag, ranges or a proof of its own.
#pragma once

#include "prune/ranges.h"

namespace hone::prune {

class Inequalities {
 public:
  Inequalities(const Form& form, const Ranges& ranges) : form_(form), ranges_(ranges) {}

  // Each takes a bounded number of steps, and what it proves shortens later proofs.
  std::optional<bool> decide(Id condition);
  std::optional<bool> decide(Predicate predicate, Id left, Id right);
  bool holds(Predicate predicate, Id left, Id right);

  // The pi-nodes that the last proof rests on.
  llvm::ArrayRef<Id> facts() const { return facts_; }

 private:
  // A name, read with or without a sign.
  struct Side {
    Id node;
    bool is_signed;
  };

  // `own <= other + slack` if `own` is the lesser, and otherwise `other <= own + slack`.
  struct Goal {
    Side own;
    Side other;
    Wide slack;
    bool is_lesser;
  };

  static constexpr Wide kNever = Wide{1} << 100;

  struct Memory {
    Wide proved = kNever;   // The least slack that is proved, or assumed by an open induction.
    Wide failed = -kNever;  // The greatest that failed in the attempt.
    unsigned attempt = 0;
    unsigned inductions = 0;
    llvm::SmallVector<Id, 2> facts;
  };

  Wide low(Side side) const { return ranges_[side.node].low(side.is_signed); }
  Wide high(Side side) const { return ranges_[side.node].high(side.is_signed); }
  static uint64_t key(Side lesser, Side greater);

  bool prove(Side lesser, Side greater, Wide slack);
  bool prove(const Goal& goal);
  bool expand(const Goal& goal);
  bool follow(const Goal& goal, Side bound, Wide gain = 0);
  bool by_induction(Goal goal);
  bool through_phi(const Goal& goal);
  bool through_pi(const Goal& goal, const Node& pi);
  bool through_part(const Goal& goal, const Node& part);
  std::optional<Wide> gain_to_result(const Node& part, bool is_signed, bool is_below) const;
  bool through_cast(const Goal& goal, const Node& cast);
  bool through_sum(const Goal& goal, const Node& sum, bool is_signed);
  bool through_difference(const Goal& goal, const Node& difference, bool is_signed);
  bool through_monotone(const Goal& goal, const Node& node);
  void remember(uint64_t key, Wide slack, size_t first_fact);

  const Form& form_;
  const Ranges& ranges_;
  llvm::DenseMap<uint64_t, Memory> memory_;
  std::vector<std::pair<uint64_t, Wide>> provisional_;  // What to restore if an induction fails.
  llvm::SmallVector<Id> facts_;
  unsigned attempt_ = 0;
  int steps_left_ = 0;
};

}  // namespace hone::prune
