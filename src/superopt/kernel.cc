#include "superopt/kernel.h"

namespace hone::superopt {
namespace {

using machine::Cell;
using term::kMaxWidth;
using term::ones;
using term::Op;
using Value = Kernel::Value;

// A register operand stands for any register. Its cells are numbered beyond the machine's.
constexpr Cell kOperandCells = 256;

Spot spot_of(Cell cell) {
  return cell < kOperandCells ? Spot::fixed(cell)
                              : Spot((cell / kOperandCells) - 1, cell % kOperandCells);
}

bool is_constant(const Value& value) {
  return value.mask == 0 || (value.row == 0 && value.operand == kNoOperand);
}
bool is(const Value& value, uint64_t number) { return is_constant(value) && value.mask == number; }
Value masked(Value value, uint64_t mask) { return {value.mask & mask, value.row, value.operand}; }

// Runs the instruction on values that stand for rows. A mask costs nothing, and constants fold.
class Meaning {
 public:
  // An input, or else a step.
  struct Source {
    Cell cell;
    Kernel::Step step;
  };

  Meaning(const Code& code, Cells overlaps, bool is_general) : code_(code), overlaps_(overlaps) {
    machine::Instruction instruction = {code.opcode->shape, {}};
    for (uint32_t at = 0; at < code.opcode->count; ++at) {
      const bool is_register = code.opcode->slots[at].registers != 0;
      instruction.operands.push_back(
          {is_register ? uint64_t{kOperandCells} * (at + 1) : code.values[at],
           at == code.opcode->choice && !is_general ? machine::kNoSymbol : at});
    }
    std::vector<Value> values;
    machine::execute(instruction, *this, values);
  }

  Value read(Cell cell) {
    const auto& widths = code_.opcode->shape->description->cell_widths;
    const Cell like = cell < kOperandCells ? cell : code_.values[spot_of(cell).operand];
    const auto width = static_cast<uint8_t>(like < widths.size() ? widths[like] : kMaxWidth);
    const size_t row = std::ranges::find(rows, cell, &Source::cell) - rows.begin();
    if (row == rows.size()) rows.push_back({cell, {Op::Variable, width, 0, 0, 0, {}}});
    return {ones(width), static_cast<uint16_t>(row)};
  }

  static Value integer(machine::Operand operand, unsigned width) {
    if (operand.symbol == machine::kNoSymbol) return {operand.value & ones(width)};
    return {ones(width), 0, static_cast<uint8_t>(operand.symbol)};
  }

  Value undefined(unsigned width) { return masked(read(kJunk), ones(width)); }

  Value compute(const term::Node& node, unsigned from, std::span<const Value> values) {
    const auto at = [&](size_t index) {
      return index < node.count ? values[node.slots[index]] : Value();
    };
    return make({node.op,
                 node.width,
                 static_cast<uint8_t>(from),
                 node.count,
                 static_cast<uint16_t>(node.value),
                 {at(0), at(1), at(2)}});
  }

  Value load(const Value& /*address*/, unsigned offset, unsigned width) {
    const size_t first = code_.place + offset;
    const unsigned low = 8 * (first % 8);
    const Value part = apply(Op::LShr, read(kFirstMemory + (first / 8)), {low});
    if (low + width <= kMaxWidth) return masked(part, ones(width));
    return masked(apply(Op::Or, part,
                        apply(Op::Shl, read(kFirstMemory + (first / 8) + 1), {kMaxWidth - low})),
                  ones(width));
  }

  void store(const Value& address, unsigned offset, const Value& value, unsigned width) {
    const size_t first = code_.place + offset;
    const unsigned low = 8 * (first % 8);
    const unsigned here = std::min(width, kMaxWidth - low);
    write(kFirstMemory + (first / 8), low, masked(value, ones(here)), here);
    if (here < width)
      write(kFirstMemory + (first / 8) + 1, 0, apply(Op::LShr, value, {here}), width - here);
    for (size_t at = 0; at < kMaxMemoryCells; ++at) {
      const Cell cell = kFirstMemory + at;
      if (!has(overlaps_, cell)) continue;
      const Value distance =
          apply(Op::Sub, read(kAddresses + at), apply(Op::Add, address, {offset}));
      after[cell] = make({Op::Overlay,
                          kMaxWidth,
                          kMaxWidth,
                          3,
                          static_cast<uint16_t>(width / 8),
                          {now(cell), value, distance}});
    }
  }

  void access(const Value& address, unsigned /*bytes*/, bool /*is_store*/) {
    if (std::exchange(is_placed_, true)) return;
    const Value wanted = apply(Op::Add, read(kAddresses + (code_.place / 8)), {code_.place % 8U});
    fault = apply(Op::Or, fault, apply(Op::Xor, address, wanted));
  }

  void write(Cell cell, unsigned low, const Value& value, unsigned width) {
    const Value rest = masked(now(cell), ~(ones(width) << low));
    after[cell] = apply(Op::Or, rest, apply(Op::Shl, value, {low}));
  }

  void trap(const Value& holds) { fault = holds; }
  Value next() { return read(kJunk); }
  static void transfer(const Value& /*holds*/, const Value& /*target*/) {}

  // A row that holds the value and nothing else.
  uint16_t row_of(const Value& value) {
    if (value.row != 0 && value.mask == ones(rows[value.row].step.width)) return value.row;
    return add({Op::ZExt, kMaxWidth, kMaxWidth, 1, 0, {value}}).row;
  }

  std::vector<Source> rows = {{kOnes, {}}};
  std::map<Cell, Value> after;
  std::vector<Cell> written;  // In order, since two operands may be one register.
  Value fault;

 private:
  Value now(Cell cell) {
    if (after.contains(cell)) return after[cell];
    written.push_back(cell);
    return read(cell);
  }
  Value apply(Op op, const Value& left, const Value& right) {
    return make({op, kMaxWidth, kMaxWidth, 2, 0, {left, right}});
  }

  Value add(Kernel::Step step) {
    for (Value& operand : step.operands) operand = operand.mask == 0 ? Value() : operand;
    rows.push_back({kOnes, step});
    return {ones(step.width), static_cast<uint16_t>(rows.size() - 1)};
  }

  static std::optional<Value> shortcut(const Kernel::Step& step) {
    const auto& [first, second, third] = step.operands;
    const Op op = step.op;
    if (op == Op::ZExt || op == Op::Trunc || (op == Op::Extract && step.value == 0))
      return masked(first, ones(step.width));
    if (op == Op::Choose && is_constant(first)) return first.mask != 0 ? second : third;
    if (op == Op::And && (is_constant(first) || is_constant(second)))
      return is_constant(first) ? masked(second, first.mask) : masked(first, second.mask);
    const bool has_zero = op == Op::Add || op == Op::Or || op == Op::Xor;
    if (has_zero && is(first, 0)) return second;
    if ((has_zero || op == Op::Sub || op == Op::Shl || op == Op::LShr || op == Op::Concat) &&
        is(second, 0))
      return first;
    return op == Op::Mul && is(second, 1) ? std::optional(first) : std::nullopt;
  }

  Value make(Kernel::Step step) {
    auto& [first, second, third] = step.operands;
    if (std::ranges::all_of(step.operands, is_constant))
      return {term::evaluate({step.op, step.width, step.count, {0, 1, 2}, step.value}, step.from,
                             std::array<uint64_t, 3>{first.mask, second.mask, third.mask})};
    if (const auto value = shortcut(step)) return *value;
    if (step.op == Op::Mul && is_constant(second) && std::has_single_bit(+second.mask)) {
      step.op = Op::Shl;
      second.mask = std::countr_zero(+second.mask);
    }
    return add(step);
  }

  const Code& code_;
  Cells overlaps_;
  bool is_placed_ = false;
};

template <class Item>
const Item* keep(const std::vector<Item>& items, std::pmr::polymorphic_allocator<> memory) {
  Item* first = memory.allocate_object<Item>(items.size());
  std::uninitialized_copy(items.begin(), items.end(), first);
  return first;
}

// Those that the roots need: the operands' inputs, other inputs, and then the steps.
std::vector<size_t> rows_for(std::span<const Meaning::Source> rows,
                             std::span<const uint16_t> roots) {
  std::vector<uint8_t> is_used(rows.size());
  for (const uint16_t root : roots) is_used[root] = 1;
  std::vector<size_t> order;
  for (size_t row = rows.size(); --row > 0;) {
    if (is_used[row] == 0) continue;
    order.push_back(row);
    for (const Value& operand : rows[row].step.operands) is_used[operand.row] = 1;
  }
  std::ranges::sort(order, {}, [&](size_t row) {
    return std::tuple(rows[row].cell == kOnes, rows[row].cell < kOperandCells, row);
  });
  return order;
}

const Kernel* compile(const Code& code, Cells needed, Cells overlaps, bool is_general,
                      std::pmr::polymorphic_allocator<> memory) {
  Meaning meaning(code, overlaps, is_general);
  std::vector<std::pair<Spot, uint16_t>> results;
  for (const Cell cell : meaning.written) {
    const Value value = meaning.after.at(cell);
    const size_t actual = code.cell(spot_of(cell));
    if ((needed & (has(kMemory, actual) ? kMemory : cell_bit(actual))) != 0)
      results.emplace_back(spot_of(cell), meaning.row_of(value));
  }
  const uint16_t fault = is(meaning.fault, 0) ? 0 : meaning.row_of(meaning.fault);
  std::vector<uint16_t> roots = {fault};
  for (const auto& [spot, row] : results) roots.push_back(row);
  const std::vector<size_t> order = rows_for(meaning.rows, roots);
  if (order.size() + Kernel::kUsualInputs >= kMaxKernelRows || results.empty()) return nullptr;
  std::vector<uint16_t> numbers(meaning.rows.size());
  auto* kernel = memory.new_object<Kernel>();
  std::vector<Spot> inputs;
  std::vector<Kernel::Step> steps;
  for (const size_t row : order) {
    auto [cell, step] = meaning.rows[row];
    for (Value& operand : step.operands) operand.row = numbers[operand.row];
    cell == kOnes ? steps.push_back(step) : inputs.push_back(spot_of(cell));
    numbers[row] = steps.empty() ? inputs.size()
                                 : std::max(inputs.size(), Kernel::kUsualInputs) + steps.size();
    kernel->fixed_reads |= cell < kCells ? cell_bit(cell) : 0;
    kernel->named_inputs += cell >= kOperandCells ? 1 : 0;
  }
  inputs.resize(std::max(inputs.size(), Kernel::kUsualInputs), kNowhere);
  std::vector<Kernel::Output> outputs;
  outputs.reserve(results.size());
  for (const auto& [spot, row] : results) outputs.emplace_back(spot, numbers[row]);
  kernel->steps = keep(steps, memory);
  kernel->inputs = keep(inputs, memory);
  kernel->outputs = keep(outputs, memory);
  kernel->input_count = inputs.size();
  kernel->step_count = steps.size();
  kernel->output_count = outputs.size();
  kernel->fault = numbers[fault];
  std::copy_n(inputs.begin(), Kernel::kUsualInputs, kernel->first_inputs.begin());
  kernel->first_output = outputs[0];
  return kernel;
}

}  // namespace

Kernels::Entry& Kernels::entry(uint64_t key, uint32_t overlaps) {
  for (size_t at = ((key + overlaps) * 0x9e3779b97f4a7c15) >> shift_;;
       at = (at + 1) & (~size_t{0} >> shift_)) {
    Entry& each = table_[at];
    if ((each.key == key && each.overlaps == overlaps) || each.key == 0) return each;
  }
}

const Kernel* Kernels::look_up(const Code& code, Cells needed, Cells overlaps, bool is_general) {
  const Opcode& opcode = *code.opcode;
  uint64_t key = ((needed & opcode.fixed_writes) >> opcode.first_fixed) |
                 ((needed & kMemory) != 0 ? 1 << kMaxFixedRange : 0) | (2 << kMaxFixedRange);
  for (const Spot spot : std::span(opcode.writes).first(opcode.write_count))
    key = (2 * key) + (has(needed, code.cell(spot)) ? 1 : 0);
  key |= (uint64_t{opcode.index} << 32) | (uint64_t{code.place} << 48) |
         (is_general ? 0 : code.values[opcode.choice] << 56);
  const auto others = static_cast<uint32_t>(overlaps >> kFirstMemory);
  if (const Entry& known = entry(key, others); known.key != 0) return known.kernel;
  if (2 * ++count_ > table_.size()) {
    --shift_;
    for (const Entry& old : std::exchange(table_, std::vector<Entry>(2 * table_.size()))) {
      if (old.key != 0) entry(old.key, old.overlaps) = old;
    }
  }
  return (entry(key, others) = {key, others, compile(code, needed, overlaps, is_general, &memory_)})
      .kernel;
}

}  // namespace hone::superopt
