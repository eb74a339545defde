// The procedure call standard for AArch64: variadic functions and frames.
#include "../abis.h"

#include <ranges>

namespace hone::backend {
namespace {

using enum Line::Kind;
using machine::Cell;

constexpr int64_t kPairBytes = 16;

class Aapcs : public Abi {
 public:
  using Abi::Abi;

  // The vector registers, and then the others.
  Ref save_variadic(Builder& builder, const machine::Placer& named, Ref entry) const override {
    return save_unnamed(builder, convention, named, entry, integer_offset(0), vector_offset(0));
  }

  // Each offset is negative, from the end of its registers' values.
  void start_list(Builder& builder, const machine::Placer& named, Ref saved,
                  Ref list) const override {
    const int64_t integers_end = integer_offset(convention.arguments.size());
    const int64_t vectors_end = integer_offset(0);
    const auto store = [&](int64_t offset, Ref value) {
      builder.store(builder.offset(list, offset), value);
    };
    store(0, builder.offset(builder.incoming(), named.stack_bytes));
    store(8, builder.offset(saved, integers_end));
    store(16, builder.offset(saved, vectors_end));
    store(24, builder.constant(Type::Int32, integer_offset(named.integers) - integers_end));
    store(28, builder.constant(Type::Int32, vector_offset(named.vectors) - vectors_end));
  }

  int64_t list_bytes() const override { return 32; }

  int64_t enter(const Frame& frame, Writer& writer) const override {
    const Cell stack = convention.stack.cell;
    const std::vector<Pair> pairs = pairs_of(frame);
    const int64_t top = kPairBytes * std::ssize(pairs);
    for (const auto [index, pair] : std::views::enumerate(pairs)) {
      writer.put(formatted(
          "st{}, {}", pair.text,
          index == 0 ? formatted("[sp, #-{}]!", top) : formatted("[sp, #{}]", kPairBytes * index)));
      if (index == 0) writer.note(FrameAt, top, stack);
      for (int64_t offset = (kPairBytes * index) - top; const Cell cell : pair.cells)
        writer.note(SavedAt, std::exchange(offset, offset + 8), cell);
    }
    if (frame.keeps_frame_pointer) {
      writer.displace(convention.frame_pointer.cell, stack, top - kPairBytes);
      writer.note(FrameAt, kPairBytes, convention.frame_pointer.cell);
    }
    const int64_t rest = below_saved(frame);
    if (rest != 0) writer.displace(stack, stack, -rest);
    if (rest != 0 && !frame.keeps_frame_pointer) writer.note(FrameAt, top + rest, stack);
    if (frame.moves_stack) writer.copy(Type::Int64, convention.base_pointer.cell, stack);
    return top + rest;
  }

  void leave(const Frame& frame, bool returns, Writer& writer) const override {
    const Cell stack = convention.stack.cell;
    const std::vector<Pair> pairs = pairs_of(frame);
    const int64_t top = kPairBytes * std::ssize(pairs);
    const int64_t rest = below_saved(frame);
    if (frame.moves_stack) {
      writer.displace(stack, convention.frame_pointer.cell, kPairBytes - top);
    } else if (rest != 0) {
      writer.displace(stack, stack, rest);
    }
    if (rest != 0 || frame.keeps_frame_pointer) writer.note(FrameAt, top, stack);
    for (const auto [index, pair] : std::views::enumerate(pairs) | std::views::reverse)
      writer.put(formatted(
          "ld{}, {}", pair.text,
          index == 0 ? formatted("[sp], #{}", top) : formatted("[sp, #{}]", kPairBytes * index)));
    if (top != 0) writer.note(FrameAt, 0, stack);
    for (const Pair& pair : pairs) {
      for (const Cell cell : pair.cells) writer.note(Restored, 0, cell);
    }
    if (returns) writer.put("ret");
  }

 private:
  // One or two registers of a kind, and the end of an instruction that moves them.
  struct Pair {
    std::vector<Cell> cells;
    std::string text;
  };

  static int64_t vector_offset(size_t index) { return static_cast<int64_t>(16 * index); }
  int64_t integer_offset(size_t index) const {
    return vector_offset(convention.vector_arguments.size()) + static_cast<int64_t>(8 * index);
  }

  static int64_t below_saved(const Frame& frame) { return (frame.bytes + 15) & -16; }

  // From the lowest address. The frame record comes last.
  std::vector<Pair> pairs_of(const Frame& frame) const {
    std::vector<Pair> pairs;
    const auto add = [&](Cell cell, bool is_apart) {
      const std::string& name =
          std::ranges::find(convention.saved, cell, &machine::Register::cell)->text();
      if (is_apart || pairs.empty() || pairs.back().cells.size() == 2 ||
          pairs.back().text[2] != name[0]) {
        pairs.push_back({{cell}, "r " + name});
      } else {
        pairs.back().cells.push_back(cell);
        pairs.back().text = formatted("p{}, {}", pairs.back().text.substr(1), name);
      }
    };
    for (const Cell cell : frame.saved) add(cell, false);
    if (frame.has_calls || frame.keeps_frame_pointer) {
      add(convention.frame_pointer.cell, true);
      add(convention.link.cell, false);
    }
    return pairs;
  }
};

}  // namespace

std::unique_ptr<Abi> make_aarch64_abi(const machine::Convention& convention) {
  return std::make_unique<Aapcs>(convention);
}

}  // namespace hone::backend
