// Makes the form's nodes, inserts pi-nodes, and keeps the name that each value has at the place
// that the walk over the dominator tree has come to.
#pragma once

#include "prune/form.h"

namespace hone::prune {

class Names {
 public:
  explicit Names(Form& form) : form_(form) {}

  // Blocks come in order. The names of those that do not dominate this one are forgotten.
  void enter(Id block);

  Id current(Id node) const { return current_[form_[node].root]; }

  // A value that has one use needs no new names.
  void count_uses(Id node, unsigned count) { uses_[form_[node].root] += count; }

  Id add(Node node);
  Id constant(unsigned width, uint64_t value);
  Id given(const Values& values);
  Id binary(Operation operation, Id left, Id right);
  Id compare(Predicate predicate, Id left, Id right);
  // Each arm is named as if on an edge of a branch.
  Id select(Id condition, Id if_true, Id if_false);

  // Computes the value again if more is known of its operands than when it was named last.
  Id refresh(Id node, int depth = kRefreshDepth);

  // Inserts the pi-nodes for a condition, and returns the one on the condition itself.
  Id learn(Id condition, bool holds);

 private:
  static constexpr int kRefreshDepth = 3;

  Node selection(Id condition, Id if_true, Id if_false, int depth);
  Id add_name(Node node, Id of);
  Id pi(Id source, Predicate predicate, Id bound);
  void rename(Id root, Id name);
  void forget_since(size_t mark);
  bool is_stale(Id node, int depth) const;
  bool is_worth_naming(Id node) const;
  void learn_of_parts(Id condition, bool holds, int& budget);
  void learn_of_test(const Node& node, bool holds);
  void learn_comparison(Predicate predicate, Id left, Id right);
  void learn_of_operands(Id result, Id operation, int depth);

  Form& form_;
  Id block_ = 0;
  std::vector<Id> current_;
  std::vector<unsigned> uses_;
  std::vector<std::pair<Id, Id>> earlier_names_;
  std::vector<std::pair<Id, size_t>> scopes_;  // A block, and the count of earlier names before it.
  llvm::DenseMap<std::pair<unsigned, uint64_t>, Id> constants_;
};

}  // namespace hone::prune
