#include "superopt/space.h"

#include <cmath>
#include <set>

namespace hone::superopt {
namespace {

constexpr size_t kSlots = 12;
constexpr size_t kSpareSlots = 4;
constexpr size_t kSpareVectors = 3;
constexpr size_t kMaxCombined = 6;
constexpr size_t kTableSize = 1 << 13;
constexpr unsigned kNarrowVector = 128;

// What the subject and its other versions use.
struct Usage {
  std::set<const Opcode*> opcodes;
  std::set<uint64_t> modes;
  uint64_t operations = 0;
  unsigned widest = kNarrowVector;
  bool has_vectors = false;

  Usage(const Suite& suite, std::span<const Program> starts) {
    for (const machine::Instruction& instruction : suite.code) {
      if (const Opcode* opcode = suite.subject.repertoire->find(*instruction.shape))
        opcodes.insert(opcode);
    }
    for (const Program& start : starts) {
      for (const Code& code : start) opcodes.insert(code.opcode);
    }
    for (const Opcode* opcode : opcodes) {
      modes.insert(opcode->mode);
      operations |= opcode->operations;
      widest = std::max<unsigned>(widest, opcode->width);
      has_vectors |= opcode->is_vector;
    }
    for (const Span& span : suite.layout.spans)
      has_vectors |= !span.is_private && 8U * span.bytes >= kNarrowVector;
  }
};

// Vector instructions are many, and those that do the subject's own arithmetic are the likely ones.
float vector_weight(const Opcode& opcode, const Usage& usage) {
  if (opcode.width > usage.widest) return 0;
  const float plainness = 1 / (1 + (static_cast<float>(opcode.shape->effects().nodes.size()) / 32));
  if (opcode.operations == 0) return plainness * (opcode.choice == kNoOperand ? 1 : 0.3F);
  return plainness * ((opcode.operations & ~usage.operations) == 0 ? 10 : 0.05F);
}

float weight_in(const Layout& layout, const Usage& usage, const Opcode& opcode, Goal goal) {
  float weight = opcode.weight * (opcode.is_vector ? vector_weight(opcode, usage) : 1);
  if (usage.opcodes.contains(&opcode)) weight *= 2;
  if (goal == Goal::Size)
    weight *= std::exp2(std::max(-3.0F, 1.5F - (0.5F * static_cast<float>(opcode.cost.bytes))));
  for (const Slot& slot : std::span(opcode.slots).first(opcode.count)) {
    const bool is_symbol = slot.registers == 0 && slot.type->ranges.empty();
    if (is_symbol && !std::ranges::contains(layout.mentions, slot.type,
                                            [](const auto& each) { return each.first; }))
      return 0;
  }
  if (opcode.access_bytes == 0) return weight;
  const bool has_room = std::ranges::any_of(layout.spans, [&](const Span& span) {
    return !span.is_private && span.bytes >= opcode.access_bytes &&
           (!opcode.stores || layout.stored.any());
  });
  return has_room ? weight * (usage.modes.contains(opcode.mode) ? 0.7F : 0.03F) : 0;
}

std::vector<const Opcode*> table_of(const std::vector<std::pair<const Opcode*, float>>& weights) {
  double total = 0;
  for (const auto& [opcode, weight] : weights) total += weight;
  std::vector<const Opcode*> table;
  double sum = 0;
  for (const auto& [opcode, weight] : weights) {
    sum += weight;
    table.resize(std::max<size_t>(table.size() + 1, std::lround(sum / total * kTableSize)), opcode);
  }
  return table;
}

// Each as often as it is to be drawn.
std::vector<uint64_t> with_relatives(const std::set<uint64_t>& own) {
  std::vector<uint64_t> constants;
  for (const uint64_t value : own) {
    constants.append_range(
        std::array{value, value, value, value, -value, ~value, value + 1, value - 1});
    if (value < term::kMaxWidth)
      constants.append_range(
          std::array{uint64_t{1} << value, (uint64_t{1} << value) - 1, 32 - value, 64 - value});
    if (value > 2 && value < term::ones(32)) {
      constants.append_range(
          std::array<uint64_t, 3>{static_cast<uint64_t>(std::bit_width(value - 1)),
                                  (term::ones(32) / value) + 1, (term::ones(64) / value) + 1});
    }
    for (const uint64_t other : own) {
      if (own.size() <= kMaxCombined && other != value)
        constants.append_range(std::array{value + other, value - other});
    }
  }
  constants.append_range(std::array<uint64_t, 4>{0, 1, 2, ~uint64_t{0}});
  return constants;
}

}  // namespace

Space::Space(const Suite& suite, std::span<const Program> starts, Goal goal)
    : vectors_(suite.subject.repertoire->vectors),
      vector_cells_(suite.subject.repertoire->vector_cells) {
  const Subject& subject = suite.subject;
  const Repertoire& repertoire = *subject.repertoire;
  for (size_t at = 0; at < vector_cells_; ++at) vector_range_ |= vectors_ << at;
  for (const machine::Port& port : subject.interface.inputs)
    inputs |= port.cell ? cell_bit(*port.cell) : 0;
  Cells named = inputs;
  for (const Output& output : suite.layout.outputs) named |= cell_bit(output.cell);
  most_codes = kSlots;
  for (const Program& start : starts) {
    most_codes = std::clamp(start.size() + kSpareSlots, most_codes, kMaxLength);
    for (const Code& code : start) {
      named |= code.written_registers();
      if (code.opcode->access_bytes != 0 && !suite.layout.span_at(code.place).is_private)
        accesses.push_back(code);
    }
  }
  inputs = firsts(inputs);
  Cells own_vectors = firsts(named) & vectors_ & subject.writable;
  for (size_t count = 0; count < kSpareVectors; ++count) {
    const Cells rest = vectors_ & subject.writable & ~own_vectors;
    own_vectors |= rest & -rest;
  }
  kinds_ = {repertoire.scalars & subject.writable, own_vectors, repertoire.flags & subject.writable,
            kMemory};
  flags = repertoire.flags;
  registers = kinds_[kScalar] | kinds_[kVector];
  for (size_t cell = 0; cell < kCells; ++cell) {
    if (has(vector_range_, cell)) kind_by_cell_[cell] = kVector;
    if (has(flags, cell)) kind_by_cell_[cell] = kFlag;
    if (has(kMemory, cell)) kind_by_cell_[cell] = kStore;
  }
  add_constants(suite, starts);
  add_opcodes(suite, starts, goal);
}

std::optional<Space> Space::with_vector_stores() const {
  const auto is_narrow = [](const Opcode* opcode) {
    return 8U * opcode->access_bytes < kNarrowVector;
  };
  if (std::ranges::all_of(tables_[kStore], is_narrow)) return {};
  Space wide = *this;
  std::erase_if(wide.tables_[kStore], is_narrow);
  return wide;
}

void Space::add_constants(const Suite& suite, std::span<const Program> starts) {
  std::set<uint64_t> own(suite.constants.begin(), suite.constants.end());
  for (const Program& start : starts) {
    for (const Code& code : start) {
      for (size_t at = 0; at < code.opcode->count; ++at) {
        const Slot& slot = code.opcode->slots[at];
        if (suite.layout.symbol_at(code.values[at])) {
          symbols.push_back(code.values[at]);
        } else if (slot.registers == 0 && (!slot.is_address || suite.subject.is_region)) {
          own.insert(term::as_signed(code.values[at], slot.type->width));
        }
      }
    }
  }
  // The bits that an output can have are often a mask that makes it.
  for (size_t index = 0; const Output& output : suite.layout.outputs) {
    const Row& row = suite.tests.blocks[0]->wanted(index++);
    if (output.mask > 1)
      own.insert(std::ranges::fold_left(row, uint64_t{0}, std::bit_or()) & output.mask);
  }
  constants = with_relatives(own);
}

void Space::add_opcodes(const Suite& suite, std::span<const Program> starts, Goal goal) {
  const Repertoire& repertoire = *suite.subject.repertoire;
  const Usage usage(suite, starts);
  std::array<std::vector<std::pair<const Opcode*, float>>, kKinds> weights;
  const auto add = [&](const Opcode& opcode) {
    const float weight = opcode.weight == 0 ? 0 : weight_in(suite.layout, usage, opcode, goal);
    if (weight == 0 || (opcode.fixed_writes & ~suite.subject.writable) != 0) return;
    Cells results = opcode.fixed_writes & ~flags;
    if (opcode.result != kNoOperand) results = opcode.slots[opcode.result].registers;
    if (results != 0 && (results & (repertoire.scalars | repertoire.vectors | flags)) == 0) return;
    if (opcode.stores) results = kMemory;
    if (results != 0) weights[kind_of(std::countr_zero(results))].emplace_back(&opcode, weight);
    if ((opcode.fixed_writes & flags) != 0)
      weights[kFlag].emplace_back(&opcode, results == 0 ? 6 * weight : weight);
  };
  std::ranges::for_each(repertoire.opcodes(false), add);
  if (usage.has_vectors) std::ranges::for_each(repertoire.opcodes(true), add);
  std::ranges::transform(weights, tables_.begin(), table_of);
}

}  // namespace hone::superopt
