// Arrays of pointers to rows. Where the rows lie is found by reading the table ahead of the loop.
#pragma once

#include "loops/overlap.h"

namespace hone::loops {

// The bases that an access can have. Without a table there is just one.
struct Rows {
  const Access* access;
  std::optional<Address> table = {};
  const llvm::Loop* loop = nullptr;                                  // It steps through the table.
  llvm::SmallVector<std::pair<llvm::Value*, bool>> conditions = {};  // Under which that is read.
};

// Nothing unless the base is fixed, or all of a table is sure to be read and cannot change.
std::optional<Rows> rows_of(const Nest& nest, const Access& access, llvm::BatchAAResults& aliases);

struct RowOverlap {
  llvm::Value* none;           // No two rows overlap, unless one lane has both.
  llvm::Value* only_if_equal;  // Those that do have the same base.
};

RowOverlap compare_rows(Lanes& lanes, Bounds& bounds, const Rows& left, const Rows& right);

}  // namespace hone::loops
