#include "superopt/selection.h"

namespace hone::superopt {
namespace {

using term::kLanes;

constexpr size_t kPlainLanes = 2;
constexpr size_t kMaxCounterexamples = 8;

// Outputs that are small or all ones are told apart, and the others are one kind.
Hash kind_of_result(const Layout& layout, const Block& block, size_t lane) {
  Hash kind = 0;
  for (size_t index = 0; index < std::min<size_t>(layout.outputs.size(), 2); ++index) {
    const uint64_t mask = layout.outputs[index].mask;
    kind = (4 * kind) + std::min<uint64_t>((block.wanted(index)[lane] + 1) & mask, 3);
  }
  return kind;
}

}  // namespace

Block select_simple_tests(const Tests& tests, Dice& dice) {
  Block block = *tests.blocks[tests.mixed_blocks + dice.below(tests.simple_blocks)];
  for (size_t lane = 0; lane < kPlainLanes; ++lane)
    block.copy_lane(lane, *tests.blocks[0], lane * kKindsOfTest);
  return block;
}

Block select_tests(const Layout& layout, const Tests& tests, Dice& dice) {
  const size_t made_up = tests.mixed_blocks * kLanes;
  std::map<Hash, std::vector<size_t>> by_result;
  for (size_t test = 0; test < made_up; ++test)
    by_result[kind_of_result(layout, *tests.blocks[test / kLanes], test % kLanes)].push_back(test);
  const unsigned by_kind = by_result.size() <= 3 ? 90 : dice.pick(std::array{0, 15, 30});
  const size_t favourite = dice.below(2 * kKindsOfTest);
  const size_t counterexamples =
      dice.below(std::min(tests.counterexamples, kMaxCounterexamples) + 1);
  Block block;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    size_t test = dice.below(made_up);
    if (lane < kPlainLanes) {
      test -= test % kKindsOfTest;
    } else if (lane >= kLanes - counterexamples) {
      test = made_up + (tests.simple_blocks * kLanes) + dice.below(tests.counterexamples);
    } else if (dice.percent(by_kind)) {
      test = dice.pick(
          std::next(by_result.begin(), static_cast<ptrdiff_t>(lane % by_result.size()))->second);
    } else if (favourite < kKindsOfTest && dice.percent(75)) {
      test += favourite - (test % kKindsOfTest);
    }
    block.copy_lane(lane, *tests.blocks[test / kLanes], test % kLanes);
  }
  return block;
}

}  // namespace hone::superopt
