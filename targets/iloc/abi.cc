// ILOC's convention. Its C is that of x86-64, whose va_list here always leads to the stack.
#include "../abis.h"

namespace hone::backend {
namespace {

class Iloc : public Abi {
 public:
  using Abi::Abi;

  machine::Placer place_arguments(std::span<Piece> pieces) const override {
    machine::Placer placer(convention);
    for (Piece& piece : pieces) {
      if (piece.is_variadic) placer.integers = convention.arguments.size();
      placer.place(piece);
    }
    return placer;
  }

  Ref save_variadic(Builder& builder, const machine::Placer& /*named*/,
                    Ref /*entry*/) const override {
    return builder.word(0);
  }

  void start_list(Builder& builder, const machine::Placer& named, Ref /*saved*/,
                  Ref list) const override {
    builder.store(list, builder.constant(Type::Int32, 48));
    builder.store(builder.offset(list, 4), builder.constant(Type::Int32, 176));
    const Ref rest = builder.offset(builder.incoming(), named.stack_bytes);
    builder.store(builder.offset(list, 8), rest);
  }

  int64_t list_bytes() const override { return 24; }

  int64_t enter(const Frame& frame, Writer& writer) const override {
    const machine::Cell stack = convention.stack.cell;
    const int64_t size = size_of(frame);
    if (size != 0) writer.displace(stack, stack, -size);
    for (int64_t offset = size; const machine::Cell cell : kept(frame))
      writer.spill(Type::Int64, cell, stack, offset -= 8);
    if (frame.keeps_frame_pointer) writer.displace(convention.frame_pointer.cell, stack, size - 16);
    if (frame.moves_stack) writer.copy(Type::Int64, convention.base_pointer.cell, stack);
    return size;
  }

  void leave(const Frame& frame, bool returns, Writer& writer) const override {
    const machine::Cell stack = convention.stack.cell;
    const int64_t size = size_of(frame);
    if (frame.moves_stack) writer.copy(Type::Int64, stack, convention.base_pointer.cell);
    for (int64_t offset = size; const machine::Cell cell : kept(frame))
      writer.reload(Type::Int64, cell, stack, offset -= 8);
    if (size != 0) writer.displace(stack, stack, size);
    if (returns) writer.put("jump -> " + writer.name_of(convention.link.cell));
  }

 private:
  std::vector<machine::Cell> kept(const Frame& frame) const {
    std::vector<machine::Cell> cells;
    if (frame.has_calls || frame.keeps_frame_pointer) cells.push_back(convention.link.cell);
    if (frame.keeps_frame_pointer) cells.push_back(convention.frame_pointer.cell);
    cells.append_range(frame.saved);
    return cells;
  }

  int64_t size_of(const Frame& frame) const {
    return (frame.bytes + (8 * std::ssize(kept(frame))) + 15) & -16;
  }
};

}  // namespace

std::unique_ptr<Abi> make_iloc_abi(const machine::Convention& convention) {
  return std::make_unique<Iloc>(convention);
}

}  // namespace hone::backend
