// Operations on rows of inputs, in the widest vector registers that the host has.
#pragma once

#include "support/random.h"
#include "term/problem.h"

namespace hone::term {

inline constexpr size_t kLanes = 32;

struct alignas(64) Row : std::array<uint64_t, kLanes> {};

// The node's operands are the indices of rows, none of which is `result`.
struct Step {
  Node node;
  uint32_t result;
  uint8_t from;  // The width of the first operand.
};

void run(std::span<const Step> steps, Row* rows);

// The nodes of a problem, a row for each.
class Batch {
 public:
  explicit Batch(std::span<const Node> nodes);

  Row& operator[](Term node) { return rows_[node]; }
  void run() { term::run(steps_, rows_.data()); }

 private:
  std::vector<Row> rows_;
  std::vector<Step> steps_;
};

// A value of the kinds that show mistakes: near 0, a power of two or the end of a narrower type,
// with few or many ones, or with such values in its lanes, as integers or as floats.
uint64_t corner_value(Random& random, unsigned width);

}  // namespace hone::term
