// What the drivers in C++ share, beyond bench/workloads/common.h.
#pragma once

#include <string_view>
#include <vector>

#include "common.h"

template <typename Range>
uint64_t mix_range(uint64_t sum, const Range& range) {
  return mix_bytes(sum, range.data(), range.size() * sizeof *range.data());
}

// The bytes of a PPM file, which follow three lines.
inline std::string_view pixels_of(std::string_view file) {
  for (int line = 0; line < 3; line++) file.remove_prefix(file.find('\n') + 1);
  return file;
}

// The arguments are a number of rounds, and the files to work on in each.
inline int for_each_file(int argc, char** argv, uint64_t (*work)(std::string_view)) {
  keep_heap();
  for (int index = 2; index < argc; index++) {
    const Bytes file = read_file(argv[index]);
    uint64_t sum = 0;
    for (int round = atoi(argv[1]); round > 0; round--)
      sum = mix(sum, work({reinterpret_cast<const char*>(file.data), size_t(file.size)}));
    print_sum(argv[index], sum);
    free(file.data);
  }
  return 0;
}
