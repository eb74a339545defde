#include "backend/abi.h"

namespace hone::backend {

Usage Abi::place_arguments(std::span<Piece> pieces) const {
  Usage usage;
  bool follows_to_stack = false;
  for (Piece& piece : pieces) {
    const auto& registers =
        is_integer(piece.type) ? convention.arguments : convention.vector_arguments;
    size_t& next = is_integer(piece.type) ? usage.integers : usage.vectors;
    if (!follows_to_stack && piece.copied_bytes < 0 &&
        next + (piece.starts_pair ? 2 : 1) <= registers.size()) {
      piece.cell = registers[next++].cell;
      continue;
    }
    follows_to_stack = piece.starts_pair;
    const int64_t bytes = piece.copied_bytes < 0 ? width_of(piece.type) / 8 : piece.copied_bytes;
    piece.offset = (usage.stack_bytes + piece.alignment - 1) & -piece.alignment;
    usage.stack_bytes = piece.offset + ((bytes + 7) & -8);
  }
  return usage;
}

void Abi::place_results(std::span<Piece> pieces) const {
  Usage usage;
  for (Piece& piece : pieces) {
    const auto& registers = is_integer(piece.type) ? convention.results : convention.vector_results;
    size_t& next = is_integer(piece.type) ? usage.integers : usage.vectors;
    if (next == registers.size())
      throw Unsupported("a result takes more registers than the convention has");
    piece.cell = registers[next++].cell;
  }
}

Ref receive(Builder& builder, Ref from, Type type, machine::Cell cell) {
  const Ref value = builder.append({Op::Received, type, {from}});
  builder.function.exchanges[builder.function[from].value].received.emplace_back(value, cell);
  return value;
}

}  // namespace hone::backend
