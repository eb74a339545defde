// What the provers find, and the means to tell the user why.
#pragma once

#include "prune/inequalities.h"

namespace hone::prune {

// All that is known of a function as it stands.
struct Knowledge {
  Knowledge(llvm::Function& function, const llvm::DominatorTree& tree, const llvm::LoopInfo& loops)
      : form(function, tree, loops), ranges(form), inequalities(form, ranges) {}
  Knowledge(const Knowledge&) = delete;
  Knowledge& operator=(const Knowledge&) = delete;
  ~Knowledge() = default;

  Form form;
  Ranges ranges;
  Inequalities inequalities;
};

struct Verdict {
  std::optional<bool> outcome = {};
  // The method of the proof, or why there is none.
  std::string_view reason = {};
  // The proof's premises, if they were asked for.
  std::vector<std::string> facts = {};
};

// One for each of the form's tests.
using Verdicts = std::vector<Verdict>;

// Each leaves alone the tests that are decided.
void prove_by_ranges(const Knowledge& known, bool explains, Verdicts& verdicts);
void prove_by_inequalities(Knowledge& known, bool explains, Verdicts& verdicts);
void prove_by_solver(const Knowledge& known, bool explains, Verdicts& verdicts);

}  // namespace hone::prune
