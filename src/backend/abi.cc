#include "backend/abi.h"

namespace hone::backend {

machine::Placer Abi::place_arguments(std::span<Piece> pieces) const {
  machine::Placer placer(convention);
  for (Piece& piece : pieces) placer.place(piece);
  return placer;
}

void Abi::place_results(std::span<Piece> pieces) const {
  machine::Placer usage(convention);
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
