// Seeded random choices. The standard distributions differ between libraries, so none is used.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>

#include "support/hash.h"

namespace hone {

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint64_t next() { return combine(seed_, ++count_); }
  size_t below(size_t bound) { return next() % bound; }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }

  template <class Range>
  const auto& pick(const Range& values) {
    return values[below(std::size(values))];
  }

  // An index, drawn in proportion to its weight.
  size_t weighted(std::span<const double> weights) {
    double rest = fraction() * std::accumulate(weights.begin(), weights.end(), 0.0);
    for (size_t index = 0; index + 1 < weights.size(); ++index) {
      rest -= weights[index];
      if (rest < 0) return index;
    }
    return weights.size() - 1;
  }

 private:
  uint64_t seed_;
  uint64_t count_ = 0;
};

}  // namespace hone
