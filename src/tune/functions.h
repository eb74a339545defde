// The searches over each function's passes and settings, run side by side.
#pragma once

#include "tune/workbench.h"

namespace hone {

// The pool, as far as it is admitted for a target.
search::Space space_for(std::string_view triple);

class FunctionSearches {
 public:
  // A function tries its recipe in `earlier` first.
  FunctionSearches(const search::Space& space, search::MakeStrategy* strategy,
                   const Recipe& earlier)
      : space_(space), make_strategy_(strategy), earlier_(earlier) {}

  // Gives a batch of trials to the functions that promise most. Returns the bytes gained, or
  // nothing if there is no function to try.
  std::optional<uint64_t> round(const Workbench& bench, const Allowance& allowance, Random& random,
                                search::Experience& experience);

 private:
  struct Search {
    std::unique_ptr<search::Strategy> strategy;  // None until the seeds have been tried.
    Hash key = 0;                                // The function's, when the search last saw it.
    double tried = 0;
    double stalled = 0;
  };

  std::vector<uint32_t> most_promising(const Draft& draft);
  std::vector<search::Genome> seeds(const Draft& draft, uint32_t function) const;
  std::vector<search::Genome> propose(const Draft& draft, uint32_t function, double affordable,
                                      Random& random, const search::Experience& experience);
  uint64_t learn(Draft& draft, uint32_t function, std::span<const PriceRequest> requests,
                 std::span<const std::optional<Price>> prices, search::Experience& experience);

  const search::Space& space_;
  search::MakeStrategy* make_strategy_;
  const Recipe& earlier_;
  std::map<uint32_t, Search> searches_;
};

}  // namespace hone
