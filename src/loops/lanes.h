// The values of a nest's body, as they are in the new code for one group of iterations.
#pragma once

#include "loops/linear.h"

namespace hone::loops {

// Writes code in new blocks, which nothing leads to yet, so the nest's analyses stay good.
class Lanes {
 public:
  Lanes(const Nest& nest, unsigned width);

  const Nest& nest() const { return nest_; }
  unsigned width() const { return width_; }
  llvm::IRBuilder<>& builder() { return builder_; }

  llvm::BasicBlock* new_block() const;
  llvm::AllocaInst* variable(llvm::Type* type) const;
  void count_up(llvm::Value* count, llvm::function_ref<void(llvm::Value*)> body);
  void only_if(llvm::Value* condition, llvm::function_ref<void()> body);

  // The group's first iteration and its number of lanes, which only a strip's can be below width.
  void begin(llvm::Value* first, llvm::Value* count);
  llvm::Value* first() const { return first_; }
  llvm::Value* count() const { return count_; }
  void set_counter(const llvm::Loop& inner, llvm::Value* counter) { counters_[&inner] = counter; }

  // A scalar for a value that all lanes share, and else a vector.
  void define(const llvm::Value* original, llvm::Value* value) { values_[original] = value; }
  void compute_once(const llvm::Instruction& instruction);

  llvm::Value* fixed(const llvm::SCEV* expression);
  llvm::Value* shared(llvm::Value* original) const;
  llvm::Value* vector(llvm::Value* original);
  llvm::Value* in_lane(llvm::Value* original, llvm::Value* lane);
  llvm::Value* first_address(const Address& address);

  // A vector is loaded or stored by the very sum whose limits were checked.
  void set_address(const llvm::Instruction* access, const Address& address) {
    addresses_[access] = &address;
  }
  const Address& address(const llvm::Instruction& access) const { return *addresses_.at(&access); }

  // Stores that fill each lane's fields between them are made as one, in the place of the last.
  void set_bundle(const llvm::Instruction* store, llvm::ArrayRef<llvm::StoreInst*> fields) {
    bundles_[store] = fields;
  }
  llvm::ArrayRef<llvm::StoreInst*> bundle(const llvm::Instruction& store) const {
    return bundles_.lookup(&store);
  }

  // A value that cannot be computed again passes from one stretch to another in an array.
  bool needs_array(llvm::Value* original) const;
  void keep(const llvm::Value* original, llvm::Value* lane, llvm::Value* value);
  void keep_vector(llvm::Value* original);
  void share_array(const llvm::Value* original, const llvm::Value* owner);
  uint64_t array_bytes() const { return array_bytes_; }

 private:
  llvm::AllocaInst* array(const llvm::Value* original);
  llvm::Value* element(const llvm::Value* original, llvm::Value* lane);
  llvm::Value* iteration(const llvm::Loop* loop, llvm::Value* lane);
  llvm::Value* evaluate(const llvm::SCEV* expression, llvm::Value* lane);
  llvm::Value* sum(llvm::Value* left, llvm::Value* right);

  const Nest& nest_;
  unsigned width_;
  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::SCEVExpander expander_;
  llvm::Value* first_ = nullptr;
  llvm::Value* count_ = nullptr;
  llvm::DenseMap<const llvm::Loop*, llvm::Value*> counters_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> values_;
  llvm::DenseMap<const llvm::Value*, llvm::AllocaInst*> arrays_;
  llvm::DenseMap<const llvm::Instruction*, const Address*> addresses_;
  llvm::DenseMap<const llvm::Instruction*, llvm::ArrayRef<llvm::StoreInst*>> bundles_;
  uint64_t array_bytes_ = 0;
};

}  // namespace hone::loops
