#include "superopt/maker.h"

namespace hone::superopt {
namespace {

using term::kMaxWidth;
using term::ones;

constexpr size_t kTriesForAddress = 3;

constexpr std::array<uint64_t, 16> kUsualIntegers = {0, 0, 1, 1, 1,  ones(64), ones(64), ones(64),
                                                     2, 3, 4, 8, 16, 31,       32,       63};

std::optional<uint64_t> integer_of(const Code& code) {
  for (size_t at = code.opcode->count; at-- > 0;) {
    const Slot& slot = code.opcode->slots[at];
    if (slot.registers == 0 && !slot.is_address)
      return term::as_signed(code.values[at], slot.width);
  }
  return {};
}

}  // namespace

Maker::Maker(const Runner& runner, const Space& space, const Scene& scene, Dice& dice)
    : layout_(runner.suite.layout),
      space_(space),
      scene_(scene),
      dice_(dice),
      kernels_(runner.workspace.kernels) {
  for (uint8_t kind = 0; kind < Space::kKinds; ++kind) {
    const auto& table = space.opcodes(static_cast<Space::Kind>(kind));
    if (!table.empty()) queues_[kind] = {&dice.pick(table), {dice.pick(table), dice.pick(table)}};
  }
}

const Opcode* Maker::next_opcode(Space::Kind kind) {
  auto& [drawn, ready] = queues_[kind];
  if (drawn == nullptr) return nullptr;
  const Opcode* next = std::exchange(ready[0], ready[1]);
  kernels_.prefetch(*ready[0]);
  ready[1] = *drawn;
  __builtin_prefetch(ready[1]);
  __builtin_prefetch(ready[1]->slots.data());
  __builtin_prefetch(&ready[1]->slots[2]);
  drawn = &dice_.pick(space_.opcodes(kind));
  __builtin_prefetch(static_cast<const void*>(drawn));
  return next;
}

bool Maker::set(Code& code, size_t operand, uint64_t value) const {
  const Slot& slot = code.opcode->slots[operand];
  code.values[operand] = value & ones(slot.width);
  const bool is_plain =
      slot.plain_bits == slot.width ||
      (slot.plain_bits != 0 && value + term::sign_bit(slot.plain_bits) <= ones(slot.plain_bits));
  return (is_plain && layout_.mentions.empty()) || layout_.admits(*slot.type, code.values[operand]);
}

uint64_t Maker::any_integer() {
  const size_t kind = dice_.below(20);
  if (kind < 9) return dice_.pick(space_.constants);
  if (kind < 17) return dice_.pick(kUsualIntegers);
  if (kind == 17) return dice_.below(33) - 16;
  const uint64_t power = uint64_t{1} << dice_.below(dice_.percent(70) ? 32 : kMaxWidth);
  return (dice_.percent(75) ? power : -power) - dice_.below(2);
}

bool Maker::integer(Code& code, size_t operand, const Code* model) {
  const Opcode& opcode = *code.opcode;
  const machine::Type& type = *opcode.slots[operand].type;
  if (!space_.symbols.empty() && type.may_be_symbol && (type.ranges.empty() || dice_.percent(20)))
    return set(code, operand, dice_.pick(space_.symbols));
  if (operand == opcode.choice && type.ranges.size() > 1)
    return set(code, operand, dice_.pick(type.ranges).first);
  const auto own = model != nullptr && dice_.percent(40) ? integer_of(*model) : std::nullopt;
  uint64_t value = own ? *own : any_integer();
  if (operand == opcode.choice) {
    // Most counts beyond the width only repeat those within it.
    const uint64_t bound = opcode.is_vector ? 256 : opcode.width;
    if (value >= bound || value == 0 || dice_.percent(15)) value = dice_.below(bound);
  } else if (!own && operand + 1 == opcode.count && opcode.count > 3 && dice_.percent(50)) {
    value = 0;
  }
  if (set(code, operand, value)) return true;
  if (type.ranges.empty()) return false;
  const auto [first, last] = type.ranges[0];
  return last - first < __int128{kMaxWidth} &&
         set(code, operand, first + dice_.below(last - first + 1));
}

bool Maker::adjust(Code& code, size_t operand) {
  const unsigned width = operand == code.opcode->choice ? 6 : code.opcode->slots[operand].width;
  const uint64_t old = code.values[operand];
  if (scene_.wants.empty()) return false;
  const Want& want = dice_.pick(scene_.wants);
  const size_t lane = dice_.below(term::kLanes);
  const uint64_t wanted = (*want.row)[lane] & want.mask;
  const uint64_t found = (*scene_.rows[scene_.program.size()][want.cell])[lane] & want.mask;
  const uint64_t bit = uint64_t{1} << dice_.below(width);
  const std::array values = {old ^ bit,
                             old ^ bit,
                             old + bit,
                             old - bit,
                             old + 1,
                             old - 1,
                             old * 2,
                             old / 2,
                             old + wanted - found,
                             old - wanted + found,
                             old ^ wanted ^ found,
                             found == 0 ? -old : old * wanted / found};
  const uint64_t value = dice_.pick(values);
  if (code.opcode->is_count && operand == code.opcode->choice && value >= code.opcode->width)
    return false;
  return set(code, operand, value) && code.values[operand] != old;
}

bool Maker::source(Code& code, size_t operand, const Setting& setting) {
  const Cells named = code.opcode->slots[operand].registers;
  Cells among = named & setting.sources;
  if (among == 0 || dice_.percent(25)) among = named & scene_.defined[setting.at];
  if (among == 0) among = named & space_.registers;
  if (among == 0) return false;
  code.values[operand] = dice_.pick_cell(among);
  return true;
}

bool Maker::solve(Code& code, size_t at) const {
  const Rows& rows = scene_.rows[at];
  const auto miss = [&](size_t lane) {
    return (*rows[kAddresses + (code.place / 8)])[lane] + (code.place % 8) -
           address_in(code, [&](size_t cell) { return (*rows[cell])[lane]; });
  };
  const uint8_t displacement = code.opcode->displacement;
  if (displacement == kNoOperand) return miss(0) == 0;
  code.values[displacement] = 0;
  return set(code, displacement, miss(0));
}

bool Maker::place(Code& code, const Code* model) {
  const size_t bytes = code.opcode->access_bytes;
  const Span& span = model != nullptr ? layout_.span_at(model->place) : dice_.pick(layout_.spans);
  if (span.bytes < bytes) return false;
  const size_t last = span.first + span.bytes - bytes;
  const size_t step = std::min<size_t>(bytes, dice_.percent(80) ? 8 : 1);
  code.place = model != nullptr && dice_.percent(75)
                   ? std::min<size_t>(model->place, last)
                   : span.first + (step * dice_.below(((last - span.first) / step) + 1));
  return layout_.allows(code.place, bytes, code.opcode->stores);
}

// Without a model they are made up.
bool Maker::address_operands(Code& code, size_t at, const Code* model) {
  const Opcode& opcode = *code.opcode;
  for (size_t operand = 0, its = 0; operand < opcode.count; ++operand) {
    if (!opcode.slots[operand].is_address) continue;
    if (model != nullptr) {
      while (!model->opcode->slots[its].is_address) ++its;
      code.values[operand] = model->values[its++];
    } else if (opcode.slots[operand].registers != 0
                   ? !source(code, operand, {at, 0, 0, 0})
                   : operand != opcode.displacement && !integer(code, operand, nullptr)) {
      return false;
    }
  }
  return true;
}

bool Maker::address(Code& code, size_t at, const Code* model) {
  if (model == nullptr || model->opcode->access_bytes == 0 || dice_.percent(20)) {
    model = scene_.program.empty() ? nullptr : &dice_.pick(scene_.program);
    if (model == nullptr || model->opcode->access_bytes == 0)
      model = space_.accesses.empty() ? nullptr : &dice_.pick(space_.accesses);
  }
  if (!place(code, model)) return false;
  if (model != nullptr && model->opcode->mode != code.opcode->mode) model = nullptr;
  for (size_t tries = 0; tries < kTriesForAddress; ++tries, model = nullptr) {
    if (address_operands(code, at, model) && solve(code, at)) return true;
  }
  return false;
}

bool Maker::make(Code& code, const Setting& setting) {
  code.opcode = next_opcode(space_.kind_of(setting.target));
  if (code.opcode == nullptr) return false;
  const Opcode& opcode = *code.opcode;
  code.place = 0;
  // Of two results, either may be the target.
  bool is_aimed = false;
  const size_t first = dice_.percent(50) ? 0 : opcode.count - 1;
  for (size_t step = 0; step < opcode.count; ++step) {
    const size_t at = first == 0 ? step : first - step;
    const Slot& slot = opcode.slots[at];
    if (slot.is_address) continue;
    if (slot.registers == 0) {
      if (!integer(code, at, setting.model)) return false;
    } else if (slot.is_written && has(slot.registers, setting.target) &&
               !std::exchange(is_aimed, true)) {
      code.values[at] = setting.target;
    } else if (slot.is_read) {
      if (!source(code, at, setting)) return false;
    } else {
      if ((slot.registers & space_.registers) == 0) return false;
      code.values[at] =
          spare(slot.registers & space_.registers, setting.busy & ~cell_bit(setting.target));
    }
  }
  return opcode.access_bytes == 0 || address(code, setting.at, setting.model);
}

}  // namespace hone::superopt
