// What a calling convention has that a description cannot say. Each target has one of these.
#pragma once

#include "backend/builder.h"
#include "backend/code.h"
#include "machine/arguments.h"

namespace hone::backend {

// Of an argument or a result. If it is copied, the value is the object's address.
struct Piece : machine::Argument {
  Type type = Type::Int64;
  Ref value = 0;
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

  virtual machine::Placer place_arguments(std::span<Piece> pieces) const;
  void place_results(std::span<Piece> pieces) const;

  // What a call of a variadic function passes besides its arguments.
  virtual void add_variadic(Builder& /*builder*/, const machine::Placer& /*usage*/,
                            Exchange& /*call*/) const {}

  // At the entry of a variadic function. Returns the address of the registers' values.
  virtual Ref save_variadic(Builder& builder, const machine::Placer& named, Ref entry) const = 0;
  virtual void start_list(Builder& builder, const machine::Placer& named, Ref saved,
                          Ref list) const = 0;
  virtual int64_t list_bytes() const = 0;

  // These hold if there is a frame pointer. The offset is from the arguments on the stack.
  virtual int64_t return_address_offset() const { return -8; }
  virtual Ref frame_address(Builder& builder) const {
    return builder.offset(builder.incoming(), -16);
  }

  // A register that LLVM must set up before the code, as a constraint of inline assembly. Or none.
  virtual std::string_view wanted_at_entry(const Code& /*code*/) const { return {}; }

  // Returns how far the arguments on the stack are above the frame's bottom.
  virtual int64_t enter(const Frame& frame, Writer& writer) const = 0;
  virtual void leave(const Frame& frame, bool returns, Writer& writer) const = 0;

  const machine::Convention& convention;
};

// By the target's name. It is defined in targets/.
std::unique_ptr<Abi> make_abi(std::string_view target, const machine::Convention& convention);

// A value that an entry or a call leaves in a register.
Ref receive(Builder& builder, Ref from, Type type, machine::Cell cell);

}  // namespace hone::backend
