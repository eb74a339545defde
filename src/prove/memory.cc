#include "prove/memory.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hone::prove {
namespace {

using term::kMaxWidth;
using term::Op;

constexpr size_t kMaxPlaces = 256;
constexpr uint64_t kMaxEntries = 1 << 16;
constexpr int64_t kMaxIndexedBytes = 1 << 15;
constexpr int64_t kSlot = 8;

}  // namespace

std::optional<int64_t> Memory::frame_offset(Term address) const {
  term::Sum sum = terms_.sum(address);
  sum.add(terms_.sum(start_.stack), -1);
  return sum.factors.empty() ? std::optional<int64_t>(sum.constant) : std::nullopt;
}

void Memory::locate(Place& place, term::Sum sum) const {
  place.address = terms_.total(sum, kMaxWidth);
  const auto is_root = [&](const auto& part) {
    return part.second == 1 && start_.objects.contains(part.first);
  };
  if ((start_.origins(place.address) & kFromStack) != 0) {
    // The caller's frame is like any other memory.
    place.is_in_frame = start_.is_own(frame_offset(place.address).value_or(-1));
    sum.add(terms_.sum(start_.stack), -1);
  } else if (std::ranges::count_if(sum.factors, is_root) == 1) {
    const auto root = std::ranges::find_if(sum.factors, is_root);
    place.object = &start_.objects[root->first];
    place.owner = place.object->symbols[version_] == nullptr ? 1 - version_ : version_;
    const machine::Symbol* symbol = place.object->symbols[place.owner];
    if (symbol->constant) {
      place.constant = symbol;
      place.bytes = *symbol->constant;
    }
    sum.factors.erase(root);
  }
  place.offset = terms_.total(sum, kMaxWidth);
}

// An address that is chosen from several is followed to each, if one is private.
std::vector<Memory::Place> Memory::places(const Path& path, Term address) {
  std::vector<Place> found;
  std::vector<Place> waiting = {{path.conditions, terms_.truth(true), address}};
  while (!waiting.empty()) {
    Place place = std::move(waiting.back());
    waiting.pop_back();
    term::Sum sum = terms_.sum(place.address);
    const auto chosen = std::ranges::find_if(sum.factors, [&](const auto& part) {
      const term::Node node = terms_[part.first];
      return part.second == 1 && node.op == Op::Choose &&
             ((start_.origins(node.slots[1]) | start_.origins(node.slots[2])) &
              (kFromStack | kFromConstant)) != 0;
    });
    if (chosen == sum.factors.end() || found.size() + waiting.size() > kMaxPlaces) {
      locate(place, sum);
      found.push_back(std::move(place));
      continue;
    }
    const term::Node choice = terms_[chosen->first];
    sum.factors.erase(chosen);
    for (const size_t arm : {1, 2}) {
      const Term holds = arm == 1 ? choice.slots[0] : terms_.negate(choice.slots[0]);
      waiting.push_back({place.conditions, terms_.both(place.guard, holds),
                         terms_.apply(Op::Add, choice.slots[arm], terms_.total(sum, kMaxWidth))});
      waiting.back().conditions.add(terms_, holds);
    }
  }
  return found;
}

// The slots that an access may touch without being a hazard.
std::pair<int64_t, int64_t> Memory::frame_range(const Path& path, const Place& place,
                                                unsigned bytes) const {
  const int64_t top = frame_offset(path.cells[start_.convention.stack.cell]).value_or(0);
  int64_t low = top - static_cast<int64_t>(start_.convention.red_zone);
  int64_t end = start_.frame_end;
  const term::Sum sum = terms_.sum(place.offset);
  __int128 most = 0;
  for (const auto& [term, factor] : sum.factors)
    most +=
        factor > kMaxFrameBytes ? term::ones(kMaxWidth) : __int128{factor} * terms_.possible(term);
  if (const auto least = static_cast<int64_t>(sum.constant);
      most < __int128{kMaxFrameBytes} && std::in_range<int32_t>(least)) {
    low = std::max<int64_t>(low, least);
    end = std::min<int64_t>(end, least + static_cast<int64_t>(most) + bytes);
  }
  return {low, std::min(end, low + kMaxIndexedBytes)};
}

Term Memory::load_frame(Path& path, const Place& place, unsigned width) {
  const auto [low, end] = frame_range(path, place, width / 8);
  Term value = terms_.constant(width, 0);
  for (int64_t slot = low & -kSlot; slot < end; slot += kSlot)
    value = terms_.overlay(value, path.slot(start_, slot),
                           terms_.with_constant(Op::Add, place.offset, -slot));
  return value;
}

Term Memory::patch_value(const Place& place, const machine::Patch& patch) {
  const Term sum = start_.integer(place.owner, patch.value, kMaxWidth);
  return terms_.apply(Op::Sub, sum, start_.integer(place.owner, {0, patch.minus}, kMaxWidth));
}

Term Memory::constant_at(const Place& place, uint64_t offset, unsigned width) {
  const std::string_view bytes = place.bytes;
  uint64_t bits = 0;
  for (size_t at = width / 8; at-- > 0;)
    bits = (bits << 8) | static_cast<uint8_t>(bytes[offset + at]);
  Term held = terms_.constant(width, bits);
  const auto& patches = place.constant->patches;
  for (auto patch = std::ranges::lower_bound(patches, std::max<uint64_t>(offset, 7) - 7, {},
                                             &machine::Patch::offset);
       patch != patches.end() && patch->offset < offset + (width / 8); ++patch) {
    const Term full = patch_value(place, *patch);
    const Term entry = terms_.extract(full, 0, 8 * patch->bytes);
    // The linker refuses a distance that does not fit.
    if (patch->minus != machine::kNoSymbol)
      start_.given.push_back(terms_.equal(terms_.extend(Op::SExt, entry, kMaxWidth), full));
    held = terms_.overlay(held, entry, terms_.constant(kMaxWidth, offset - patch->offset));
  }
  return held;
}

Term Memory::is_within(const Place& place, uint64_t size, unsigned bytes) {
  return terms_.with_constant(Op::Below, place.offset, size < bytes ? 0 : size - bytes + 1);
}

Term Memory::load_constant(const Place& place, unsigned width) {
  const uint64_t size = place.constant->size;
  const Term is_inside = is_within(place, size, width / 8);
  const uint64_t possible = terms_.possible(place.offset);
  const unsigned zeros = std::countr_zero(possible);
  const auto known = terms_.known(place.offset);
  if (known && terms_.is(is_inside, 1)) return constant_at(place, *known, width);
  const Term beyond = heap_.load(place.address, width, place.conditions);
  if (terms_.is(is_inside, 0) || std::min(size, possible) >> zeros > kMaxEntries) return beyond;
  std::vector<Term> entries;
  for (uint64_t index = 0; index <= std::min(size - (width / 8), possible) >> zeros; ++index)
    entries.push_back(constant_at(place, index << zeros, width));
  const Term index = terms_.with_constant(Op::LShr, place.offset, zeros);
  const Term value = terms_.choose(is_inside, terms_.select(index, entries), beyond);
  // A table of distances from itself, once the table's address is added, is a choice of addresses.
  const auto& patches = place.constant->patches;
  if (patches.size() < entries.size() || patches[0].minus == machine::kNoSymbol) return value;
  const Term base = start_.address_of(place.owner, patches[0].minus);
  for (size_t at = 0; at < entries.size(); ++at) {
    const machine::Patch& patch = patches[at];
    if (patch.offset != at << zeros || 8 * patch.bytes != width || patch.minus != patches[0].minus)
      return value;
    entries[at] = start_.integer(place.owner, patch.value, kMaxWidth);
  }
  const Term stray = terms_.apply(Op::Add, terms_.extend(Op::SExt, beyond, kMaxWidth), base);
  const Term chosen = terms_.choose(is_inside, terms_.select(index, entries), stray);
  terms_.equate(terms_.extend(Op::SExt, value, kMaxWidth), terms_.apply(Op::Sub, chosen, base));
  return value;
}

Term Memory::load(Path& path, Term address, unsigned width) {
  std::optional<Term> value;
  for (const Place& place : places(path, address)) {
    Term here = 0;
    if (place.is_in_frame) {
      here = load_frame(path, place, width);
    } else if (place.constant) {
      here = load_constant(place, width);
      if (!place.constant->patches.empty()) table_reads_.push_back({place, here});
    } else {
      here = heap_.load(place.address, width, place.conditions);
    }
    value = terms_.choose(place.guard, here, value.value_or(here));
  }
  return value.value_or(0);
}

void Memory::store(Path& path, Term address, Term value) {
  for (const Place& place : places(path, address)) {
    if (!place.is_in_frame) {
      heap_.store(place.address, value, place.conditions);
      continue;
    }
    const auto [low, end] = frame_range(path, place, terms_.width(value) / 8);
    for (int64_t slot = low & -kSlot; slot < end; slot += kSlot) {
      const Term old = path.slot(start_, slot);
      const Term distance = terms_.apply(Op::Sub, terms_.constant(kMaxWidth, slot), place.offset);
      path.slots[slot] = terms_.choose(place.guard, terms_.overlay(old, value, distance), old);
    }
  }
}

void Memory::reach(Path& path, Term address, unsigned bytes, bool is_store) {
  for (const Place& place : places(path, address)) {
    Term when = place.conditions.all(terms_);
    if (place.is_in_frame) {
      const auto [low, end] = frame_range(path, place, bytes);
      const Term from_low = terms_.with_constant(Op::Add, place.offset, -low);
      const Term is_inside =
          terms_.with_constant(Op::Below, from_low, std::max<int64_t>(0, end - low - bytes + 1));
      troubles_.add(terms_, terms_.both(when, terms_.negate(is_inside)),
                    "an access that may miss the frame and its red zone");
      continue;
    }
    if (place.object && place.object->any().line) troubles_.add(terms_, when, "an access to code");
    if (place.object && place.object->size != 0) {
      const Term beyond =
          terms_.both(when, terms_.negate(is_within(place, place.object->size, bytes)));
      // An index may leave an object in any C program. A fixed offset means a neighbour.
      if (terms_.known(place.offset) || !place.object->any().is_size_given)
        troubles_.add(terms_, beyond, "an access that may leave " + place.object->any().name);
      if (place.constant && is_store) troubles_.traps = terms_.either(troubles_.traps, when);
      if (place.constant) when = place.constant->is_size_given ? beyond : terms_.truth(false);
    }
    heap_.reach(place.address, bytes, is_store, when);
  }
}

std::map<size_t, Term> Memory::targets(Term target) {
  std::map<size_t, Term> found;
  const auto add = [&](const term::Sum& sum, Term when) {
    if (sum.constant != 0 || sum.factors.size() != 1 || sum.factors.begin()->second != 1) return;
    const auto object = start_.objects.find(sum.factors.begin()->first);
    const machine::Symbol* label =
        object == start_.objects.end() ? nullptr : object->second.symbols[version_];
    if (label == nullptr || !label->line) return;
    Term& holds = found.try_emplace(*label->line, when).first->second;
    holds = terms_.either(holds, when);
  };
  add(terms_.sum(target), terms_.truth(true));
  if (!found.empty() || table_reads_.empty()) return found;
  // The linker sees to it that a narrow entry holds its whole value, with a sign.
  const auto& [place, entry] = table_reads_.back();
  term::Sum rest = terms_.sum(target);
  rest.add(terms_.sum(terms_.extend(Op::SExt, entry, kMaxWidth)), -1);
  for (const machine::Patch& patch : place.constant->patches) {
    term::Sum sum = terms_.sum(patch_value(place, patch));
    sum.add(rest, 1);
    if (8 * patch.bytes == terms_.width(entry))
      add(sum, terms_.with_constant(Op::Equal, place.offset, patch.offset));
  }
  return found;
}

}  // namespace hone::prove
