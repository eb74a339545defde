// The registers and the frame on one way through a function, or on several that have met.
#pragma once

#include "prove/start.h"

namespace hone::prove {

// A conjunction, kept in the order in which the branches were taken.
class Conditions {
 public:
  void add(term::Builder& terms, Term condition);
  Term all(term::Builder& terms) const {
    return steps_.empty() ? terms.truth(true) : steps_.back().second;
  }

  // As far as their form shows.
  bool imply(const Conditions& other) const { return shared_with(other) == other.steps_.size(); }
  bool exclude(term::Builder& terms, const Conditions& other) const;

  size_t shared_with(const Conditions& other) const;

  // Cuts off all but the first, and returns what they said.
  Term cut(term::Builder& terms, size_t kept);

  auto operator<=>(const Conditions&) const = default;

 private:
  std::vector<std::pair<Term, Term>> steps_;  // Each, and all up to it.
};

struct Path {
  Conditions conditions;
  std::vector<Term> cells;
  std::map<int64_t, Term> slots = {};  // Those that were written.

  Term slot(Start& start, int64_t offset) const {
    const auto found = slots.find(offset);
    return found == slots.end() ? start.slot(offset) : found->second;
  }
};

// The paths exclude each other.
Path merge(Start& start, std::vector<Path> paths);

}  // namespace hone::prove
