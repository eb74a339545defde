// Covers a function's transfers with rules, from its end backwards. A transfer that some rule took
// in, and that nothing else asks for, is then dead.
#pragma once

#include "backend/trace.h"

namespace hone::backend {

// What needs a register: a transfer's Ref, or a later number for a constant or a temporary.
using Value = uint32_t;

inline constexpr uint8_t kNoLeaf = 255;

struct Mention {
  Value value;
  uint8_t leaf = kNoLeaf;
  Reg fixed = kNoReg;
  bool is_tied = false;  // The use and the result that have this share a register.
  // A use that is late, or a result that is, shares a register with no mention of the other kind.
  bool is_late = false;
  Reg reg = kNoReg;   // As allocated.
  uint32_t next = 0;  // The step of the value's next use, counted from the block's start.
};

// One rule, with its operands. Flags never live from one step to the next.
struct Step {
  Op op;
  uint8_t uses = 0;
  uint8_t results = 0;
  Index first_mention = 0;
  Index first_constant = 0;  // There is one for each leaf.
  Index place = 0;
  const Variant* variant = nullptr;
  const Variant* inverse = nullptr;  // Of a branch, with the same operands.
  Mask clobbers = 0;
};

struct ValueFacts {
  Type type = Type::None;
  Index block = kNone;
  // A constant is made where it is wanted, by this step, and is never stored. If it is for a whole
  // loop, its block is the loop's header.
  Index recipe = kNone;
  bool is_for_loop = false;
};

struct Selection {
  std::span<Mention> uses(const Step& step) {
    return {mentions.data() + step.first_mention, step.uses};
  }
  std::span<Mention> results(const Step& step) {
    return {mentions.data() + step.first_mention + step.uses, step.results};
  }
  std::span<Step> steps_of(Index block) {
    return std::span(steps).subspan(ranges[block].first, ranges[block].second);
  }
  bool is_constant(Value value) const { return values[value].recipe != kNone; }

  std::vector<Step> steps;
  std::vector<std::pair<Index, Index>> ranges;  // By block: the first step, and how many.
  std::vector<Step> recipes;
  std::vector<Mention> mentions;
  std::vector<machine::Operand> constants;
  std::vector<ValueFacts> values;
};

// The arguments of the function's edges become values. The trace may be null.
Selection select(Function& function, Matcher& matcher, Trace* trace);

}  // namespace hone::backend
