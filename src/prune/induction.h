// Houdini, on demand: all guesses are assumed, and those that fail on some way into their header
// are dropped until the rest prove each other. Nothing is proved until a test would gain from it.
#pragma once

#include <map>

#include "prune/guesses.h"
#include "prune/questions.h"

namespace hone::prune {

class Induction {
 public:
  Induction(const Form& form, const Ranges& ranges, Encoding& encoding, Premises& premises,
            Questions& questions);

  // That every loop is on its first round. No invariant rules out what can happen then.
  const Invariants& first_round() const { return first_round_; }

  // Those that have not been refuted. They are not proved unless `confirm` says so.
  const Invariants& guesses() const { return guesses_; }

  // Makes guesses for these loops, and for those that theirs depend on.
  void guess(llvm::SmallSetVector<Id, 4> headers, Guesses& source);

  // Impossible if none of the guesses among the premises can fail. Possible if some were dropped.
  term::Verdict confirm(const Relevant& relevant);

 private:
  using Way = std::pair<Id, size_t>;  // A header, and the index of a predecessor.
  using Headers = llvm::SmallSetVector<Id, 4>;

  llvm::SmallVector<Way, 2> ways_into(Id header) const;
  std::pair<std::vector<Term>, Relevant> on_arrival(Way way, const Invariants& assumed);
  bool sift(Id header, const Invariants& assumed, Headers& mentioned);
  void drop(Id header, const std::vector<bool>& refuted);

  const Form& form_;
  const Ranges& ranges_;
  Encoding& encoding_;
  Premises& premises_;
  Questions& questions_;
  Invariants first_round_;
  Invariants guesses_;
  std::map<Way, Headers> proved_;  // With the headers whose guesses the proof assumes.
  llvm::DenseMap<Id, std::vector<Way>> resting_on_;
};

}  // namespace hone::prune
