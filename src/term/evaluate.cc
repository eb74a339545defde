#include "term/batch.h"
#include "term/operations.h"

namespace hone::term {
namespace {

// Inlined, so that each caller gets loops for its count of lanes and its instruction set.
[[gnu::always_inline]] inline void compute(const Node& node, const unsigned from,
                                           const Word* __restrict first,
                                           const Word* __restrict second,
                                           const Word* __restrict third, Word* __restrict results,
                                           const size_t lanes) {
  const Word mask = ones(node.width);
  with_operation(node, from, [&](auto operation) __attribute__((always_inline)) {
    for (size_t lane = 0; lane < lanes; ++lane)
      results[lane] = term::invoke(operation, first[lane], second[lane], third[lane]) & mask;
  });
}

#ifdef __x86_64__
[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#endif
void run_in_vectors(const Step* step, const Step* end, Row* rows) {
  for (; step != end; ++step) {
    const auto& [first, second, third] = step->node.slots;
    compute(step->node, step->from, rows[first].data(), rows[second].data(), rows[third].data(),
            rows[step->result].data(), kLanes);
  }
}

}  // namespace

void evaluate(const Node& node, unsigned from, const std::array<const uint64_t*, 3>& operands,
              std::span<uint64_t> results) {
  const auto at = [&](size_t index) { return operands[index < node.count ? index : 0]; };
  compute(node, from, at(0), at(1), at(2), results.data(), results.size());
}

uint64_t evaluate(const Node& node, unsigned from, std::span<const uint64_t> values) {
  uint64_t result = 0;
  const auto& [first, second, third] = node.slots;
  compute(node, from, &values[first], &values[second], &values[third], &result, 1);
  return result;
}

void run(std::span<const Step> steps, Row* rows) {
  run_in_vectors(steps.data(), steps.data() + steps.size(), rows);
}

}  // namespace hone::term
