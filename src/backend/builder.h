// Appends transfers to a function. An operation that the target has no rule for is made of others.
#pragma once

#include "backend/matcher.h"

namespace hone::backend {

class Builder {
 public:
  Builder(Function& function, Matcher& matcher) : function(function), matcher_(matcher) {}

  Type type(Ref ref) const { return function[ref].type; }
  const Rules& rules() const { return matcher_.rules(); }
  bool has(Op op, Type result, std::array<Type, 3> operands, uint8_t size = 0) {
    return matcher_.has(function.features, op, result, operands, size);
  }
  bool has_vectors() { return has(Op::VectorOf, Type::Vector128, {Type::Int64, Type::Int64}); }

  // These two put it into the current block as it is.
  Ref append(Transfer transfer);
  Ref effect(Transfer transfer);

  // An operation that only some descriptions have. Zero if no rule covers it with these operands.
  Ref named(std::string_view name, Type result, std::array<Ref, 3> operands, uint8_t size = 0,
            bool is_effect = false);

  Ref constant(Type type, int64_t value) { return function.constant(type, value); }
  Ref word(int64_t value) { return constant(Type::Int64, value); }
  Ref pooled(Type type, uint64_t low, uint64_t high = 0);  // A real or a vector, by its bits.

  Ref unary(Op op, Ref operand);
  Ref binary(Op op, Ref left, Ref right);
  Ref with(Op op, Ref left, int64_t right) { return binary(op, left, constant(type(left), right)); }
  Ref convert(Op op, Ref operand, Type result);
  Ref resize(Op extension, Ref operand, Type result);  // Or truncates, or does nothing.
  Ref reinterpret(Ref operand, Type result);

  Ref compare(Op op, Ref left, Ref right);
  Ref is_set(Ref value);
  Ref flag(Ref truth) { return convert(Op::ZeroExtend, truth, Type::Int32); }
  Ref choose(Ref truth, Ref if_true, Ref if_false);

  Ref offset(Ref address, int64_t bytes) {
    return bytes == 0 ? address : with(Op::Add, address, bytes);
  }
  Ref load(Type result, Ref address, bool is_volatile = false);
  void store(Ref address, Ref value);
  Ref frame(bool is_stack_pointer = false) {
    return function.floating({Op::Frame, Type::Int64, {}, is_stack_pointer ? 1 : 0});
  }
  Ref incoming() { return function.floating({Op::Incoming, Type::Int64}); }
  Ref past_outgoing(int64_t bytes) { return function.add({Op::Offset, Type::Int64, {}, bytes}); }
  Ref aligned_up(Ref address, int64_t alignment) {
    return with(Op::And, offset(address, alignment - 1), -alignment);
  }
  Ref slot(int64_t bytes, int64_t alignment, const std::string& name = {});

  Index current() const { return function.order.back(); }
  Index new_block(double share);  // In the current one's loop, with this share of its frequency.
  void enter(Index block) { function.order.push_back(block); }
  Ref parameter(Index block, Type result);

  // From the current block. These return the number of the first edge that they add.
  Index edge(Index to, double share, std::vector<Ref> arguments = {});
  Index branch(Ref truth, Index if_true, Index if_false, double share);

  // `otherwise` adds the code for when the condition fails, and gives the value in that case.
  Ref unless(Ref truth, Ref value, double share, const std::function<Ref()>& otherwise);

  Function& function;
  Index place = 0;

 private:
  Ref widened(Op op, Ref left, Ref right);
  Ref composed(Op op, Ref left, Ref right);
  Ref composed(Op op, Ref operand);
  Ref high_product(Ref left, Ref right);
  Ref popcount(Ref operand);
  Ref byte_swap(Ref operand);

  Matcher& matcher_;
  std::map<std::string, Index> pool_;
};

}  // namespace hone::backend
