// Unifies a transfer with the rules, in their order. The first that matches wins. Where a rule
// reaches past an operand, the transfer that gives the operand is substituted, if it may be.
#pragma once

#include "backend/rules/order.h"

namespace hone::backend {

struct Match {
  const Variant* variant = nullptr;
  std::vector<Ref> refs = {};                    // By leaf. Zero for what is not read.
  std::vector<machine::Operand> constants = {};  // By leaf.
  std::vector<Ref> substituted = {};
};

// One serves one thread.
class Matcher {
 public:
  Matcher(const Rules& rules, const Order& order);

  // Null if no rule matches. It holds until the next call.
  const Match* match(const Function& function, Ref root);

  // The same for an operation on such operands as have no operands of their own.
  const Match* match(uint64_t features, Transfer root, std::span<const Transfer> operands);

  // The same after allocation, when no constant can be given a register.
  const Match* match_as_it_is(uint64_t features, const Transfer& root,
                              std::span<const Transfer> operands);

  // Whether some rule does the operation on any registers of these types. A truth is a comparison.
  bool has(uint64_t features, Op op, Type result, std::array<Type, 3> operands, uint8_t size = 0);

  const Rules& rules() const { return rules_; }

 private:
  struct Bound {
    Ref ref;
    uint16_t choice;
    uint16_t first;  // Where the operands of a mode's alternative are bound.
    machine::Operand constant;
  };

  struct Context {
    bool is_shared = false;  // The way here was through a transfer that is wanted elsewhere too.
    bool is_in_address = false;
  };

  bool unify(const Form& form, size_t first, Ref ref, Context context);
  bool unify(const Pattern& pattern, const Form& form, size_t first, Ref ref, Context context);
  bool unify_operation(const Pattern& pattern, const Form& form, size_t first, Ref ref,
                       Context context);
  bool bind(const Operand& operand, size_t slot, Ref ref, Context context);
  bool bind_constant(const machine::Type& type, Bound& bound) const;
  bool may_substitute(const Transfer& transfer, Context& context) const;
  void collect(const Form& form, size_t first);
  const Variant& variant_of(const Form& rule);

  const Rules& rules_;
  std::vector<std::vector<const Form*>> by_root_;  // By operation and type.
  std::unordered_map<uint64_t, const Variant*> variants_;
  std::map<std::pair<uint64_t, uint64_t>, bool> known_;
  Function probe_;

  const Function* function_ = nullptr;
  Ref root_ = 0;
  bool has_registers_ = true;
  std::vector<Bound> bound_;
  size_t top_ = 0;
  std::vector<uint16_t> choices_;
  Match match_;
};

}  // namespace hone::backend
