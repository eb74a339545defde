// Estimates from noisy measurements. They assume no distribution, and a few wild values do not
// move them.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace hone::search {

// Zero if there are no values.
double median(std::vector<double> values);

struct Interval {
  double estimate;
  double low;
  double high;
};

// The centre of some paired differences, by Hodges and Lehmann, with the interval of Wilcoxon's
// signed-rank test. Nothing if they are too few for the confidence.
std::optional<Interval> centre_of(std::span<const double> differences, double confidence);

}  // namespace hone::search
