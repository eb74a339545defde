// Tests that two accesses keep their order in a group. Each writes code that gives true if so, and
// returns null where it does not apply.
#pragma once

#include "loops/bounds.h"

namespace hone::loops {

struct Access {
  llvm::Instruction* instruction;
  Address address;
  uint64_t size;
  bool is_early;  // It moves ahead of accesses of its own lane too.
};

inline llvm::MemoryLocation anywhere_from(const llvm::Instruction& access) {
  return llvm::MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(&access),
                                                access.getAAMetadata());
}

class Overlap {
 public:
  Overlap(Lanes& lanes, Bounds& bounds)
      : nest_(lanes.nest()), builder_(lanes.builder()), bounds_(bounds) {}

  // All the bytes that an access touches, counted from an address.
  Range extent(const Access& access, llvm::Value* base);
  llvm::Value* are_apart(Range left, Range right) const;

  // For bases that are `gap` bytes apart.
  llvm::Value* lanes_never_meet(const Access& left, const Access& right, llvm::Value* gap);

  // As when they are different fields of an array's elements.
  llvm::Value* are_interleaved(const Access& left, const Access& right, llvm::Value* gap);

  // For equal bases.
  llvm::Value* meet_in_order(const Access& left, const Access& right);

 private:
  llvm::Value* never_meet_modulo(const Access& left, const Access& right, llvm::Value* low,
                                 const llvm::SCEV* row);
  llvm::Value* is_one_to_one(const Access& access, llvm::ArrayRef<Term> terms,
                             llvm::ArrayRef<int> distance);
  bool keeps_order(const Access& left, const Access& right, llvm::ArrayRef<int> distance) const;

  const Nest& nest_;
  llvm::IRBuilder<>& builder_;
  Bounds& bounds_;
};

}  // namespace hone::loops
