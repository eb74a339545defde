#include "backend/transfers.h"

namespace hone::backend {

Ref Function::add(const Transfer& transfer) {
  transfers.push_back(transfer);
  return transfers.size() - 1;
}

Ref Function::floating(const Transfer& transfer) {
  const Key key = {
      (uint64_t{std::to_underlying(transfer.op)} << 8) | std::to_underlying(transfer.type),
      (uint64_t{transfer.operands[0]} << 32) | transfer.operands[1], transfer.value};
  const auto [known, is_new] = floating_.try_emplace(key, transfers.size());
  if (is_new) add({transfer.op, transfer.type, transfer.operands, transfer.value, transfer.size});
  return known->second;
}

Ref Function::constant(Type type, int64_t value) {
  const unsigned width = std::min(width_of(type), term::kMaxWidth);
  return floating({Op::Constant, type, {}, term::as_signed(value & term::ones(width), width)});
}

Index Function::add_symbol(Symbol symbol) {
  symbols.push_back(std::move(symbol));
  return symbols.size() - 1;
}

}  // namespace hone::backend
