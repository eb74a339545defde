// Decides claims about terms. Tests come first, then algebra, and the solver last.
#pragma once

#include "smt/circuits.h"
#include "support/clock.h"
#include "term/builder.h"

namespace hone::decide {

using term::Term;

struct Question {
  std::vector<Term> claims = {};
  std::vector<Term> given = {};
  Term second_starts = 0;  // Older terms are one version's, and newer ones the other's.
  std::map<Term, uint64_t> usual = {};  // Values for variables that hardly matter.
};

// Variables and bytes of memory that it leaves out are 0.
struct Assignment {
  std::map<Term, uint64_t> values = {};  // For a read of memory, what to find if no bytes are set.
  std::map<uint64_t, uint8_t> bytes = {};

  // By node. Sets the bytes that are read.
  std::vector<uint64_t> evaluate(const term::Problem& problem);
};

struct Decision {
  term::Verdict verdict;       // Of a counterexample: Impossible is a proof.
  size_t claim = 0;            // The one that is false, or undecided.
  Assignment assignment = {};  // As plain as it could be made.
};

struct Effort {
  Clock::time_point deadline;
  size_t threads = 1;
  std::function<void(std::string_view)> trace = [](std::string_view /*step*/) {};
};

Decision decide(term::Builder& terms, const Question& question, smt::Circuits& circuits,
                const Effort& effort);

// The terms, with all that they are made of.
term::Problem whole(const term::Builder& terms, std::span<const Term> required,
                    std::span<const Term> doubted = {});

}  // namespace hone::decide
