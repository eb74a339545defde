// Code that works out, ahead of some iterations, the ranges that their sums will keep to.
#pragma once

#include "loops/lanes.h"

namespace hone::loops {

// From `low` to `low + span`, modulo 2^64. Spans are far below that.
struct Range {
  llvm::Value* low;
  llvm::Value* span;
};

class Bounds {
 public:
  Bounds(Lanes& lanes, llvm::Value* first, llvm::Value* count);

  // The ranges are right only if this is true.
  llvm::Value* valid() const { return valid_; }
  void require(llvm::Value* condition);
  void require_limits(const Linear& sum);

  llvm::Value* lanes() const { return count_; }
  llvm::Value* fixed(const llvm::SCEV* expression);
  llvm::Value* magnitude(const llvm::SCEV* scale);

  Range index(const Term& term);
  Range scaled(const Term& term);
  Range of(const Linear& sum);

  // Without the term for the nest's own loop.
  Range within_lane(const Linear& sum);

  Range add(Range left, Range right) const;

 private:
  Range of_choice(const Term& term);
  void require_within(Range range, int64_t least, int64_t most);

  Lanes& lanes_;
  const Nest& nest_;
  llvm::IRBuilder<>& builder_;
  llvm::Value* first_;
  llvm::Value* count_;
  llvm::Value* valid_;
  llvm::DenseMap<const llvm::SCEV*, llvm::Value*> fixed_;
  llvm::DenseMap<const llvm::Loop*, Range> counters_;
};

}  // namespace hone::loops
