#include "train/genome.h"

#include <algorithm>
#include <bit>

namespace hone::train {
namespace {

constexpr uint32_t kBlank = UINT32_MAX;

size_t layers_for(size_t size, bool is_layered) { return is_layered ? std::countr_zero(size) : 1; }

}  // namespace

size_t genome_bits(size_t count, bool is_layered) {
  return (std::bit_ceil(count) - 1) * layers_for(std::bit_ceil(count), is_layered);
}

std::vector<uint32_t> permuted(const std::vector<uint32_t>& list, const Genome& genome,
                               bool is_layered) {
  std::vector<uint32_t> all = list;
  all.resize(std::bit_ceil(list.size()), kBlank);
  const auto size = std::ssize(all);
  // The rotations add up to n - 1, and this makes them a whole turn.
  if (is_layered) std::ranges::rotate(all, all.begin() + 1);
  auto bit = genome.begin();
  for (size_t layer = 0; layer < layers_for(size, is_layered); ++layer) {
    for (ptrdiff_t half = size / 2; half > 0; half /= 2) {
      for (auto start = all.begin(); start != all.end(); start += 2 * half) {
        if (*bit++) std::swap_ranges(start, start + half, start + half);
      }
    }
    if (is_layered) std::ranges::rotate(all, all.begin() + (ptrdiff_t{1} << layer));
  }
  std::erase(all, kBlank);
  return all;
}

}  // namespace hone::train
