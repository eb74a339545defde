// Addresses as sums of multiples of loop counters, in 64 bits, from scalar evolution.
#pragma once

#include "loops/nest.h"

namespace hone::loops {

// A multiple of a loop's count of finished iterations, or else of a value.
struct Term {
  const llvm::SCEV* scale;  // This and a sum's offset do not change within the nest.
  const llvm::Loop* loop = nullptr;
  const llvm::SCEV* value = nullptr;
  bool is_signed = true;  // How the value is extended.
};

struct Limit;

struct Linear {
  const llvm::SCEV* offset;
  llvm::SmallVector<Term> terms = {};
  std::vector<std::shared_ptr<const Limit>> limits = {};  // The sum is right where these hold.
};

// A sum that stays within bounds, as when it does not wrap or is not clamped.
struct Limit {
  Linear sum;
  int64_t least;
  int64_t most;
};

struct Address {
  const llvm::SCEV* base;
  Linear bytes;
  const llvm::SCEV* lane_stride;  // Null if lanes are not evenly spaced.
};

// Far from where 64 bits wrap.
inline constexpr int64_t kFar = int64_t{1} << 60;

// Whether it can be computed before the nest.
bool is_fixed(const Nest& nest, const llvm::SCEV* expression);

inline bool is_unsigned_choice(const llvm::SCEV* value) {
  return llvm::isa<llvm::SCEVUMinExpr, llvm::SCEVUMaxExpr>(value);
}

// Of a load or a store. `unclamped` makes it a limit that no index is clamped.
Address address_of(const Nest& nest, llvm::Instruction& access, bool unclamped = true);

// An integer, extended to 64 bits.
Linear sum_of(const Nest& nest, const llvm::SCEV* value, bool is_signed);

// The greatest count that an inner loop's counter reaches, if that has bounds.
std::optional<Linear> last_count(const Nest& nest, const llvm::Loop& inner);

// The values that a minimum, a maximum or a select chooses from. None for anything else.
llvm::SmallVector<const llvm::SCEV*> alternatives(const Nest& nest, const llvm::SCEV* value);

// The values that a term can take anywhere, if they are few.
std::optional<llvm::ConstantRange> small_range(const Nest& nest, const Term& term);

// Whether the range of a sum can be worked out ahead of a group.
bool is_bounded(const Nest& nest, const Linear& sum);

// Whether an expression can be computed at an instruction from counters and shared values alone.
bool can_evaluate(const Nest& nest, const llvm::SCEV* expression, const llvm::Instruction* at);

}  // namespace hone::loops
