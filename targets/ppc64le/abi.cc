// The ELFv2 convention for PowerPC: variadic functions and frames. The lowest word of a frame leads
// to its caller's, where the return address is kept.
#include "../abis.h"

namespace hone::backend {
namespace {

using enum Line::Kind;
using machine::Cell;

constexpr int64_t kReturnAddress = 16;
constexpr int64_t kShort = 1 << 15;

class ElfV2 : public Abi {
 public:
  using Abi::Abi;

  // The caller has left room for them before those that it passed on the stack.
  Ref save_variadic(Builder& builder, const machine::Placer& named, Ref entry) const override {
    for (size_t at = named.integers; at < convention.arguments.size(); ++at)
      builder.store(builder.offset(builder.incoming(),
                                   static_cast<int64_t>(convention.argument_area + (8 * at))),
                    receive(builder, entry, Type::Int64, convention.arguments[at].cell));
    return builder.word(0);
  }

  void start_list(Builder& builder, const machine::Placer& named, Ref /*saved*/,
                  Ref list) const override {
    builder.store(list, builder.offset(builder.incoming(), named.stack_bytes));
  }

  int64_t list_bytes() const override { return 8; }
  int64_t return_address_offset() const override { return kReturnAddress; }
  Ref frame_address(Builder& builder) const override { return builder.frame(); }

  // LLVM then starts the function with the entry that sets up the table's address.
  std::string_view wanted_at_entry(const Code& code) const override {
    const bool names_symbols =
        std::ranges::any_of(code.operands, [&](const machine::Operand& each) {
          return each.symbol != machine::kNoSymbol &&
                 (code.symbols[each.symbol].kind != Symbol::Kind::Label ||
                  !code.symbols[each.symbol].name.empty());
        });
    return names_symbols || code.has_calls ? "{r2}" : "";
  }

  // Registers are saved below the stack pointer, where signals leave them alone.
  int64_t enter(const Frame& frame, Writer& writer) const override {
    const Cell stack = convention.stack.cell;
    const int64_t size = size_of(frame);
    if (keeps_link(frame)) {
      writer.put("mflr 0");
      writer.put(formatted("std 0, {}(1)", kReturnAddress));
      writer.note(SavedAt, kReturnAddress, convention.link.cell);
    }
    for (int64_t offset = 0; const Cell cell : frame.saved) {
      writer.spill(type_of(cell), cell, stack, offset -= 8);
      writer.note(SavedAt, offset, cell);
    }
    if (size == 0) return 0;
    if (size < kShort) {
      writer.put(formatted("stdu 1, -{}(1)", size));
    } else {
      writer.put(formatted("lis 0, {}", -size >> 16));
      writer.put(formatted("ori 0, 0, {}", -size & 0xffff));
      writer.put("stdux 1, 1, 0");
    }
    writer.note(FrameAt, size, stack);
    if (frame.moves_stack) {
      writer.copy(Type::Int64, convention.base_pointer.cell, stack);
      writer.note(FrameAt, size, convention.base_pointer.cell);
    }
    return size;
  }

  void leave(const Frame& frame, bool /*returns*/, Writer& writer) const override {
    const Cell stack = convention.stack.cell;
    if (const int64_t size = size_of(frame); size != 0) {
      writer.put(size < kShort && !frame.moves_stack ? formatted("addi 1, 1, {}", size)
                                                     : "ld 1, 0(1)");
      writer.note(FrameAt, 0, stack);
    }
    if (keeps_link(frame)) writer.put(formatted("ld 0, {}(1)", kReturnAddress));
    for (int64_t offset = 0; const Cell cell : frame.saved)
      writer.reload(type_of(cell), cell, stack, offset -= 8);
    if (keeps_link(frame)) writer.put("mtlr 0");
    writer.put("blr");
  }

 private:
  static bool keeps_link(const Frame& frame) {
    return frame.has_calls || frame.keeps_frame_pointer;
  }

  Type type_of(Cell cell) const {
    return cell >= convention.vector_arguments[0].view->first ? Type::Float64 : Type::Int64;
  }

  int64_t size_of(const Frame& frame) const {
    const bool is_needed =
        keeps_link(frame) || std::cmp_greater(frame.bytes, convention.argument_area);
    return is_needed ? (frame.bytes + (8 * std::ssize(frame.saved)) + 15) & -16 : 0;
  }
};

}  // namespace

std::unique_ptr<Abi> make_ppc64le_abi(const machine::Convention& convention) {
  return std::make_unique<ElfV2>(convention);
}

}  // namespace hone::backend
