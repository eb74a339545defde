#include "superopt/price.h"

#include "machine/liveness.h"

namespace hone::superopt {
namespace {

template <class Action>
void for_each_cell(Cells cells, Action action) {
  for (; cells != 0; cells &= cells - 1) action(std::countr_zero(cells));
}

// Accesses are taken to meet if their addresses are written alike.
Cells memory_named(const machine::Instruction& instruction) {
  Hash hash = 0;
  const machine::Effects& effects = instruction.shape->effects();
  for (term::Term at = 0; at <= effects.accesses[0].address; ++at) {
    if (effects.nodes[at].op != term::Op::Variable) continue;
    const machine::Input& input = effects.inputs[effects.nodes[at].value];
    if (input.source == machine::Source::Integer)
      hash += instruction.operands[input.place.operand].value / 4;
  }
  return cell_bit(kFirstMemory + (hash % kMaxMemoryCells));
}

void schedule(const machine::Instruction& instruction, const assembly::Cost& cost, Schedule& into) {
  const machine::Effects& effects = instruction.shape->effects();
  machine::Bits bits(instruction.shape->description->cell_widths.size());
  Cells writes = written_by(instruction);
  for_each_cell(writes, [&](int cell) { bits[cell] = ~uint64_t{0}; });
  step_back(instruction, bits);
  Cells reads = 0;
  for (size_t cell = 0; cell < bits.size(); ++cell) reads |= bits[cell] == 0 ? 0 : cell_bit(cell);
  for (const machine::Access& access : effects.accesses)
    (access.stored.empty() ? reads : writes) |= memory_named(instruction);
  into.add(reads, writes, cost);
}

}  // namespace

void Schedule::add(Cells reads, Cells writes, const assembly::Cost& cost) {
  uint16_t start = 0;
  for_each_cell(reads, [&](int cell) { start = std::max(start, ready_[cell]); });
  const uint16_t done = start + cost.latency;
  for_each_cell(writes, [&](int cell) { ready_[cell] = done; });
  end_ = std::max(end_, done);
  for (const auto& [port, cycles] : cost.ports) busy_[port] += cycles;
}

double Schedule::cycles() const { return std::max<double>(end_, std::ranges::max(busy_)); }

std::optional<Price> price_of(const assembly::Assembler& assembler,
                              std::span<const machine::Instruction> code) {
  Price price;
  Schedule stretch;
  for (const machine::Instruction& instruction : code) {
    const auto cost = assembler.cost(instruction);
    if (!cost) return {};
    price.bytes += cost->bytes;
    const machine::Effects& effects = instruction.shape->effects();
    if (!effects.always_returns()) {
      ++price.instructions;
      schedule(instruction, *cost, stretch);
    }
    if (effects.transfer != machine::Transfer::None)
      price.cycles += std::exchange(stretch, {}).cycles();
  }
  price.cycles += stretch.cycles();
  return price;
}

}  // namespace hone::superopt
