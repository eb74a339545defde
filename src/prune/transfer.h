// What operations do to values, forwards and backwards.
#pragma once

#include "prune/values.h"

namespace hone::prune {

using Predicate = llvm::CmpInst::Predicate;

// A result that breaks one of these is poison.
enum Flag : uint8_t {
  kNoUnsignedWrap = 1,
  kNoSignedWrap = 2,
  kExact = 4,
  kSameSign = 8,  // Of a comparison's operands, or of an extension's operand and result.
};

inline Flag no_wrap(bool is_signed) { return is_signed ? kNoSignedWrap : kNoUnsignedWrap; }

struct Operation {
  unsigned opcode;  // LLVM's.
  unsigned flags = 0;
};

Values binary(Operation operation, const Values& left, const Values& right);
Values cast(Operation operation, const Values& operand, unsigned width);

// Whether the operation may break its one flag, and whether it may keep it, as a truth value.
Values overflows(Operation operation, const Values& left, const Values& right);

// Whether the exact result of an Add, Sub or Mul may lie above the type's range, or below it.
bool may_pass_end(unsigned opcode, const Values& left, const Values& right, bool is_signed,
                  bool is_upper);

// Those of `left` that compare so with one of `right`.
Values satisfying(Predicate predicate, const Values& left, const Values& right);
Values compare(Predicate predicate, const Values& left, const Values& right);

// Those of `operand` that can give `result`. A cast has no other operand, and ignores it.
Values giving(Operation operation, bool is_left, const Values& operand, const Values& other,
              const Values& result);

}  // namespace hone::prune
