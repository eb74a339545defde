#include "backend/algebra.h"

namespace hone::backend {
namespace {

// Beyond this a constant would not fit where it is moved to.
constexpr int64_t kSmall = 1 << 24;

int64_t folded(Op op, unsigned width, uint64_t left, uint64_t right) {
  constexpr std::array kOps = {term::Op::Add, term::Op::Sub,  term::Op::Mul,
                               term::Op::And, term::Op::Or,   term::Op::Xor,
                               term::Op::Shl, term::Op::LShr, term::Op::AShr};
  const term::Node node = {kOps[std::to_underlying(op) - std::to_underlying(Op::Add)],
                           static_cast<uint8_t>(width),
                           2,
                           {0, 1}};
  return static_cast<int64_t>(
      term::evaluate(node, width, std::array{left & term::ones(width), right & term::ones(width)}));
}

bool is_extension(Op op) { return op == Op::ZeroExtend || op == Op::SignExtend || op == Op::Widen; }

}  // namespace

Ref Algebra::make(Transfer transfer) {
  transfer.block = origin_.block;
  transfer.place = origin_.place;
  transfer.is_address = origin_.is_address;
  transfer.uses = 1;
  if (const Ref same = improve(transfer)) return same;
  return before_->emplace_back(function_.add(transfer));
}

bool Algebra::is_local(Ref ref) const {
  return function_[ref].uses == 1 && function_[ref].block == origin_.block;
}

// What a rule could take in goes to the right.
int Algebra::rank(Ref ref) const {
  const Transfer& transfer = function_[ref];
  if (transfer.op == Op::Frame) return -2;
  if (transfer.op == Op::Constant) return 3;
  if (transfer.op == Op::Load && (transfer.floats() || is_local(ref))) return 2;
  if (transfer.floats()) return -1;
  return transfer.op == Op::Mul && function_.known(transfer.operands[1]) ? 1 : 0;
}

// The constant in a sum that can be taken apart at no cost.
std::optional<int64_t> Algebra::addend(Ref ref) const {
  const Transfer& transfer = function_[ref];
  if (transfer.op != Op::Add) return {};
  const auto constant = function_.known(transfer.operands[1]);
  const bool is_free =
      transfer.floats() || is_local(ref) || (origin_.is_address && !transfer.is_passed);
  return is_free && constant && *constant < kSmall && *constant > -kSmall ? constant : std::nullopt;
}

Ref Algebra::sum(Transfer& transfer) {
  if (!origin_.is_address || transfer.type != Type::Int64) return 0;
  for (const size_t side : {0, 1}) {
    if (!addend(transfer.operands[side])) continue;
    const auto [rest, constant, unused] = function_[transfer.operands[side]].operands;
    return make(Op::Add, make(Op::Add, rest, transfer.operands[1 - side]), constant);
  }
  return 0;
}

Ref Algebra::with_constant(Transfer& transfer, int64_t constant) {
  const Type type = transfer.type;
  const Op op = transfer.op;
  const Ref left = transfer.operands[0];
  const Transfer inner = function_[left];
  if (inner.op == Op::Constant)
    return function_.constant(type, folded(op, width_of(type), inner.value, constant));
  if (constant == 0) return op == Op::Mul || op == Op::And ? transfer.operands[1] : left;
  if ((op == Op::Mul && constant == 1) || (op == Op::And && constant == -1)) return left;
  if (op == Op::Sub)
    return make(Op::Add, left, function_.constant(type, folded(Op::Sub, 64, 0, constant)));
  if (op == Op::ShiftLeft)
    return make(Op::Mul, left, function_.constant(type, folded(op, width_of(type), 1, constant)));
  if (const auto added = addend(left)) {
    if (op == Op::Add)
      return make(Op::Add, inner.operands[0],
                  function_.constant(type, folded(Op::Add, 64, *added, constant)));
    if (op == Op::Mul && origin_.is_address && constant > 0 && constant < 64) {
      const Ref scaled = make(Op::Mul, inner.operands[0], transfer.operands[1]);
      return make(Op::Add, scaled, function_.constant(type, *added * constant));
    }
  }
  if (op == Op::And && inner.op == Op::ZeroExtend &&
      function_[inner.operands[0]].type == Type::Truth && (constant & 1) != 0)
    return left;
  const bool is_base = inner.op == Op::Frame || inner.op == Op::Symbol;
  return op == Op::Add && is_base ? function_.floating(transfer) : 0;
}

Ref Algebra::arithmetic(Transfer& transfer) {
  auto& [left, right, unused] = transfer.operands;
  if (commutes(transfer.op) && rank(left) > rank(right)) std::swap(left, right);
  if (!is_integer(transfer.type)) return 0;
  if (const auto constant = function_.known(right)) return with_constant(transfer, *constant);
  return transfer.op == Op::Add ? sum(transfer) : 0;
}

Ref Algebra::conversion(Transfer& transfer) {
  const Ref operand = transfer.operands[0];
  const Transfer inner = function_[operand];
  if (inner.op == Op::Constant) {
    return function_.constant(transfer.type,
                              transfer.op == Op::ZeroExtend
                                  ? folded(Op::And, width_of(inner.type), inner.value, -1)
                                  : inner.value);
  }
  if (!is_extension(inner.op) && inner.op != Op::Low) return 0;
  const Ref source = inner.operands[0];
  const Type from = function_[source].type;
  const auto from_source = [&](Op op) {
    return make({op,
                 transfer.type,
                 {source},
                 0,
                 static_cast<uint8_t>(op == Op::Widen ? 0 : width_of(transfer.type))});
  };
  if (transfer.op == Op::Low || (transfer.op == Op::Widen && inner.op == Op::Low)) {
    if (from == transfer.type) return source;
    return from > transfer.type ? from_source(Op::Low) : 0;
  }
  const bool is_same =
      inner.op == transfer.op || (inner.op == Op::ZeroExtend && transfer.op == Op::SignExtend);
  return is_same && is_local(operand) ? from_source(inner.op) : 0;
}

Ref Algebra::comparison(Transfer& transfer) {
  auto& [left, right, unused] = transfer.operands;
  if (rank(left) > rank(right) && rank(left) >= 2) {
    std::swap(left, right);
    transfer.op = mirror(transfer.op);
  }
  if (transfer.op > Op::NotEqual || function_.known(right) != 0) return 0;
  Transfer inner = function_[left];
  if (inner.op == Op::SignExtend && function_[inner.operands[0]].op == Op::ZeroExtend)
    inner = function_[inner.operands[0]];
  if (inner.op != Op::ZeroExtend || function_[inner.operands[0]].type != Type::Truth ||
      function_.blocks[inner.block].loop != function_.blocks[origin_.block].loop)
    return 0;
  if (transfer.op == Op::NotEqual) return inner.operands[0];
  const Transfer& holds = function_[inner.operands[0]];
  transfer.op = negation(holds.op);
  transfer.operands = holds.operands;
  return 0;
}

// Where the result overwrites an operand, that is the last. It should be one that dies here.
Ref Algebra::choice(Transfer& transfer) {
  auto& [truth, if_true, if_false] = transfer.operands;
  const Transfer holds = function_[truth];
  const auto dies = [&](Ref ref) { return function_[ref].op == Op::Parameter || is_local(ref); };
  if (if_true == if_false) return if_true;
  if (!dies(if_true) || dies(if_false) || holds.op > Op::NotGreater || !is_local(truth)) return 0;
  truth = make({negation(holds.op), Type::Truth, holds.operands});
  std::swap(if_true, if_false);
  return 0;
}

Ref Algebra::improve(Transfer& transfer) {
  const Op op = transfer.op;
  if (op <= Op::NotGreater) return comparison(transfer);
  if ((op >= Op::Add && op <= Op::SignedShiftRight) || op == Op::FAdd || op == Op::FMul)
    return arithmetic(transfer);
  if (is_extension(op) || op == Op::Low) return conversion(transfer);
  if (op == Op::Choose) return choice(transfer);
  const Transfer& inner = function_[transfer.operands[0]];
  if (op == Op::Reinterpret && inner.op == op) return inner.operands[0];
  if ((op == Op::VectorLow || op == Op::VectorHigh) && inner.op == Op::VectorOf)
    return inner.operands[op == Op::VectorLow ? 0 : 1];
  return 0;
}

Ref Algebra::apply(Ref ref, std::vector<Ref>& before) {
  Transfer transfer = origin_ = function_[ref];
  before_ = &before;
  const size_t count = function_.transfers.size();
  const Ref same = improve(transfer);
  if (same == 0) {
    function_[ref] = transfer;
    return ref;
  }
  Transfer& other = function_[same];
  other.uses = (same < count ? other.uses : 1) + origin_.uses - 1;
  other.is_passed |= origin_.is_passed;
  return same;
}

}  // namespace hone::backend
