#include "machine/language/values.h"

#include <algorithm>

#include "term/problem.h"

namespace hone::machine {

using term::kMaxWidth;

unsigned Value::width() const {
  if (const auto* bits = std::get_if<Bits>(&is)) return bits->width;
  if (const auto* place = std::get_if<InRegister>(&is)) return place->view->width;
  if (const auto* memory = std::get_if<InMemory>(&is)) return memory->width;
  return 0;
}

unsigned amount(const Value& value, unsigned least, unsigned most) {
  const Number* number = value.number();
  if (number == nullptr || *number < Number{least} || *number > Number{most})
    reject(*value.at, "this must be a number from {} to {}", least, most);
  return *number;
}

Bits Recorder::slice(const Bits& bits, unsigned low, unsigned width) {
  Bits result = {{}, width};
  unsigned start = 0;
  for (const Term piece : bits.pieces) {
    const unsigned from = std::max(start, low);
    const unsigned end = std::min(start + terms_.width(piece), low + width);
    if (from < end) result.pieces.push_back(terms_.extract(piece, from - start, end - from));
    start += terms_.width(piece);
  }
  return result;
}

Term Recorder::cut(const Bits& bits, unsigned low, unsigned width) {
  const std::vector<Term> pieces = slice(bits, low, width).pieces;
  Term result = pieces.back();
  for (size_t at = pieces.size() - 1; at-- > 0;) result = terms_.concat(pieces[at], result);
  return result;
}

std::vector<Term> Recorder::words(const Bits& bits) {
  std::vector<Term> result;
  for (unsigned low = 0; low < bits.width; low += kMaxWidth)
    result.push_back(cut(bits, low, std::min(kMaxWidth, bits.width - low)));
  return result;
}

Term Recorder::input(const Input& input, unsigned width) {
  return inputs_.emplace(terms_.variable(width), input).first->first;
}

Term Recorder::cell(Place place, unsigned width) {
  if (!cells_.contains(place)) cells_[place] = input({Source::Cell, place}, width);
  return cells_[place];
}

Bits Recorder::read_memory(const InMemory& memory) {
  Bits& bits = loaded_[{memory.address, memory.width}];
  if (bits.width == 0) effects_.accesses.push_back({memory.address, memory.width / 8});
  while (bits.width < memory.width) {
    const unsigned width = std::min(kMaxWidth, memory.width - bits.width);
    bits.pieces.push_back(input({Source::Memory, {}, memory.address, bits.width / 8}, width));
    bits.width += width;
  }
  return bits;
}

Bits Recorder::read(const Value& value, unsigned width) {
  const unsigned own = value.width();
  if (own == 0 && width == 0)
    reject(*value.at, "nothing gives this a width; use zext(value, width)");
  if (own != 0 && width != 0 && own != width)
    reject(*value.at, "this has {} bits, where {} are needed", own, width);
  if (const auto* bits = std::get_if<Bits>(&value.is)) return *bits;
  if (const auto* memory = std::get_if<InMemory>(&value.is)) return read_memory(*memory);
  Bits result = {{}, width};
  if (const auto* place = std::get_if<InRegister>(&value.is)) {
    const View& view = *place->view;
    for (Place next = place->first; next.cell < place->first.cell + view.stride; ++next.cell)
      result.pieces.push_back(cell(next, description_.cell_widths[view.first]));
    return slice(result, view.low, view.width);
  }
  const Number* number = value.number();
  if (number != nullptr && width <= kMaxWidth &&
      (*number > Number{term::ones(width)} || -*number > Number{term::sign_bit(width)}))
    reject(*value.at, "{} does not fit in {} bits", *number, width);
  for (unsigned low = 0; low < width; low += kMaxWidth) {
    const unsigned part = std::min(kMaxWidth, width - low);
    result.pieces.push_back(number ? terms_.constant(part, *number >> std::min(low, 127U))
                                   : input({Source::Undefined}, part));
  }
  return result;
}

Term Recorder::word(const Value& value, unsigned width) {
  const Bits bits = read(value, width);
  if (bits.width > kMaxWidth)
    reject(*value.at, "this has {} bits; arithmetic takes at most 64, so use lanes", bits.width);
  return cut(bits, 0, bits.width);
}

void Recorder::write_register(const InRegister& place, const Bits& bits, Term guard) {
  const View& view = *place.view;
  const unsigned size = description_.cell_widths[view.first];
  for (unsigned start = 0; start < view.stride * size; start += size) {
    const Place target = {place.first.operand,
                          static_cast<uint16_t>(place.first.cell + (start / size))};
    const unsigned from = std::max<unsigned>(start, view.low);
    const unsigned end = std::min<unsigned>(start + size, view.low + view.width);
    Write write = {target, from - start, terms_.constant(size, 0)};
    if (from < end) write.value = cut(bits, from - view.low, end - from);
    if (from >= end && !view.zeroes) continue;
    if (view.zeroes) {
      if (from < end) write.value = terms_.insert(terms_.constant(size, 0), write.low, write.value);
      write.low = 0;
    }
    Term old = cell(target, size);
    for (const Write& earlier : effects_.writes) {
      if (earlier.place == target) old = terms_.insert(old, earlier.low, earlier.value);
    }
    old = terms_.extract(old, write.low, terms_.width(write.value));
    write.value = terms_.choose(guard, write.value, old);
    std::erase_if(effects_.writes, [&](const Write& earlier) {
      return earlier.place == target && earlier.low == write.low &&
             terms_.width(earlier.value) == terms_.width(write.value);
    });
    effects_.writes.push_back(write);
  }
}

void Recorder::write(const Value& place, const Value& value, Term guard) {
  if (const auto* in_register = std::get_if<InRegister>(&place.is)) {
    write_register(*in_register, read(value, place.width()), guard);
  } else if (const auto* memory = std::get_if<InMemory>(&place.is)) {
    if (!terms_.is(guard, 1)) reject(*place.at, "a store cannot be conditional");
    const Bits bits = read(value, memory->width);
    effects_.accesses.push_back({memory->address, memory->width / 8, words(bits)});
  } else {
    reject(*place.at, "only a register or memory can be assigned to");
  }
}

void Recorder::trap(Term guard) { effects_.traps = terms_.either(effects_.traps, guard); }

void Recorder::transfer(Transfer kind, const Value& target, Term guard) {
  if (effects_.transfer != Transfer::None) reject(*target.at, "an instruction can leave only once");
  effects_.transfer = kind;
  effects_.transfers = guard;
  effects_.target = word(target, kMaxWidth);
}

Effects Recorder::finish() {
  std::vector<Term*> uses = {&effects_.traps, &effects_.transfers, &effects_.target};
  for (Write& write : effects_.writes) uses.push_back(&write.value);
  for (Access& access : effects_.accesses) {
    uses.push_back(&access.address);
    for (Term& word : access.stored) uses.push_back(&word);
  }
  std::vector<Term> roots;
  roots.reserve(uses.size());
  for (const Term* use : uses) roots.push_back(*use);
  term::Problem used = term::pose(terms_.pool(), roots, {}, terms_.pool().size());
  for (size_t at = 0; at < uses.size(); ++at) *uses[at] = used.required[at];
  for (size_t at = 0; at < used.nodes.size(); ++at) {
    if (used.nodes[at].op != term::Op::Variable) continue;
    used.nodes[at].value = effects_.inputs.size();
    Input& input = effects_.inputs.emplace_back(inputs_.at(used.origins[at]));
    input.address = std::ranges::lower_bound(used.origins, input.address) - used.origins.begin();
  }
  effects_.nodes = std::move(used.nodes);
  return std::move(effects_);
}

}  // namespace hone::machine
