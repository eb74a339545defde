// Claims about a loop's phis that may hold whenever its header is reached. They are guessed from
// the conditions that the phis feed. A wrong guess costs only time.
#pragma once

#include "prune/premises.h"

namespace hone::prune {

class Guesses {
 public:
  // The open tests are those that invariants are wanted for.
  Guesses(const Form& form, const Ranges& ranges, Encoding& encoding,
          llvm::ArrayRef<const Test*> open);

  std::vector<Claim> for_loop(Id header);

  struct Interest {
    llvm::SmallSetVector<Id, 4> phis;                        // Those of open tests first.
    llvm::SmallSetVector<Id, 8> comparisons;                 // Likewise.
    llvm::SmallSetVector<std::pair<Id, unsigned>, 4> hopes;  // Conditions, with their outcomes.
  };

 private:
  void note(const Test& test, bool is_open);

  const Form& form_;
  const Ranges& ranges_;
  Encoding& encoding_;
  llvm::DenseMap<Id, Interest> interests_;
};

// That each phi has the value that it comes into the loop with.
std::vector<Claim> on_first_round(const Form& form, Encoding& encoding, Id header);

}  // namespace hone::prune
