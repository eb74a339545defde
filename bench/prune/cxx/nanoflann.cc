#include <nanoflann.hpp>

#include "driver.h"

namespace {

struct Colours {
  std::vector<float> channels;

  size_t kdtree_get_point_count() const { return channels.size() / 3; }
  float kdtree_get_pt(size_t index, size_t axis) const { return channels.data()[index * 3 + axis]; }
  template <typename Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }
};

using Distance = nanoflann::L2_Simple_Adaptor<float, Colours>;
using Tree = nanoflann::KDTreeSingleIndexAdaptor<Distance, Colours, 3>;

}  // namespace

// The nearest colours to some of a picture's pixels.
static uint64_t search(std::string_view file) {
  constexpr size_t kNeighbours = 8, kStep = 5;
  const std::string_view pixels = pixels_of(file);
  const auto* bytes = reinterpret_cast<const uint8_t*>(pixels.data());
  const Colours colours = {{bytes, bytes + pixels.size()}};
  const Tree tree(3, colours);
  uint64_t sum = 0;
  for (size_t index = 0; index < colours.kdtree_get_point_count(); index += kStep) {
    uint32_t found[kNeighbours];
    float distances[kNeighbours];
    tree.knnSearch(colours.channels.data() + index * 3, kNeighbours, found, distances);
    sum = mix_bytes(sum, found, sizeof found);
  }
  return sum;
}

int main(int argc, char** argv) { return for_each_file(argc, argv, search); }
