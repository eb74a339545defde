#pragma once

#include "tune/allowance.h"
#include "tune/draft.h"

namespace hone {

// A draft with the server that prices it, and the count of the trials spent.
struct Workbench {
  Draft& draft;
  TrialServer& server;
  double& trials;
  double code_bytes;  // One trial's worth.

  double share_of(uint64_t bytes) const { return static_cast<double>(bytes) / code_bytes; }

  // Prices requests under their keys. False if time ran out, and then nothing is noted.
  bool price(const std::map<Hash, PriceRequest>& requests, const Allowance& allowance) const;

  // Prices every live function that has no price yet.
  bool complete(const Allowance& allowance) const;
};

}  // namespace hone
