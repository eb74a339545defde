// The form as terms. They describe one way through the function, in which each loop is passed once,
// on its last round. A header's phis are variables, and so is the way into every other merge.
#pragma once

#include "prune/ranges.h"
#include "term/term.h"

namespace hone::prune {

using term::Term;

class Encoding {
 public:
  Encoding(const Form& form, const Ranges& ranges);

  Term value(Id node) const { return terms_[form_[node].root].value; }
  // That it is not poison.
  Term is_defined(Id node) const { return terms_[form_[node].root].is_defined; }

  // Whether a header's phi has so few values that it may tell what a loop has done so far.
  bool is_state(Id phi) const { return pool[value(phi)].span < kMaxStates; }

  Term compare(Predicate predicate, Term left, Term right);
  // What a pi-node says, and the same of defined operands.
  Term claim(Id pi);
  Term defined_claim(Id pi);

  // The predecessors of a merge, each with the condition that it was the way in.
  llvm::ArrayRef<std::pair<Id, Term>> ways_into(Id block) const;

  // What ranges know of a variable beyond its bounds.
  llvm::ArrayRef<Term> limits_of(Term variable) const;

  // The first root that has this value, or that this variable says is defined.
  std::optional<Id> node_of(Term term) const;

  term::Pool pool;

 private:
  static constexpr uint64_t kMaxStates = 8;

  struct Pair {
    Term value = 0;
    Term is_defined = 0;
  };

  void add_ways(Id block);
  Pair encode(Id id);
  Pair unknown(Id id, const Values& values);
  Pair merge(Id id);
  Term binary(unsigned opcode, Term left, Term right);
  Term overflows(unsigned opcode, bool is_signed, Term left, Term right);
  Term keeps_flags(const Node& node, Term result);

  const Form& form_;
  const Ranges& ranges_;
  std::vector<Pair> terms_;
  llvm::DenseMap<Id, llvm::SmallVector<std::pair<Id, Term>, 2>> ways_;
  llvm::DenseMap<Term, llvm::SmallVector<Term, 2>> limits_;
  llvm::DenseMap<Term, Id> nodes_;
};

}  // namespace hone::prune
