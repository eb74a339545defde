// The pairs of accesses whose order a group may change.
#pragma once

#include "loops/rows.h"

namespace hone::loops {

class Hazards {
 public:
  // Nothing if some pair cannot be checked.
  static std::unique_ptr<Hazards> find(const Nest& nest, llvm::AAResults& aliases);

  // Writes the checks that hold for the whole loop. They come before those for any group.
  void check_loop(Lanes& lanes, llvm::Value* iterations);

  // Writes code that gives true if the group may run. Null if it never could.
  llvm::Value* check_group(Lanes& lanes) const;

 private:
  struct Pair {
    Rows left;
    Rows right;
    std::optional<RowOverlap> known = {};
  };

  void collect(const Nest& nest);
  void bundle_stores(const Nest& nest, size_t first);
  bool add_pair(const Nest& nest, const Access& left, const Access& right,
                llvm::BatchAAResults& aliases);

  std::vector<Access> accesses_;
  std::vector<const llvm::CallBase*> calls_;
  std::vector<std::vector<llvm::StoreInst*>> bundles_;  // Each in the order of its addresses.
  std::vector<Pair> pairs_;
  llvm::Value* loop_valid_ = nullptr;
};

}  // namespace hone::loops
