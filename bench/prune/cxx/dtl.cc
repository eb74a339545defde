#include <dtl/dtl.hpp>

#include "driver.h"

// Each page of the text against the next, by characters.
static uint64_t compare(std::string_view text) {
  constexpr size_t kPage = 1000;
  uint64_t sum = 0;
  for (; text.size() >= 2 * kPage; text.remove_prefix(kPage)) {
    const std::string before(text.data(), kPage), after(text.data() + kPage, kPage);
    dtl::Diff<char, std::string> diff(before, after);
    diff.compose();
    sum = mix_range(mix(sum, diff.getEditDistance()), diff.patch(before));
  }
  return sum;
}

int main(int argc, char** argv) { return for_each_file(argc, argv, compare); }
