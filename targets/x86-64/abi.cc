// The System V convention for x86-64: variadic functions and frames.
#include <ranges>

#include "../abis.h"

namespace hone::backend {
namespace {

using enum Line::Kind;

class SystemV : public Abi {
 public:
  using Abi::Abi;

  // %al says how many vector registers hold arguments.
  void add_variadic(Builder& builder, const machine::Placer& usage, Exchange& call) const override {
    call.given.emplace_back(builder.constant(Type::Int32, static_cast<int64_t>(usage.vectors)),
                            convention.results[0].cell);
  }

  Ref save_variadic(Builder& builder, const machine::Placer& named, Ref entry) const override {
    return save_unnamed(builder, convention, named, entry, integer_offset(0), vector_offset(0));
  }

  void start_list(Builder& builder, const machine::Placer& named, Ref saved,
                  Ref list) const override {
    builder.store(list, builder.constant(Type::Int32, integer_offset(named.integers)));
    builder.store(builder.offset(list, 4),
                  builder.constant(Type::Int32, vector_offset(named.vectors)));
    const Ref rest = builder.offset(builder.incoming(), named.stack_bytes);
    builder.store(builder.offset(list, 8), rest);
    builder.store(builder.offset(list, 16), saved);
  }

  int64_t list_bytes() const override { return 24; }

  int64_t enter(const Frame& frame, Writer& writer) const override {
    const machine::Cell stack = convention.stack.cell;
    int64_t depth = 8;
    const auto push = [&](machine::Cell cell, bool moves_frame) {
      writer.put("pushq " + writer.name_of(cell));
      depth += 8;
      if (moves_frame) writer.note(FrameAt, depth, stack);
      writer.note(SavedAt, -depth, cell);
    };
    if (frame.keeps_frame_pointer) {
      push(convention.frame_pointer.cell, true);
      writer.put("movq %rsp, %rbp");
      writer.note(FrameAt, depth, convention.frame_pointer.cell);
    }
    for (const machine::Cell cell : frame.saved) push(cell, !frame.keeps_frame_pointer);
    if (const int64_t rest = below_saved(frame); rest != 0) {
      writer.put(formatted("subq ${}, %rsp", rest));
      depth += rest;
      if (!frame.keeps_frame_pointer) writer.note(FrameAt, depth, stack);
    }
    if (frame.moves_stack) writer.copy(Type::Int64, convention.base_pointer.cell, stack);
    return depth;
  }

  void leave(const Frame& frame, bool returns, Writer& writer) const override {
    const machine::Cell stack = convention.stack.cell;
    int64_t depth = 8 * std::ssize(frame.saved);
    const auto note = [&] {
      if (!frame.keeps_frame_pointer) writer.note(FrameAt, depth + 8, stack);
    };
    if (frame.moves_stack) {
      writer.displace(stack, convention.frame_pointer.cell, -depth);
    } else if (const int64_t rest = below_saved(frame); rest != 0) {
      writer.put(formatted("addq ${}, %rsp", rest));
      note();
    }
    for (const machine::Cell cell : std::views::reverse(frame.saved)) {
      writer.put("popq " + writer.name_of(cell));
      depth -= 8;
      note();
    }
    if (frame.keeps_frame_pointer) {
      writer.put("popq %rbp");
      writer.note(FrameAt, 8, stack);
    }
    if (returns) writer.put("retq");
  }

 private:
  static int64_t integer_offset(size_t index) { return static_cast<int64_t>(8 * index); }
  int64_t vector_offset(size_t index) const {
    return integer_offset(convention.arguments.size() + (2 * index));
  }

  // With what is pushed, it leaves the stack aligned.
  static int64_t below_saved(const Frame& frame) {
    const int64_t pushed = 8 * (std::ssize(frame.saved) + (frame.keeps_frame_pointer ? 2 : 1));
    return frame.bytes == 0 && !frame.has_calls && !frame.moves_stack
               ? 0
               : ((frame.bytes + pushed + 15) & -16) - pushed;
  }
};

}  // namespace

std::unique_ptr<Abi> make_x86_64_abi(const machine::Convention& convention) {
  return std::make_unique<SystemV>(convention);
}

}  // namespace hone::backend
