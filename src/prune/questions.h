// Puts questions about a function's terms to the solver, within a budget of work.
#pragma once

#include "prune/premises.h"
#include "smt/smt.h"

namespace hone::prune {

class Questions {
 public:
  explicit Questions(const term::Pool& pool) : pool_(pool) {}

  void grant(int64_t work) { work_left_ = work; }
  bool has_work_left() const { return work_left_ > 0; }

  // Only a search for a witness, which is cheap.
  term::Answer search(llvm::ArrayRef<Term> required, llvm::ArrayRef<Term> doubted = {});
  term::Verdict decide(llvm::ArrayRef<Term> required);

  // Claims that are too hard together are halved. One that is too hard alone counts as refuted, so
  // the answer is unknown only when the work runs out.
  term::Answer refute(llvm::ArrayRef<Term> required, llvm::ArrayRef<Term> doubted);

  // Which of the claims from `first` on make it impossible. This costs no work, and has a solver of
  // its own, so that asking changes no other answer.
  std::vector<size_t> needed(llvm::ArrayRef<Term> required, size_t first);

 private:
  term::Problem pose(llvm::ArrayRef<Term> required, llvm::ArrayRef<Term> doubted) const;
  term::Answer ask(llvm::ArrayRef<Term> required, llvm::ArrayRef<Term> doubted, int64_t most_work);
  term::Answer refute_within(llvm::ArrayRef<Term> required, llvm::ArrayRef<Term> doubted,
                             int64_t most_work);

  const term::Pool& pool_;
  smt::Solver solver_;
  smt::Solver explainer_;
  int64_t work_left_ = 0;
};

}  // namespace hone::prune
