#include "prove/path.h"

#include <algorithm>

namespace hone::prove {
namespace {

void absorb(Start& start, Path& into, Path other) {
  term::Builder& terms = start.terms;
  const size_t shared = into.conditions.shared_with(other.conditions);
  const size_t own_count = into.conditions.shared_with(into.conditions);
  const size_t other_count = other.conditions.shared_with(other.conditions);
  const Term own = into.conditions.cut(terms, shared);
  const Term others = other.conditions.cut(terms, shared);
  into.conditions.add(terms, terms.either(own, others));
  // Either condition tells them apart, and the shorter is the simpler.
  const auto choose = [&](Term mine, Term theirs) {
    if (mine == theirs) return mine;
    return own_count <= other_count ? terms.choose(own, mine, theirs)
                                    : terms.choose(others, theirs, mine);
  };
  std::ranges::transform(into.cells, other.cells, into.cells.begin(), choose);
  for (const auto& [offset, value] : other.slots) into.slots[offset] = into.slot(start, offset);
  for (auto& [offset, value] : into.slots) value = choose(value, other.slot(start, offset));
}

}  // namespace

void Conditions::add(term::Builder& terms, Term condition) {
  if (!terms.is(condition, 1)) steps_.emplace_back(condition, terms.both(all(terms), condition));
}

size_t Conditions::shared_with(const Conditions& other) const {
  return std::ranges::mismatch(steps_, other.steps_).in1 - steps_.begin();
}

bool Conditions::exclude(term::Builder& terms, const Conditions& other) const {
  const size_t at = shared_with(other);
  return at < steps_.size() && at < other.steps_.size() &&
         steps_[at].first == terms.negate(other.steps_[at].first);
}

Term Conditions::cut(term::Builder& terms, size_t kept) {
  Term rest = terms.truth(true);
  for (size_t at = kept; at < steps_.size(); ++at) rest = terms.both(rest, steps_[at].first);
  steps_.resize(kept);
  return rest;
}

// Those that parted last meet first, so that a branch's two arms cancel its condition.
Path merge(Start& start, std::vector<Path> paths) {
  std::ranges::stable_sort(paths, {}, &Path::conditions);
  std::vector<Path> open;
  const auto close_last = [&] {
    absorb(start, open[open.size() - 2], std::move(open.back()));
    open.pop_back();
  };
  for (Path& path : paths) {
    while (open.size() > 1 &&
           open.back().conditions.shared_with(open[open.size() - 2].conditions) >=
               open.back().conditions.shared_with(path.conditions))
      close_last();
    open.push_back(std::move(path));
  }
  while (open.size() > 1) close_last();
  return std::move(open[0]);
}

}  // namespace hone::prove
