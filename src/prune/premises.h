// What holds at the end of a block, as far as it bears on a question: the conditions on the way
// there, and what is taken to hold at the headers of loops.
#pragma once

#include "prune/encoding.h"

namespace hone::prune {

// The formula is the claim under a condition: that the way led past it, or that no poison is in it.
struct Claim {
  Term formula;
  Term claim = formula;
};

using Invariants = llvm::DenseMap<Id, std::vector<Claim>>;

struct Premise : Claim {
  Id block;
  bool is_invariant = false;
};

struct Relevant {
  std::vector<Premise> premises;
  llvm::SmallSetVector<Id, 4> headers;  // Of the phis that the question or the premises mention.

  std::vector<Term> formulas() const;
};

class Premises {
 public:
  Premises(const Form& form, Encoding& encoding) : form_(form), encoding_(encoding) {}

  // A premise is taken if it shares a variable with the goals, or with one that was taken before.
  Relevant about(llvm::ArrayRef<Term> goals, Id block, const Invariants& invariants);

 private:
  struct Offer {
    Premise premise;
    Term guard;  // That the way led through the premise's block.
    Term last_turn;
  };

  std::vector<Offer> offers_at(Id block, const Invariants& invariants);
  llvm::ArrayRef<Term> facts_in(Id block);
  llvm::ArrayRef<Term> variables_in(Term term);
  void mention(Term term, Relevant& relevant);
  bool is_mentioned(Term term);

  const Form& form_;
  Encoding& encoding_;
  std::unordered_map<Id, std::vector<Term>> facts_;
  std::unordered_map<Term, std::vector<Term>> variables_;
  llvm::DenseSet<Term> mentioned_;
};

}  // namespace hone::prune
