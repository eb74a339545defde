// 64-bit hashes that are the same in every run and on every machine.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace hone {

using Hash = uint64_t;

inline Hash hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

inline Hash combine(Hash seed, uint64_t value) {
  return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

template <class Range>
Hash combine_all(Hash seed, const Range& values) {
  for (const auto value : values) seed = combine(seed, value);
  return combine(seed, std::size(values));
}

}  // namespace hone
