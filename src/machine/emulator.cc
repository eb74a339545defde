#include "machine/emulator.h"

#include <algorithm>
#include <numeric>

namespace hone::machine {

using term::Op;

// Every value gets a row of its own, so a move between registers costs nothing.
struct Emulator::Compiler {
  Emulator& made;
  const Description& description;
  const Surroundings& surroundings;
  std::vector<bool> is_constant = std::vector<bool>(made.rows_.size());

  Index add_row(std::optional<uint64_t> constant) {
    made.rows_.emplace_back().fill(constant.value_or(0));
    is_constant.push_back(constant.has_value());
    return made.rows_.size() - 1;
  }

  Index step(const term::Node& node, unsigned from) {
    if (node.op == Op::ZExt) return node.slots[0];
    if (node.op == Op::Choose && is_constant[node.slots[0]])
      return node.slots[2 - made.rows_[node.slots[0]][0]];
    const bool folds =
        std::ranges::all_of(node.operands(), [&](Index row) { return is_constant[row]; });
    const term::Step added = {node, add_row({}), static_cast<uint8_t>(from)};
    is_constant.back() = folds;
    if (folds) {
      term::run({&added, 1}, made.rows_.data());
    } else {
      made.steps_.push_back(added);
    }
    return added.result;
  }

  Index read(Cell cell) const { return made.cells_[cell]; }
  Index undefined(unsigned width) { return integer({surroundings.undefined()}, width); }
  Index next() { return add_row(surroundings.next); }
  void trap(Index holds) { made.traps_ = step({Op::Or, 1, 2, {made.traps_, holds}}, 1); }

  Index integer(Operand operand, unsigned width) {
    return add_row(integer_value(operand, width, surroundings.symbols));
  }

  Index compute(term::Node node, unsigned from, std::span<const Index> values) {
    for (size_t at = 0; at < node.count; ++at) node.slots[at] = values[node.slots[at]];
    return step(node, from);
  }

  Index load(Index address, unsigned offset, unsigned width) {
    made.moves_.push_back({made.steps_.size(), address, offset, width / 8, add_row({}), false});
    return made.moves_.back().value;
  }

  void store(Index address, unsigned offset, Index value, unsigned width) {
    made.moves_.push_back({made.steps_.size(), address, offset, width / 8, value, true});
  }

  void access(Index address, unsigned bytes, bool is_store) {
    made.reaches_.push_back({address, bytes, is_store});
  }

  void write(Cell cell, unsigned low, Index value, unsigned width) {
    if (const uint8_t whole = description.cell_widths[cell]; width < whole) {
      const Index mask = integer({~(term::ones(width) << low)}, whole);
      const Index rest = step({Op::And, whole, 2, {made.cells_[cell], mask}}, whole);
      value = step({Op::Concat, whole, 2, {rest, value}}, low);
    }
    made.cells_[cell] = value;
  }

  void transfer(Index holds, Index target) {
    made.transfers_ = holds;
    made.target_ = target;
  }
};

Emulator::Emulator(const Description& description, std::span<const Instruction> code,
                   const Surroundings& surroundings, std::span<const Cell> live)
    : rows_(description.cell_widths.size()), cells_(rows_.size()) {
  std::ranges::iota(cells_, 0);
  Compiler compiler = {*this, description, surroundings};
  traps_ = transfers_ = compiler.add_row(0);
  std::vector<Index> values;
  for (const Instruction& instruction : code) execute(instruction, compiler, values);
  drop_unused_steps(live);
}

void Emulator::drop_unused_steps(std::span<const Cell> live) {
  std::vector<bool> is_used(rows_.size());
  for (const Index row : {traps_, transfers_, target_}) is_used[row] = true;
  for (const Cell cell : live) is_used[cells_[cell]] = true;
  for (const Reach& reach : reaches_) is_used[reach.address] = true;
  for (const Move& move : moves_) is_used[move.value] = true;
  for (size_t at = steps_.size(); at-- > 0;) {
    if (!is_used[steps_[at].result]) continue;
    for (const Index operand : steps_[at].node.operands()) is_used[operand] = true;
  }
  std::vector<size_t> kept_before = {0};
  for (const term::Step& step : steps_)
    kept_before.push_back(kept_before.back() + (is_used[step.result] ? 1 : 0));
  for (Move& move : moves_) move.steps_before = kept_before[move.steps_before];
  std::erase_if(steps_, [&](const term::Step& step) { return !is_used[step.result]; });
}

void Emulator::run() {
  size_t done = 0;
  for (const Move& move : moves_) {
    term::run(std::span(steps_).subspan(done, move.steps_before - done), rows_.data());
    done = move.steps_before;
    for (size_t lane = 0; lane < term::kLanes; ++lane) {
      const uint64_t address = rows_[move.address][lane] + move.offset;
      if (move.is_store) {
        memories_[lane].store(address, move.bytes, rows_[move.value][lane]);
      } else {
        rows_[move.value][lane] = memories_[lane].load(address, move.bytes);
      }
    }
  }
  term::run(std::span(steps_).subspan(done), rows_.data());
}

Outcome Emulator::outcome(size_t lane) const {
  Outcome result = {.traps = rows_[traps_][lane] != 0};
  if (rows_[transfers_][lane] != 0) result.target = rows_[target_][lane];
  for (const auto& [address, bytes, is_store] : reaches_)
    result.touched.push_back({rows_[address][lane], bytes, is_store});
  return result;
}

}  // namespace hone::machine
