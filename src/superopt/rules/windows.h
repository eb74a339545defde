// The short pieces of a program's code, with those merged that differ only in names and offsets.
#pragma once

#include "superopt/repertoire.h"
#include "superopt/rules/rule.h"
#include "support/hash.h"

namespace hone::superopt {

struct Window {
  Stretch stretch;
  double weight = 0;  // Of all the places that have it.
};

using Windows = std::unordered_map<Hash, Window>;

// Code that stands only once is best searched in long windows that overlap little. Those that cover
// it so get the weight of each of their instructions.
void add_windows(const Repertoire& repertoire, const Stretch& stretch, double weight,
                 size_t longest, Windows& windows);

}  // namespace hone::superopt
