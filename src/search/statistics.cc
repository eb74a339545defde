#include "search/statistics.h"

#include <algorithm>

namespace hone::search {
namespace {

// The chance of each sum of ranks, if each rank is counted on the toss of a coin.
std::vector<double> rank_sum_odds(size_t count) {
  std::vector<double> odds = {1};
  for (size_t rank = 1; rank <= count; ++rank) {
    odds.resize(odds.size() + rank);
    for (size_t sum = odds.size(); sum-- > 0;) {
      odds[sum] = (odds[sum] + (sum >= rank ? odds[sum - rank] : 0)) / 2;
    }
  }
  return odds;
}

}  // namespace

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::optional<Interval> centre_of(std::span<const double> differences, double confidence) {
  std::vector<double> means;
  for (size_t first = 0; first < differences.size(); ++first) {
    for (const double second : differences.subspan(first)) {
      means.push_back((differences[first] + second) / 2);
    }
  }
  std::ranges::sort(means);
  const std::vector<double> odds = rank_sum_odds(differences.size());
  size_t outside = 0;
  double tail = odds[0];
  while (tail <= (1 - confidence) / 2) tail += odds[++outside];
  if (outside == 0) return {};
  return Interval{
      .estimate = median(means), .low = means[outside - 1], .high = means[means.size() - outside]};
}

}  // namespace hone::search
