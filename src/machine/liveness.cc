#include "machine/liveness.h"

#include <bit>

namespace hone::machine {
namespace {

using term::kMaxWidth;
using term::Node;
using term::ones;
using term::Op;
using term::Term;

constexpr uint64_t kAll = ~uint64_t{0};

// Constants decide much: a shift by 3 does not read the flags, as a shift by 0 does.
class Demand {
 public:
  explicit Demand(const Instruction& instruction)
      : instruction_(instruction), effects_(instruction.shape->effects()) {
    for (const Node& node : effects_.nodes) {
      const auto value = constant(node);
      is_known_.push_back(value ? 1 : 0);
      values_.push_back(value.value_or(0));
    }
  }

  void ask(Term term, uint64_t bits) { asked_[term] |= bits & ones(effects_.nodes[term].width); }

  void spread(Bits& live) {
    for (Term at = effects_.nodes.size(); at-- > 0;) {
      const Node& node = effects_.nodes[at];
      if (asked_[at] == 0 || is_known_[at] != 0) continue;
      if (node.op != Op::Variable) {
        ask_operands(node, asked_[at]);
      } else if (const Input& input = effects_.inputs[node.value]; input.source == Source::Cell) {
        live[instruction_.cell(input.place)] |= asked_[at];
      }
    }
  }

 private:
  bool is(Term term, uint64_t value) const {
    return is_known_[term] != 0 && values_[term] == value;
  }

  bool are_same(Term one, Term other) const {
    const Node& first = effects_.nodes[one];
    const Node& second = effects_.nodes[other];
    if (one == other || first.op != second.op || first.width != second.width) return one == other;
    if (first.op == Op::Variable) {
      const Input& left = effects_.inputs[first.value];
      const Input& right = effects_.inputs[second.value];
      return left.source == Source::Cell && right.source == Source::Cell &&
             instruction_.cell(left.place) == instruction_.cell(right.place);
    }
    return first.count == 1 && first.value == second.value &&
           are_same(first.slots[0], second.slots[0]);
  }

  std::optional<uint64_t> constant(const Node& node) const {
    if (node.op == Op::Constant) return node.value;
    if (node.op == Op::Variable) {
      const Input& input = effects_.inputs[node.value];
      if (input.source != Source::Integer) return {};
      const Operand operand = instruction_.operands[input.place.operand];
      return operand.symbol == kNoSymbol ? std::optional(operand.value & ones(node.width))
                                         : std::nullopt;
    }
    const auto [first, second, third] = node.slots;
    if (std::ranges::all_of(node.operands(), [&](Term each) { return is_known_[each] != 0; }))
      return term::evaluate(node, effects_.nodes[first].width, values_);
    if (node.op == Op::Equal && are_same(first, second)) return 1;
    const bool cancels =
        node.op == Op::Xor || node.op == Op::Sub || node.op == Op::Below || node.op == Op::Less;
    if ((cancels && are_same(first, second)) ||
        (node.op == Op::And && (is(first, 0) || is(second, 0))))
      return 0;
    return {};
  }

  void ask_operands(const Node& node, uint64_t bits) {
    const auto [first, second, third] = node.slots;
    const unsigned from = effects_.nodes[first].width;
    const auto both = [&](uint64_t of_first, uint64_t of_second) {
      ask(first, of_first);
      ask(second, of_second);
    };
    const auto where = [&](Term other, uint64_t flip) {
      return is_known_[other] != 0 ? values_[other] ^ flip : kAll;
    };
    const uint64_t lower = ones(std::bit_width(bits));
    const bool is_shift = node.count == 2 && is_known_[second] != 0 && values_[second] < from;
    // clang-format off
    switch (node.op) {
      case Op::ZExt:
      case Op::Trunc: ask(first, bits); break;
      case Op::SExt: ask(first, bits | (bits > ones(from) ? term::sign_bit(from) : 0)); break;
      case Op::Extract: ask(first, bits << node.value); break;
      case Op::Concat: both(bits, bits >> from); break;
      case Op::Add:
      case Op::Sub:
      case Op::Mul: both(lower, lower); break;
      case Op::And: both(bits & where(second, 0), bits & where(first, 0)); break;
      case Op::Or: both(bits & where(second, kAll), bits & where(first, kAll)); break;
      case Op::Xor: both(bits, bits); break;
      case Op::Shl: both(is_shift ? bits >> values_[second] : lower, kAll); break;
      case Op::LShr: both(is_shift ? bits << values_[second] : kAll, kAll); break;
      case Op::Choose:
        both(kAll, is(first, 0) ? 0 : bits);
        ask(third, is(first, 1) ? 0 : bits);
        break;
      default: for (const Term operand : node.operands()) ask(operand, kAll);
    }
    // clang-format on
  }

  const Instruction& instruction_;
  const Effects& effects_;
  std::vector<uint8_t> is_known_;
  std::vector<uint64_t> values_;
  std::vector<uint64_t> asked_ = std::vector<uint64_t>(effects_.nodes.size());
};

}  // namespace

void step_back(const Instruction& instruction, Bits& live) {
  const Effects& effects = instruction.shape->effects();
  Demand demand(instruction);
  for (auto write = effects.writes.rbegin(); write != effects.writes.rend(); ++write) {
    uint64_t& bits = live[instruction.cell(write->place)];
    demand.ask(write->value, bits >> write->low);
    bits &= ~(ones(effects.nodes[write->value].width) << write->low);
  }
  for (const Access& access : effects.accesses) {
    demand.ask(access.address, kAll);
    for (const Term stored : access.stored) demand.ask(stored, kAll);
  }
  demand.ask(effects.traps, kAll);
  if (effects.transfer != Transfer::None) {
    demand.ask(effects.transfers, kAll);
    demand.ask(effects.target, kAll);
  }
  demand.spread(live);
}

void add(std::span<const Port> ports, Bits& bits) {
  for (const Port& port : ports) {
    if (port.cell) bits[*port.cell] |= ones(std::max(port.width, port.extended_to)) << port.low;
  }
}

void add(const Register& where, Bits& bits) { add(ports_of(where, where.view->width, ""), bits); }

std::vector<Port> ports_of(const Description& description, const Bits& bits) {
  std::vector<Port> ports;
  for (size_t cell = 0; cell < bits.size(); ++cell) {
    for (uint64_t rest = bits[cell] & ones(description.cell_widths[cell]); rest != 0;) {
      const unsigned low = std::countr_zero(rest);
      const unsigned width = std::countr_one(rest >> low);
      ports.push_back({.name = "a live register", .cell = cell, .low = low, .width = width});
      rest &= low + width == kMaxWidth ? 0 : kAll << (low + width);
    }
  }
  return ports;
}

}  // namespace hone::machine
