// Arithmetic that runs before a loop, in 64 bits. Each result comes with the tests under which it
// is exact, and is then so far from the ends of the type that the next step cannot overflow.
#pragma once

#include <map>

#include "prune/values.h"

namespace hone::prune {

// `left + gap <= right`. A null is 0.
struct Need {
  llvm::Value* left;
  llvm::Value* right;
  int64_t gap;
  bool is_signed = true;

  bool operator==(const Need&) const = default;
};

using Needs = llvm::SmallVector<Need, 4>;

// `base + offset`. An operation on an unknown gives an unknown.
struct Symbol {
  bool is_known = false;
  llvm::Value* base = nullptr;
  Wide offset = 0;
  Wide least = 0;
  Wide most = 0;
  Wide typical = 0;  // Its value for modest inputs, by which hopeless tests are told.
  Needs needs = {};
};

class Symbols {
 public:
  explicit Symbols(llvm::Instruction& place);
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  // Erases what has found no use.
  ~Symbols();

  static Symbol constant(Wide value);
  // Frozen, since the loop might not have used it.
  Symbol input(llvm::Value& value, bool is_signed);

  Symbol add(const Symbol& left, const Symbol& right);
  Symbol multiply(Symbol left, Symbol right);
  Symbol extreme(const Symbol& left, const Symbol& right, bool is_greater);
  // By a positive constant, rounding down for a shift and towards zero otherwise.
  Symbol divide(const Symbol& dividend, Wide divisor, bool shifts);

  // `result`, with the further need that `lesser + gap <= greater`. Unknown if that is hopeless.
  static Symbol given(Symbol result, const Symbol& lesser, const Symbol& greater, Wide gap = 0);
  // The same for a constant limit of any size.
  static Symbol given_limit(Symbol result, const Symbol& limited, Wide limit, bool is_upper);

  // The needs for `lesser + gap <= limit`, where the limit has no sign and may be of any size.
  Symbol within(const Symbol& lesser, llvm::Value& limit, Wide gap);

  // How many comparisons the test makes.
  static size_t cost(const Needs& needs);
  llvm::Value* test(const Needs& needs);

 private:
  static Symbol fit(const Symbol& symbol, Wide limit);
  llvm::Value* whole(const Symbol& symbol);
  llvm::Value* compute(unsigned opcode, llvm::Value* left, llvm::Value* right);
  llvm::Value* number(Wide value) { return builder_.getInt64(static_cast<uint64_t>(value)); }

  llvm::SmallVector<llvm::WeakTrackingVH> made_;
  llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> builder_;
  std::map<std::tuple<unsigned, llvm::Value*, llvm::Value*>, llvm::Value*> computed_;
};

}  // namespace hone::prune
