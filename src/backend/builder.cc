#include "backend/builder.h"

namespace hone::backend {
namespace {

constexpr int64_t kMaxFrameBytes = int64_t{1} << 30;

Type wider(Type type) { return type == Type::Int32 ? Type::Int64 : Type::Int32; }

}  // namespace

Ref Builder::append(Transfer transfer) {
  transfer.block = current();
  transfer.place = place;
  return function.blocks[current()].transfers.emplace_back(function.add(transfer));
}

Ref Builder::effect(Transfer transfer) {
  transfer.is_effect = true;
  return append(transfer);
}

Ref Builder::named(std::string_view name, Type result, std::array<Ref, 3> operands, uint8_t size,
                   bool is_effect) {
  const auto op = rules().find(name);
  if (!op) return 0;
  std::vector<Transfer> leaves;
  for (const Ref operand : operands) {
    if (operand == 0) break;
    const Transfer& own = function[operand];
    leaves.push_back(own.op == Op::Constant || own.op == Op::Symbol
                         ? own
                         : Transfer{.op = Op::Parameter, .type = own.type, .block = 0});
  }
  const Transfer made = {*op, result, operands, 0, size, is_effect};
  return matcher_.match(function.features, made, leaves) == nullptr ? 0 : append(made);
}

Ref Builder::pooled(Type type, uint64_t low, uint64_t high) {
  if (low == 0 && high == 0) return constant(type, 0);
  const std::array words = {low, high};
  const std::string bytes(reinterpret_cast<const char*>(words.data()), width_of(type) / 8);
  const auto [known, is_new] = pool_.try_emplace(bytes, function.symbols.size());
  if (is_new) function.add_symbol({Symbol::Kind::Bytes, bytes});
  return function.floating(
      {Op::Load, type, {function.symbol(known->second)}, 0, static_cast<uint8_t>(width_of(type))});
}

Ref Builder::unary(Op op, Ref operand) {
  const Type own = type(operand);
  return has(op, own, {own}) ? append({op, own, {operand}}) : composed(op, operand);
}

Ref Builder::binary(Op op, Ref left, Ref right) {
  const Type own = type(left);
  if (!is_integer(own) || (own == Type::Int64 && op <= Op::SignedShiftRight) ||
      has(op, own, {own, own}))
    return append({op, own, {left, right}});
  const bool is_rest =
      (op == Op::Modulo || op == Op::SignedModulo) && has(Op::Divide, own, {own, own});
  return own == Type::Int64 || op == Op::RotateLeft || is_rest ? composed(op, left, right)
                                                               : widened(op, left, right);
}

Ref Builder::widened(Op op, Ref left, Ref right) {
  const Type own = type(left);
  const bool is_high = op == Op::HighProduct || op == Op::SignedHighProduct;
  Op extension = op <= Op::ShiftLeft ? Op::Widen : Op::ZeroExtend;
  if (op == Op::SignedShiftRight || op == Op::SignedDivide || op == Op::SignedModulo ||
      op == Op::SignedHighProduct)
    extension = Op::SignExtend;
  const bool shifts = op >= Op::ShiftLeft && op <= Op::SignedShiftRight;
  const Ref first = convert(extension, left, wider(own));
  const Ref result = binary(is_high ? Op::Mul : op, first,
                            convert(shifts ? Op::ZeroExtend : extension, right, wider(own)));
  return convert(Op::Low, is_high ? with(Op::ShiftRight, result, width_of(own)) : result, own);
}

Ref Builder::high_product(Ref left, Ref right) {
  const auto low = [&](Ref value) { return with(Op::And, value, term::ones(32)); };
  const auto high = [&](Ref value) { return with(Op::ShiftRight, value, 32); };
  const std::array a = {low(left), high(left)};
  const std::array b = {low(right), high(right)};
  const auto step = [&](Ref x, Ref y, Ref carried) {
    return binary(Op::Add, binary(Op::Mul, x, y), carried);
  };
  const Ref first = step(a[1], b[0], high(binary(Op::Mul, a[0], b[0])));
  const Ref second = high(step(a[0], b[1], low(first)));
  return binary(Op::Add, step(a[1], b[1], high(first)), second);
}

Ref Builder::composed(Op op, Ref left, Ref right) {
  const int64_t top_bit = width_of(type(left)) - 1;
  if (op == Op::RotateLeft) {
    const Ref count = right;
    const Ref up = binary(Op::ShiftLeft, left, with(Op::And, count, top_bit));
    const Ref back = with(Op::And, binary(Op::Sub, constant(type(left), 0), count), top_bit);
    return binary(Op::Or, up, binary(Op::ShiftRight, left, back));
  }
  if (op == Op::Modulo || op == Op::SignedModulo)
    return binary(
        Op::Sub, left,
        binary(Op::Mul, binary(op == Op::Modulo ? Op::Divide : Op::SignedDivide, left, right),
               right));
  if (op == Op::HighProduct) return high_product(left, right);
  if (op != Op::SignedHighProduct) return append({op, type(left), {left, right}});
  Ref result = binary(Op::HighProduct, left, right);
  for (const auto& [one, other] : {std::pair(left, right), {right, left}})
    result =
        binary(Op::Sub, result, binary(Op::And, with(Op::SignedShiftRight, one, top_bit), other));
  return result;
}

Ref Builder::popcount(Ref operand) {
  Ref sums =
      binary(Op::Sub, operand, with(Op::And, with(Op::ShiftRight, operand, 1), 0x5555555555555555));
  const Ref even = with(Op::And, sums, 0x3333333333333333);
  sums = binary(Op::Add, even, with(Op::And, with(Op::ShiftRight, sums, 2), 0x3333333333333333));
  sums = with(Op::And, binary(Op::Add, sums, with(Op::ShiftRight, sums, 4)), 0x0f0f0f0f0f0f0f0f);
  return with(Op::ShiftRight, with(Op::Mul, sums, 0x0101010101010101), width_of(type(operand)) - 8);
}

Ref Builder::byte_swap(Ref operand) {
  for (unsigned step = 8; step < width_of(type(operand)); step *= 2) {
    const auto mask = static_cast<int64_t>(~uint64_t{0} / ((uint64_t{1} << step) + 1));
    const Ref up = with(Op::ShiftLeft, with(Op::And, operand, mask), step);
    operand = binary(Op::Or, up, with(Op::And, with(Op::ShiftRight, operand, step), mask));
  }
  return operand;
}

Ref Builder::composed(Op op, Ref operand) {
  const Type own = type(operand);
  const uint64_t sign = term::sign_bit(width_of(own));
  if (op == Op::FNegate) return binary(Op::Xor, operand, pooled(own, sign));
  if (op == Op::FAbs) return binary(Op::And, operand, pooled(own, sign - 1));
  if (op == Op::ByteSwap) return byte_swap(operand);
  if (op == Op::Popcount) return popcount(operand);
  if (op == Op::LeadingZerosOfNonzero) return unary(Op::LeadingZeros, operand);
  if (op == Op::TrailingZerosOfNonzero) return unary(Op::TrailingZeros, operand);
  if (op == Op::TrailingZeros) {
    const Ref below = with(Op::Add, operand, -1);
    return unary(Op::Popcount, binary(Op::And, below, with(Op::Xor, operand, -1)));
  }
  for (unsigned step = 1; step < width_of(own); step *= 2)
    operand = binary(Op::Or, operand, with(Op::ShiftRight, operand, step));
  return unary(Op::Popcount, with(Op::Xor, operand, -1));
}

Ref Builder::convert(Op op, Ref operand, Type result) {
  const Type own = type(operand);
  const uint8_t size = op == Op::Widen ? 0 : width_of(result);
  if (op == Op::FromSigned && !has(op, result, {own}, size))
    operand = resize(Op::SignExtend, operand, Type::Int64);
  return append({op, result, {operand}, 0, size});
}

Ref Builder::resize(Op extension, Ref operand, Type result) {
  if (type(operand) == result) return operand;
  return convert(type(operand) < result ? extension : Op::Low, operand, result);
}

Ref Builder::reinterpret(Ref operand, Type result) {
  return type(operand) == result ? operand : append({Op::Reinterpret, result, {operand}});
}

Ref Builder::compare(Op op, Ref left, Ref right) {
  const Type own = type(left);
  if (!is_integer(own) || own == Type::Int64 || has(op, Type::Truth, {own}))
    return append({op, Type::Truth, {left, right}});
  // An extension of the sign keeps the order without a sign too.
  const Op extension = op >= Op::Less || own == Type::Int32 ? Op::SignExtend : Op::ZeroExtend;
  const Ref first = convert(extension, left, wider(own));
  return compare(op, first, convert(extension, right, wider(own)));
}

Ref Builder::is_set(Ref value) {
  const Transfer& own = function[value];
  const bool is_flag = own.op == Op::ZeroExtend && type(own.operands[0]) == Type::Truth &&
                       function.blocks[own.block].loop == function.blocks[current()].loop;
  return is_flag ? own.operands[0] : compare(Op::NotEqual, value, constant(own.type, 0));
}

Ref Builder::choose(Ref truth, Ref if_true, Ref if_false) {
  const Type own = type(if_true);
  if (is_real(own)) {
    const Ref choice = append({Op::Choose, own, {truth, if_true, if_false}});
    if (matcher_.match(function, choice) != nullptr) return choice;
  }
  if (has(Op::Choose, own, {Type::Truth, own, own}))
    return append({Op::Choose, own, {truth, if_true, if_false}});
  if (!is_integer(own) || own == Type::Int64)
    return unless(truth, if_true, 0.5, [&] { return if_false; });
  const Ref first = convert(Op::Widen, if_true, wider(own));
  return convert(Op::Low, choose(truth, first, convert(Op::Widen, if_false, wider(own))), own);
}

Ref Builder::load(Type result, Ref address, bool is_volatile) {
  return append(
      {Op::Load, result, {address}, 0, static_cast<uint8_t>(width_of(result)), is_volatile});
}

void Builder::store(Ref address, Ref value) {
  effect({Op::Store, Type::None, {address, value}, 0, static_cast<uint8_t>(width_of(type(value)))});
}

Ref Builder::slot(int64_t bytes, int64_t alignment, const std::string& name) {
  const int64_t usual =
      std::min(alignment, static_cast<int64_t>(rules().description().convention.stack_alignment));
  const int64_t start = (function.local_bytes + usual - 1) & -usual;
  if (bytes < 0 || bytes > kMaxFrameBytes || alignment > kMaxFrameBytes ||
      start > kMaxFrameBytes - bytes - alignment)
    throw Unsupported("its frame has more than 1 GiB");
  function.local_bytes = start + bytes + alignment - usual;
  const Ref distance = past_outgoing(start);
  if (!name.empty())
    function.slot_names[distance] = function.add_symbol({Symbol::Kind::Slot, name});
  const Ref address = function.floating({Op::Add, Type::Int64, {frame(), distance}});
  return alignment == usual ? address : aligned_up(address, alignment);
}

Index Builder::new_block(double share) {
  const Block& from = function.blocks[current()];
  function.blocks.push_back({static_cast<float>(from.frequency * share), from.loop});
  return function.blocks.size() - 1;
}

Ref Builder::parameter(Index block, Type result) {
  return function.blocks[block].parameters.emplace_back(
      function.add({.op = Op::Parameter, .type = result, .block = block}));
}

Index Builder::edge(Index to, double share, std::vector<Ref> arguments) {
  const Index number = function.edges.size();
  Block& from = function.blocks[current()];
  function.edges.push_back(
      {current(), to, static_cast<float>(from.frequency * share), std::move(arguments)});
  from.out.push_back(number);
  function.blocks[to].in.push_back(number);
  return number;
}

Index Builder::branch(Ref truth, Index if_true, Index if_false, double share) {
  const Ref first = function.symbol(kIfTrue);
  effect({Op::Branch, Type::None, {truth, first, function.symbol(kIfFalse)}});
  edge(if_true, share);
  return edge(if_false, 1 - share) - 1;
}

Ref Builder::unless(Ref truth, Ref value, double share, const std::function<Ref()>& otherwise) {
  const Index other = new_block(1 - share);
  const Index after = new_block(1);
  const Index direct = branch(truth, after, other, share);
  function.edges[direct].arguments = {value};
  enter(other);
  edge(after, 1, {otherwise()});
  enter(after);
  return parameter(after, type(value));
}

}  // namespace hone::backend
