// The simplifier's laws. Constants go to the right, and an address becomes base + index * scale +
// constant.
#pragma once

#include "backend/transfers.h"

namespace hone::backend {

class Algebra {
 public:
  explicit Algebra(Function& function) : function_(function) {}

  // Its operands are as simple as they get. Returns another transfer that gives the same value, or
  // the same one, perhaps changed. Those that it needs first are added to `before`.
  Ref apply(Ref ref, std::vector<Ref>& before);

 private:
  Ref improve(Transfer& transfer);
  Ref arithmetic(Transfer& transfer);
  Ref with_constant(Transfer& transfer, int64_t constant);
  Ref sum(Transfer& transfer);
  Ref conversion(Transfer& transfer);
  Ref comparison(Transfer& transfer);
  Ref choice(Transfer& transfer);
  Ref make(Transfer transfer);
  Ref make(Op op, Ref left, Ref right) { return make({op, function_[left].type, {left, right}}); }
  int rank(Ref ref) const;
  bool is_local(Ref ref) const;
  std::optional<int64_t> addend(Ref ref) const;

  Function& function_;
  Transfer origin_ = {};
  std::vector<Ref>* before_ = nullptr;
};

}  // namespace hone::backend
