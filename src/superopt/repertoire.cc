#include "superopt/repertoire.h"

#include <cmath>

#include "support/hash.h"

namespace hone::superopt {
namespace {

using machine::Effects;
using machine::Shape;
using machine::Source;
using machine::Type;
using term::Op;
using term::Term;

constexpr unsigned kWidest = 255;  // It stands for any more.
constexpr uint16_t kFirstVectorIndex = 1 << 15;

std::string_view mnemonic(const Shape& shape) {
  const std::string_view text = shape.pieces[0].text;
  return text.substr(0, text.find(' '));
}

Cells registers_of(const machine::View& view) {
  Cells cells = 0;
  for (size_t at = 0; at < view.names.size(); ++at)
    cells |= view.names[at].empty() ? 0 : cell_bit(view.first + (at * view.stride));
  return cells;
}

// In order, and with the roots.
std::vector<Term> parts_of(const Effects& effects, const std::vector<Term>& roots) {
  std::vector<uint8_t> is_used(effects.nodes.size());
  for (const Term root : roots) is_used[root] = 1;
  std::vector<Term> parts;
  for (Term at = effects.nodes.size(); at-- > 0;) {
    if (is_used[at] == 0) continue;
    parts.push_back(at);
    for (const Term operand : effects.nodes[at].operands()) is_used[operand] = 1;
  }
  std::ranges::reverse(parts);
  return parts;
}

// False unless there is one address at most, and no memory is read to find it.
bool add_access(Opcode& opcode, const Effects& effects) {
  if (effects.accesses.empty()) return true;
  for (const machine::Access& access : effects.accesses) {
    if (access.address != effects.accesses[0].address) return false;
    opcode.access_bytes = std::max<unsigned>(opcode.access_bytes, access.bytes);
    opcode.stores |= !access.stored.empty();
  }
  opcode.address = parts_of(effects, {effects.accesses[0].address});
  for (const Term part : opcode.address) {
    if (effects.nodes[part].op != Op::Variable) continue;
    const machine::Input& input = effects.inputs[effects.nodes[part].value];
    if (input.source != Source::Cell && input.source != Source::Integer) return false;
    if (input.place.operand >= 0) opcode.slots[input.place.operand].is_address = true;
  }
  for (uint8_t at = 0; at < opcode.count; ++at) {
    const Slot& slot = opcode.slots[at];
    if (!slot.is_address) continue;
    opcode.mode = combine(opcode.mode, hash_text(slot.type->name));
    if (slot.registers == 0 && at != opcode.choice) opcode.displacement = at;
  }
  return true;
}

void add_operands(Opcode& opcode) {
  for (uint8_t at = 0; at < opcode.count; ++at) {
    const Type& type = *opcode.shape->operands[at];
    opcode.slots[at] = {
        type.view ? registers_of(*type.view) : 0, &type,
        static_cast<uint8_t>(type.view ? std::min<unsigned>(type.view->width, kWidest)
                                       : type.width)};
    for (const unsigned bits : {8, 16, 32, 64}) {
      const auto holds = [&](const auto& range) {
        return range.first <= -__int128{term::sign_bit(bits)} &&
               range.second >= term::ones(bits - 1);
      };
      if (!type.condition && std::ranges::any_of(type.ranges, holds))
        opcode.slots[at].plain_bits = bits;
    }
    const auto is_small = [](const auto& range) { return range.first >= 0 && range.second < 256; };
    if (!type.ranges.empty() && std::ranges::all_of(type.ranges, is_small)) opcode.choice = at;
  }
}

void add_uses(Opcode& opcode, const Effects& effects) {
  for (const machine::Input& input : effects.inputs) {
    if (input.source != Source::Cell) continue;
    if (input.place.operand < 0) opcode.fixed_reads |= cell_bit(input.place.cell);
    if (input.place.operand >= 0) opcode.slots[input.place.operand].is_read = true;
  }
  for (const machine::Write& write : effects.writes) {
    if (write.place.operand < 0) {
      opcode.fixed_writes |= cell_bit(write.place.cell);
      continue;
    }
    if (!std::ranges::contains(std::span(opcode.writes).first(opcode.write_count),
                               Spot::of(write.place)) &&
        opcode.write_count < opcode.writes.size())
      opcode.writes[opcode.write_count++] = Spot::of(write.place);
    opcode.slots[write.place.operand].is_written = true;
    opcode.result = std::min<uint8_t>(opcode.result, write.place.operand);
  }
}

void add_results(Opcode& opcode, const Effects& effects) {
  std::vector<Term> results;
  for (const machine::Write& write : effects.writes) {
    if (effects.nodes[write.value].width >= 8) results.push_back(write.value);
  }
  for (const machine::Access& access : effects.accesses) results.append_range(access.stored);
  unsigned width = 8 * opcode.access_bytes;
  for (const Slot& slot : std::span(opcode.slots).first(opcode.count)) {
    if (slot.registers != 0 && slot.is_written) width = slot.width;
    if (slot.registers != 0 && !slot.is_address && width == 0) width = slot.width;
  }
  opcode.width = std::min(width == 0 ? term::kMaxWidth : width, kWidest);
  opcode.is_copy = results.size() == 1 && effects.writes.size() == 1;
  for (const Term part : parts_of(effects, results)) {
    const term::Node& node = effects.nodes[part];
    const bool is_cell =
        node.op == Op::Variable && effects.inputs[node.value].source == Source::Cell;
    opcode.is_copy &= is_cell || node.op == Op::ZExt || node.op == Op::Trunc;
    if (node.count > 0 &&
        !std::ranges::contains(std::array{Op::ZExt, Op::Trunc, Op::Extract, Op::Concat}, node.op))
      opcode.operations |= uint64_t{1}
                           << (combine(static_cast<uint64_t>(node.op), node.width) % 64);
  }
}

void add_order(Opcode& opcode) {
  for (const machine::Piece& piece : opcode.shape->pieces) {
    if (piece.operand < 0) continue;
    const uint8_t next = opcode.slots[piece.operand].is_address ? kNoOperand : piece.operand;
    if (opcode.order.empty() || opcode.order.back() != next) opcode.order.push_back(next);
  }
}

std::optional<Opcode> derive(const Shape& shape) {
  const Effects& effects = shape.effects();
  if (effects.transfer != machine::Transfer::None || shape.operands.size() > kMaxOperands ||
      effects.always(effects.traps) ||
      std::ranges::contains(effects.inputs, Source::Next, &machine::Input::source))
    return {};
  Opcode opcode = {.count = static_cast<uint8_t>(shape.operands.size()), .shape = &shape};
  opcode.is_vector = shape.has_vectors();
  add_operands(opcode);
  add_uses(opcode, effects);
  opcode.first_fixed = opcode.fixed_writes == 0 ? 0 : std::countr_zero(opcode.fixed_writes);
  if (!add_access(opcode, effects) || opcode.write_count == opcode.writes.size() ||
      (effects.writes.empty() && !opcode.stores) ||
      opcode.fixed_writes >> opcode.first_fixed >> kMaxFixedRange != 0)
    return {};
  add_results(opcode, effects);
  add_order(opcode);
  opcode.is_count = opcode.choice != kNoOperand && !opcode.is_vector &&
                    shape.operands[opcode.choice]->ranges.size() == 1;
  return opcode;
}

// The lowest registers, which are the cheapest, or different ones, which no CPU treats specially.
machine::Instruction sample(const Opcode& opcode, bool is_long) {
  machine::Instruction instruction = {opcode.shape, {}};
  for (uint8_t at = 0; at < opcode.count; ++at) {
    const Type& type = *opcode.slots[at].type;
    if (type.view) {
      Cells named = opcode.slots[at].registers;
      for (size_t skipped = 0; std::cmp_less(skipped, at % 4) && !std::has_single_bit(named);
           ++skipped)
        named &= named - 1;
      instruction.operands.push_back({static_cast<uint64_t>(std::countr_zero(named))});
    } else if (type.ranges.empty()) {
      instruction.operands.push_back({0, 0});
    } else {
      const uint64_t usual = is_long || at == opcode.choice ? 2 : 0;
      const std::array<uint64_t, 4> values = {is_long ? 0x1234 : usual, usual, 1,
                                              static_cast<uint64_t>(type.ranges[0].first)};
      instruction.operands.push_back({*std::find_if(
          values.begin(), values.end() - 1, [&](uint64_t value) { return fits(type, value); })});
    }
  }
  return instruction;
}

bool is_twin(const Opcode& opcode, const Opcode& other) {
  return other.access_bytes == 0 &&
         std::ranges::equal(opcode.order, other.order, [&](uint8_t own, uint8_t others) {
           return own == kNoOperand ? other.slots[others].registers != 0
                                    : opcode.slots[own].type == other.slots[others].type;
         });
}

// Compilers' code is mostly simple instructions at full width, and so is what beats it.
float weight_of(const Opcode& opcode, size_t relatives) {
  float weight = 1 / std::sqrt(static_cast<float>(relatives));
  for (const Slot& slot : std::span(opcode.slots).first(opcode.count)) {
    if (const auto& view = slot.type->view; view && view->low != 0) weight *= 0.05F;
  }
  if (opcode.width == 8) weight *= 0.3F;
  if (opcode.width == 16) weight *= 0.05F;
  if (opcode.cost.latency > 12 && !opcode.is_vector) weight *= 0.1F;
  return opcode.is_copy ? 3 * weight : weight;
}

}  // namespace

Repertoire::Repertoire(const machine::Description& description,
                       const assembly::Assembler& assembler)
    : description(description), assembler(assembler) {
  for (const auto& [feature, cell] : description.features) {
    if (assembler.has(feature)) features.push_back(feature);
  }
  for (const auto& [name, where] : description.registers) {
    if (description.is_flag(where.cell)) flags |= cell_bit(where.cell);
    if (description.is_vector(*where.view)) vectors |= cell_bit(where.cell);
    if (where.view->first == description.convention.stack.view->first)
      scalars |= cell_bit(where.cell);
    vector_cells = std::max<uint8_t>(vector_cells, where.view->stride);
  }
}

// A CPU with wide vectors is slow to mix their encoding with older ones.
bool Repertoire::is_proposed(const Opcode& opcode) const {
  const machine::Convention& convention = description.convention;
  const std::vector<std::string> needs = opcode.shape->features();
  const auto is_there = [&](const std::string& name) {
    return std::ranges::contains(features, name);
  };
  const auto is_recent = [&](const std::string& name) {
    return description.features.at(name) >= description.features.at(convention.wide_vectors);
  };
  const bool is_fickle = std::ranges::any_of(
      description.features, [&](const auto& each) { return has(opcode.fixed_reads, each.second); });
  return std::ranges::all_of(needs, is_there) && !is_fickle &&
         !has(opcode.fixed_writes, convention.stack.cell) &&
         (!opcode.is_vector || !is_there(convention.wide_vectors) ||
          std::ranges::any_of(needs, is_recent));
}

void Repertoire::fill(Group& group, bool are_vectors) const {
  for (size_t instruction = 0; instruction < description.instructions.size(); ++instruction) {
    for (const Shape& shape : description.shapes(instruction)) {
      auto opcode = shape.has_vectors() == are_vectors ? derive(shape) : std::nullopt;
      if (!opcode) continue;
      const auto cost = assembler.cost(sample(*opcode, false));
      if (!cost) continue;
      opcode->cost = *cost;
      opcode->short_bytes = cost->bytes;
      const bool has_integer = sample(*opcode, true) != sample(*opcode, false);
      opcode->long_bytes =
          (has_integer ? assembler.cost(sample(*opcode, true)) : cost).value_or(*cost).bytes;
      opcode->index = group.opcodes.size() + (are_vectors ? kFirstVectorIndex : 0);
      group.by_shape[&shape] = &group.opcodes.emplace_back(std::move(*opcode));
    }
  }
  relate(group);
}

void Repertoire::relate(Group& group) const {
  const auto operands_of = [](const Opcode& opcode) {
    std::vector<uint64_t> key = {opcode.access_bytes};
    for (const Type* type : opcode.shape->operands) key.push_back(hash_text(type->name));
    return key;
  };
  // Those that one line of the description gives, as for each condition, share their weight.
  const auto family_of = [&](const Opcode& opcode) {
    return combine_all(hash_text(opcode.shape->forms[0]->at.text()), operands_of(opcode));
  };
  std::unordered_map<Hash, size_t> relatives;
  std::multimap<std::string_view, const Opcode*> by_mnemonic;
  for (const Opcode& opcode : group.opcodes) {
    ++relatives[family_of(opcode)];
    by_mnemonic.emplace(mnemonic(*opcode.shape), &opcode);
  }
  for (Opcode& opcode : group.opcodes) {
    std::vector<const Opcode*>& alike = group.by_operands[operands_of(opcode)];
    opcode.alike = &alike;
    for (auto [other, end] = by_mnemonic.equal_range(mnemonic(*opcode.shape));
         opcode.displacement != kNoOperand && opcode.twin == nullptr && other != end; ++other) {
      if (is_twin(opcode, *other->second)) opcode.twin = other->second;
    }
    if (!is_proposed(opcode)) continue;
    opcode.weight = weight_of(opcode, relatives[family_of(opcode)]);
    alike.push_back(&opcode);
  }
}

const std::deque<Opcode>& Repertoire::opcodes(bool are_vectors) const {
  Group& group = groups_[are_vectors ? 1 : 0];
  std::call_once(group.once, [&] { fill(group, are_vectors); });
  return group.opcodes;
}

const Opcode* Repertoire::find(const Shape& shape) const {
  opcodes(shape.has_vectors());
  const auto& known = groups_[shape.has_vectors() ? 1 : 0].by_shape;
  const auto found = known.find(&shape);
  return found == known.end() ? nullptr : found->second;
}

}  // namespace hone::superopt
