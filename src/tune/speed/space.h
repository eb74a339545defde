// What the search for speed may try in a function, as genes.
#pragma once

#include "compile/protocol.h"
#include "search/search.h"

namespace hone {

class SpeedSpace {
 public:
  SpeedSpace(std::string_view triple, unsigned shape, const std::vector<LoopFacts>& loops,
             double work);

  const search::Space& space() const { return space_; }

  FunctionRecipe recipe(const search::Genome& genome) const;
  search::Genome genome(const FunctionRecipe& recipe) const;

 private:
  search::Space space_;
  std::vector<unsigned> loops_;  // The genes of each come after those of the function.
};

// In one line.
std::string describe(const FunctionRecipe& recipe);

}  // namespace hone
