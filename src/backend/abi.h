// What a calling convention has that a description cannot say. Each target has one of these.
#pragma once

#include "backend/builder.h"
#include "backend/code.h"

namespace hone::backend {

// One register's worth of an argument or a result, or an object that is passed by copying.
struct Piece {
  Type type;
  Ref value = 0;
  int64_t copied_bytes = -1;  // If not negative, the value is the object's address.
  int64_t alignment = 8;
  bool is_variadic = false;
  bool starts_pair = false;  // It and the next are one integer.

  std::optional<machine::Cell> cell = {};
  int64_t offset = 0;  // Among the arguments on the stack, if it has no register.
};

struct Usage {
  size_t integers = 0;
  size_t vectors = 0;
  int64_t stack_bytes = 0;
};

struct Frame {
  int64_t bytes;  // Of outgoing arguments, locals and spills.
  std::vector<machine::Cell> saved;
  bool has_calls;
  bool keeps_frame_pointer;
  bool moves_stack;  // The base pointer is then among the saved, and holds the frame's bottom.
};

class Abi {
 public:
  explicit Abi(const machine::Convention& convention) : convention(convention) {}
  Abi(const Abi&) = delete;
  Abi& operator=(const Abi&) = delete;
  virtual ~Abi() = default;

  // Unless overridden: in the next register of its kind, or else in the next 8 bytes of the stack.
  virtual Usage place_arguments(std::span<Piece> pieces) const;
  void place_results(std::span<Piece> pieces) const;

  // What a call of a variadic function passes besides its arguments.
  virtual void add_variadic(Builder& /*builder*/, const Usage& /*usage*/,
                            Exchange& /*call*/) const {}

  // At the entry of a variadic function. Returns the address of the registers' values.
  virtual Ref save_variadic(Builder& builder, const Usage& named, Ref entry) const = 0;
  virtual void start_list(Builder& builder, const Usage& named, Ref saved, Ref list) const = 0;
  virtual int64_t list_bytes() const = 0;

  // Where they are stored, from the arguments on the stack, if there is a frame pointer.
  virtual int64_t return_address_offset() const = 0;
  virtual int64_t frame_pointer_offset() const = 0;

  // Returns how far the arguments on the stack are above the frame's bottom.
  virtual int64_t enter(const Frame& frame, Writer& writer) const = 0;
  virtual void leave(const Frame& frame, bool returns, Writer& writer) const = 0;

  const machine::Convention& convention;
};

// A value that an entry or a call leaves in a register.
Ref receive(Builder& builder, Ref from, Type type, machine::Cell cell);

}  // namespace hone::backend
