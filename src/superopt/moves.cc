#include "superopt/moves.h"

namespace hone::superopt {
namespace {

constexpr size_t kMaxSupplied = 3;
constexpr size_t kRepeats = 23;

Cells registers_in(const Code& code) {
  Cells cells = 0;
  for (size_t at = 0; at < code.opcode->count; ++at)
    cells |= code.opcode->slots[at].registers != 0 ? cell_bit(code.values[at]) : 0;
  return cells;
}

Cells inputs_of(const Code& code) {
  Cells cells = code.opcode->fixed_reads;
  for (size_t at = 0; at < code.opcode->count; ++at)
    cells |= code.opcode->slots[at].is_read ? cell_bit(code.values[at]) : 0;
  return cells;
}

// With `both`, the two change places.
bool substitute(Draft& draft, size_t at, uint8_t from, uint8_t to, bool both) {
  const Opcode& opcode = *draft[at].opcode;
  for (size_t operand = 0; operand < opcode.count; ++operand) {
    const Cells named = opcode.slots[operand].registers;
    const uint64_t old = draft[at].values[operand];
    if (named == 0 || (old != from && (!both || old != to))) continue;
    if (!has(named, from + to - old)) return false;
    draft.change(at).values[operand] = from + to - old;
  }
  return true;
}

bool use_register(Code& code, uint8_t cell) {
  const Code old = code;
  const Opcode& twin = *old.opcode->twin;
  code.opcode = &twin;
  code.place = 0;
  for (size_t at = 0; at < twin.order.size(); ++at) {
    const uint8_t own = old.opcode->order[at];
    code.values[twin.order[at]] = own == kNoOperand ? cell : old.values[own];
    if (own == kNoOperand && !has(twin.slots[twin.order[at]].registers, cell)) return false;
  }
  return true;
}

}  // namespace

// Moves that make up new codes are tried several times in the same place, which keeps their data in
// the cache.
bool Mover::propose(Draft& draft, float room) {
  if (repeats_ == 0) {
    repeated_ = Dice(details_.next());
    repeats_ = kRepeats;
  }
  --repeats_;
  dice_ = repeated_;
  room_ = static_cast<size_t>(std::clamp(room, 0.0F, static_cast<float>(kMaxLength)));
  const size_t move = dice_.below(100);
  if (scene_.program.empty() || move < 10) return room >= 1 && insert(draft);
  if (move < 21) return replace(draft);
  if (move < 27) return room >= 1 && feed(draft);
  if (move < 35) return condense(draft);
  repeats_ = std::min(repeats_, kRepeats / 4);
  if (move < 47) return change_opcode(draft);
  if (move < 62) return change_operand(draft);
  repeats_ = 0;
  if (move < 72) return swap(draft);
  if (move < 79) return erase(draft);
  if (move < 89) return rename(draft);
  return move < 94 ? exchange(draft) : promote(draft);
}

bool Mover::change_opcode(Draft& draft) {
  const size_t at = any_code();
  const Opcode* old = draft[at].opcode;
  if (old->alike->empty()) return false;
  const Opcode* other = details_.pick(*old->alike);
  if (other == old || other->mode != old->mode || other->displacement != old->displacement)
    return false;
  draft.change(at).opcode = other;
  return true;
}

bool Mover::change_operand(Draft& draft) {
  const size_t at = any_code();
  const Code& old = draft[at];
  if (old.opcode->count == 0) return false;
  const size_t operand = dice_.below(old.opcode->count);
  const Slot& slot = old.opcode->slots[operand];
  Code& code = draft.change(at);
  if (slot.is_address) {
    if (!maker_.address(code, at, &old)) return false;
  } else if (slot.registers == 0) {
    if (dice_.percent(50) ? !maker_.adjust(code, operand) : !maker_.integer(code, operand, nullptr))
      return false;
  } else if (!maker_.source(code, operand, {at, 0, slot.is_read ? 0 : scene_.live[at + 1], 0})) {
    return false;
  }
  return code.values != old.values;
}

bool Mover::swap(Draft& draft) {
  size_t at = any_code();
  const size_t other = dice_.percent(60) ? at + 1 : any_code();
  if (other == at || other == draft.size()) return false;
  if (dice_.percent(20)) {
    draft.swap(at, other);
    return true;
  }
  for (; at < other; ++at) draft.swap(at, at + 1);
  for (; at > other; --at) draft.swap(at, at - 1);
  return true;
}

// For a code that takes the place of these. Its target is kCells if they leave nothing live.
const Setting& Mover::setting_for(size_t first, size_t end) {
  if (repeats_ < kRepeats - 1 && known_.at == first && known_end_ == end &&
      known_version_ == scene_.version)
    return known_;
  Cells reads = 0;
  Cells writes = 0;
  for (size_t at = first; at < end; ++at) {
    reads |= scene_.program[at].reads & ~writes;
    writes |= scene_.program[at].writes;
  }
  const Cells results = space_.firsts(writes) & scene_.live[end];
  const uint8_t target = results == 0 ? kCells : details_.pick_cell(results);
  known_end_ = end;
  known_version_ = scene_.version;
  return known_ = {first, target, space_.firsts(reads), scene_.live[end] & ~results,
                   &scene_.program[first + details_.below(end - first)]};
}

// An operand that only reads the target may get another register for it.
void Mover::make_room(Draft& draft, size_t at, Cells reads, Setting& setting) {
  const Opcode& opcode = *draft[at].opcode;
  for (size_t operand = 0; operand < opcode.count; ++operand) {
    const Slot& slot = opcode.slots[operand];
    const Cells among = slot.registers & space_.registers;
    if (!slot.is_read || slot.is_written || draft[at].values[operand] != setting.target ||
        among == 0)
      continue;
    const Cells taken = setting.busy | (reads & ~cell_bit(setting.target));
    if (has(taken, setting.target) || dice_.percent(50))
      draft.change(at).values[operand] = setting.target = maker_.spare(among, taken);
    break;
  }
  setting.busy |= inputs_of(draft[at]) & ~cell_bit(setting.target);
}

// Puts new codes before one, to compute what it reads. Without `must`, only by chance or for want
// of a value.
bool Mover::supply(Draft& draft, size_t at, const Setting& outer, bool must) {
  // One earlier code that is no longer needed may pay for a new one.
  const size_t most = scene_.program.size() + room_ + (at == 0 ? 0 : 1);
  const Cells defined = scene_.defined[outer.at];
  Setting setting;
  for (size_t count = 0; count < kMaxSupplied && draft.size() < most; ++count, must = false) {
    const Cells reads = inputs_of(draft[at]);
    // One that both reads and writes all flags, as a shift does, mostly just keeps them.
    const Cells flags = draft[at].opcode->fixed_writes == space_.flags ? 0 : space_.flags;
    const Cells inputs = reads & (space_.registers | flags | defined);
    const Cells missing = inputs & ~defined;
    if (inputs == 0 || (missing == 0 && !must && !dice_.percent(count == 0 ? 25 : 15))) return true;
    if (count == 0) setting = outer;
    setting.target = dice_.pick_cell(missing != 0 ? missing : inputs);
    make_room(draft, at, reads, setting);
    if (!maker_.make(draft.insert(at), setting)) return false;
  }
  return true;
}

bool Mover::replace(Draft& draft) {
  const size_t at = any_code();
  const Setting& setting = setting_for(at, at + 1);
  return setting.target != kCells && maker_.make(draft.renew(at), setting) &&
         supply(draft, at, setting, false);
}

bool Mover::insert(Draft& draft) {
  const size_t at = dice_.percent(25) ? draft.size() : dice_.below(draft.size() + 1);
  const Cells targets =
      scene_.live[at] & (space_.registers | space_.flags | (at == draft.size() ? kMemory : 0));
  if (targets == 0) return false;
  const uint8_t target = dice_.pick_cell(targets);
  const Cells sources = dice_.percent(50) ? scene_.defined[at] & cell_bit(target) : 0;
  const Setting setting = {at, target, sources, scene_.live[at] & ~cell_bit(target)};
  return maker_.make(draft.insert(at), setting) && supply(draft, at, setting, false);
}

// What read the code's result may read one of its sources instead.
bool Mover::erase(Draft& draft) {
  const size_t at = any_code();
  const Code& old = scene_.program[at];
  draft.erase(at);
  if (old.opcode->result == kNoOperand || dice_.percent(50)) return true;
  const uint8_t result = old.values[old.opcode->result];
  const Cells sources = space_.firsts(old.reads) & space_.like(result);
  if (sources == 0) return true;
  const uint8_t source = dice_.pick_cell(sources);
  for (size_t later = at; later < draft.size() && has(scene_.live[later + 1], result); ++later) {
    if (!substitute(draft, later, result, source, false)) return false;
  }
  return true;
}

bool Mover::feed(Draft& draft) {
  const size_t at = any_code();
  return supply(draft, at, setting_for(at, at + 1), true) && draft.size() > scene_.program.size();
}

bool Mover::condense(Draft& draft) {
  if (draft.size() < 2) return false;
  const size_t count =
      2 + dice_.below(std::min<size_t>(draft.size() - 1, dice_.percent(80) ? 2 : kMaxLength));
  const size_t at = dice_.below(draft.size() - count + 1);
  const Setting& setting = setting_for(at, at + count);
  if (setting.target == kCells) return false;
  for (size_t erased = 1; erased < count; ++erased) draft.erase(at);
  return maker_.make(draft.renew(at), setting) && supply(draft, at, setting, false);
}

// Gives a value another register for as long as it lives. A copy to itself then goes.
bool Mover::rename(Draft& draft) {
  size_t first = any_code();
  const Cells named = registers_in(draft[first]) & space_.registers;
  if (named == 0) return false;
  const uint8_t from = dice_.pick_cell(named);
  size_t last = first;
  while (first > 0 && has(scene_.live[first], from)) --first;
  while (last + 1 < draft.size() && has(scene_.live[last + 1], from)) ++last;
  Cells others = space_.like(from) & ~cell_bit(from);
  const Cells partners = others & (named | registers_in(draft[first]) | registers_in(draft[last]));
  if (partners != 0 && dice_.percent(60)) others = partners;
  if (others == 0) return false;
  const uint8_t to = dice_.pick_cell(others);
  for (size_t at = last + 1; at-- > first;) {
    if (!substitute(draft, at, from, to, false)) return false;
    if (draft[at].opcode->is_copy && registers_in(draft[at]) == cell_bit(to) && dice_.percent(80))
      draft.erase(at);
  }
  return true;
}

// Two registers change places from one code on, or up to one.
bool Mover::exchange(Draft& draft) {
  const size_t middle = any_code();
  const Cells named = registers_in(draft[middle]) & space_.registers;
  if (named == 0) return false;
  const uint8_t one = dice_.pick_cell(named);
  Cells others = space_.like(one) & ~cell_bit(one);
  if ((others & named) != 0 && dice_.percent(70)) others &= named;
  if (others == 0) return false;
  const uint8_t other = dice_.pick_cell(others);
  const size_t end = any_code();
  for (size_t at = std::min(middle, end); at <= std::max(middle, end); ++at) {
    if (!substitute(draft, at, one, other, true)) return false;
  }
  return true;
}

// A register takes the place of memory, in one code or in all that access it there.
bool Mover::promote(Draft& draft) {
  const size_t chosen = any_code();
  const Code& model = scene_.program[chosen];
  if (model.opcode->twin == nullptr) return false;
  const Opcode& twin = *model.opcode->twin;
  const auto& order = model.opcode->order;
  const Cells kind =
      space_.registers &
      twin.slots[twin.order[std::ranges::find(order, kNoOperand) - order.begin()]].registers;
  if (kind == 0) return false;
  if (!layout_.span_at(model.place).is_private || dice_.percent(30))
    return use_register(draft.change(chosen), maker_.spare(kind, ~scene_.defined[chosen]));
  const auto is_there = [&](const Code& code) {
    return code.opcode->access_bytes != 0 && code.place == model.place;
  };
  const size_t first = std::ranges::find_if(scene_.program, is_there) - scene_.program.begin();
  const size_t last =
      std::ranges::find_last_if(scene_.program, is_there).begin() - scene_.program.begin();
  Cells busy = 0;
  for (size_t at = first + 1; at <= last; ++at) busy |= scene_.live[at];
  const uint8_t cell = maker_.spare(kind, busy);
  for (size_t at = first; at <= last; ++at) {
    if (is_there(draft[at]) &&
        (draft[at].opcode->twin == nullptr || !use_register(draft.change(at), cell)))
      return false;
  }
  return true;
}

}  // namespace hone::superopt
