// Terms for machine code, which cuts values into pieces, moves them through wider registers and
// memory, and joins them again. A Builder undoes that, so that most equal values are one term.
#pragma once

#include <map>
#include <optional>

#include "term/term.h"

namespace hone::term {

// A term as constant multiples of other terms, added up.
struct Sum {
  std::map<Term, uint64_t> factors;
  uint64_t constant = 0;

  void add(const Sum& other, uint64_t times);
};

class Builder {
 public:
  const Pool& pool() const { return pool_; }
  Node operator[](Term term) const { return pool_[term]; }
  unsigned width(Term term) const { return pool_.width(term); }
  bool is(Term term, uint64_t value) const { return pool_.is(term, value); }
  std::optional<uint64_t> known(Term term) const;

  // The bits that may be 1, which is also a bound on the value.
  uint64_t possible(Term term) const { return facts_[term].possible; }

  // The lowest bit of each piece, other than the first, that the value was put together from.
  uint64_t seams(Term term) const { return facts_[term].seams; }

  Term constant(unsigned width, uint64_t value) { return noted(pool_.constant(width, value)); }
  Term truth(bool value) { return constant(1, value ? 1 : 0); }
  Term variable(unsigned width) { return noted(pool_.variable(width)); }

  // Any node but a variable.
  Term make(Node node);

  Term apply(Op op, Term operand);
  Term apply(Op op, Term left, Term right);
  Term with_constant(Op op, Term left, uint64_t right);
  Term choose(Term condition, Term if_true, Term if_false);
  Term extend(Op op, Term operand, unsigned width);
  Term extract(Term operand, unsigned low, unsigned width);
  Term concat(Term low, Term high);
  Term insert(Term whole, unsigned low, Term part);
  Term overlay(Term old, Term value, Term distance);
  Term sign(Term operand) { return extract(operand, width(operand) - 1, 1); }
  Term is_nan(Term real);
  Term negate(Term claim) { return with_constant(Op::Xor, claim, 1); }
  Term both(Term left, Term right) { return apply(Op::And, left, right); }
  Term either(Term left, Term right) { return apply(Op::Or, left, right); }
  Term equal(Term left, Term right) { return apply(Op::Equal, left, right); }
  Term implies(Term premise, Term claim) { return either(negate(premise), claim); }

  // The entry at an index, or the last one if the index is beyond it.
  Term select(Term index, std::span<const Term> entries);

  Sum sum(Term term) const;
  Term total(const Sum& sum, unsigned width);

  // From now on, what would make `term` gives `same`.
  void equate(Term term, Term same) { equals_[term] = same; }

 private:
  struct Facts {
    uint64_t possible;
    uint64_t seams;
  };

  Term noted(Term term);
  Facts facts_of(const Node& node) const;

  Pool pool_;
  std::vector<Facts> facts_;
  std::unordered_map<Node, Term, NodeHash> made_;
  std::unordered_map<Term, Term> equals_;
  int depth_ = 0;
};

// A simpler term for a node whose operands are not all constants, if a rule gives one.
std::optional<Term> simplify(Builder& terms, const Node& node);

}  // namespace hone::term
