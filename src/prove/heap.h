// Memory that the caller can see: what pointers and globals reach. Any two addresses may overlap,
// unless the original reaches them through restrict pointers or through different globals.
#pragma once

#include "prove/path.h"

namespace hone::prove {

// Bytes at a constant distance from a base.
struct Span {
  Term base;
  uint64_t offset;
  uint64_t size;
  Term when;
  bool is_store = false;

  bool covers(const Span& other) const {
    return base == other.base && other.size <= size && other.offset - offset <= size - other.size;
  }
};

class Heap {
 public:
  // The replacement's heap learns from the original's what lies apart.
  Heap(Start& start, const Heap* original)
      : start_(start), terms_(start.terms), original_(original) {}

  Term load(Term address, unsigned width, const Conditions& conditions);
  void store(Term address, Term value, const Conditions& conditions);
  void reach(Term address, uint64_t size, bool is_store, Term when);

  // Of the original: what holds since its accesses do not trap, and what its source promises.
  std::vector<Term> accesses_are_valid() const;
  std::vector<Term> promises() const;

  // Of the replacement: claims that it reaches no further than the original, and leaves the same.
  std::vector<Term> stays_within_original();
  std::vector<Term> ends_as(Heap& original);

 private:
  struct Store {
    Span span;
    Term value;
    Conditions conditions;
  };

  Span span_at(Term address, uint64_t size, Term when) const;
  Term first(const Span& span) const {
    return terms_.with_constant(term::Op::Add, span.base, span.offset);
  }
  std::optional<Term> root(Term base) const;
  bool are_promised_apart(Term one, Term other) const;
  bool are_apart(const Span& load, const Span& store) const;
  bool surely_reaches(const Span& span) const;

  Start& start_;
  term::Builder& terms_;
  const Heap* original_;
  std::vector<Store> stores_;
  std::vector<Span> reached_;
  mutable std::map<std::pair<Term, Term>, bool> promised_;
};

}  // namespace hone::prove
