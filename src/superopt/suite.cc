// Where a suite's accesses lie among the cells of memory.
#include "superopt/suite.h"

namespace hone::superopt {
namespace {

using term::ones;

constexpr int64_t kMaxDistance = 1 << 20;

const machine::Touch* touch_by(const Sample& sample, size_t line) {
  const auto visit = std::ranges::find(sample.visits, line, &Sample::Visit::line);
  return visit == sample.visits.end() || !visit->touch ? nullptr : &*visit->touch;
}

// An access that every test makes, at a fixed distance from the first of its group.
struct Access {
  size_t group;
  int64_t distance;
  int64_t bytes;
  bool is_store;
  size_t line;

  auto operator<=>(const Access&) const = default;
};

std::vector<Access> common_accesses(std::span<const Sample> samples) {
  std::vector<Access> found;
  for (const auto& [line, touch, is_in_frame] : samples[0].visits) {
    const auto is_made = [&](const Sample& sample) { return touch_by(sample, line) != nullptr; };
    if (!touch || is_in_frame || !std::ranges::all_of(samples, is_made)) continue;
    Access access = {line, 0, touch->bytes, touch->is_store, line};
    for (const Access& other : found) {
      const auto distance_in = [&](const Sample& sample) {
        return static_cast<int64_t>(touch_by(sample, line)->address -
                                    touch_by(sample, other.group)->address);
      };
      const int64_t distance = distance_in(samples[0]);
      if (distance > -kMaxDistance && distance < kMaxDistance &&
          std::ranges::all_of(
              samples, [&](const Sample& each) { return distance_in(each) == distance; }))
        access = {other.group, distance, access.bytes, access.is_store, line};
    }
    found.push_back(access);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

bool Suite::add_span(Anchor anchor, size_t bytes) {
  const size_t first =
      layout.spans.empty() ? 0 : (layout.spans.back().first + layout.spans.back().bytes + 7) & -8;
  if (first + bytes > 8 * kMaxMemoryCells) return false;
  layout.spans.emplace_back(first, bytes, !anchor.line);
  anchors_.push_back(anchor);
  return true;
}

Result<> Suite::lay_out(std::span<const Sample> samples) {
  const std::vector<Access> accesses = common_accesses(samples);
  if (!accesses.empty() && subject.repertoire->assembler.has("strict_align"))
    return failure("its accesses must stay aligned");
  for (auto first = accesses.begin(); first != accesses.end();) {
    int64_t end = first->distance;
    const auto beyond = std::find_if(first, accesses.end(), [&](const Access& access) {
      const bool touches = access.group == first->group && access.distance <= end;
      if (touches) end = std::max(end, access.distance + access.bytes);
      return !touches;
    });
    if (!add_span({first->group, first->distance}, end - first->distance))
      return failure("it accesses too much memory");
    for (const Access& access : std::span(first, beyond)) {
      const size_t place = places_[access.line] =
          layout.spans.back().first + access.distance - first->distance;
      for (int64_t at = 0; access.is_store && at < access.bytes; ++at)
        layout.stored.set(place + at);
    }
    first = beyond;
  }
  // Any version may use the red zone, as far as there are cells for it.
  for (auto bytes = static_cast<int64_t>(subject.repertoire->description.convention.red_zone);
       !subject.is_region && bytes > 0 && !add_span({{}, -bytes}, bytes);)
    bytes -= 8;
  std::map<uint8_t, uint64_t> masks;
  for (const machine::Port& port : subject.interface.outputs)
    masks[port.cell.value_or(0)] |= ones(port.width) << port.low;
  for (size_t at = 0; at < layout.stored.size(); ++at) {
    if (layout.stored[at]) masks[kFirstMemory + (at / 8)] |= ones(8) << (8 * (at % 8));
  }
  for (const auto& [cell, mask] : masks) layout.outputs.push_back({cell, mask});
  return {};
}

std::optional<uint64_t> Suite::address_of(size_t span, const Sample& sample) const {
  const auto [line, distance] = anchors_[span];
  if (!line)
    return sample.before.cells[subject.repertoire->description.convention.stack.cell] + distance;
  const machine::Touch* touch = touch_by(sample, *line);
  return touch == nullptr ? std::nullopt : std::optional(touch->address + distance);
}

// Nothing if it stores where the other tests do not, or if an overlap has changed an address.
std::optional<Test> Suite::test_of(const Sample& sample) const {
  Test test = sample.before.cells;
  test.resize(kRows);
  test[kJunk] = combine_all(0, sample.before.cells);
  test[kOnes] = ~uint64_t{0};
  for (size_t index = 0; index < layout.spans.size(); ++index) {
    const Span& span = layout.spans[index];
    const auto address = address_of(index, sample);
    if (!address) return {};
    for (size_t at = 0; at < span.bytes; at += 8) {
      const size_t cell = (span.first + at) / 8;
      test[kAddresses + cell] = *address + at;
      test[kFirstMemory + cell] =
          span.is_private ? combine(test[kJunk], at) : sample.before.memory.load(*address + at, 8);
    }
  }
  for (const auto& [line, place] : places_) {
    const machine::Touch* touch = touch_by(sample, line);
    if (touch != nullptr && touch->address != test[kAddresses + (place / 8)] + (place % 8))
      return {};
  }
  for (const Sample::Visit& visit : sample.visits) {
    if (visit.touch && visit.touch->is_store && !visit.is_in_frame &&
        std::ranges::none_of(layout.spans, [&](const Span& span) {
          const uint64_t offset = visit.touch->address - test[kAddresses + (span.first / 8)];
          return offset < span.bytes &&
                 layout.allows(span.first + offset, visit.touch->bytes, true);
        }))
      return {};
  }
  for (const auto [cell, mask] : layout.outputs) {
    test.push_back(cell < kFirstMemory
                       ? sample.after.cells[cell]
                       : sample.after.memory.load(test[kAddresses + cell - kFirstMemory], 8));
  }
  return test;
}

Cells Suite::overlaps_in(const Test& test) const {
  Cells cells = 0;
  for (const Span& one : layout.spans) {
    for (const Span& other : layout.spans) {
      if (&one != &other &&
          test[kAddresses + (one.first / 8)] - test[kAddresses + (other.first / 8)] < other.bytes)
        cells |= one.cells() | other.cells();
    }
  }
  return cells;
}

// What the frame pointer reached is reached from the stack pointer.
bool Suite::place(Code& code, const Sample& sample, const Sample::Visit& visit, const Test& test,
                  bool is_own) const {
  const Opcode& opcode = *code.opcode;
  if (!visit.touch) return true;
  const auto holds = [&](const Span& each) {
    const uint64_t offset = visit.touch->address - test[kAddresses + (each.first / 8)];
    code.place = each.first + offset;
    return offset < each.bytes && layout.allows(code.place, opcode.access_bytes, opcode.stores);
  };
  // Spans may share bytes here and not in other tests.
  if (is_own && places_.contains(visit.line)) {
    code.place = places_.at(visit.line);
  } else if (std::ranges::none_of(layout.spans, holds)) {
    return false;
  }
  for (size_t at = 0; !subject.is_region && at < opcode.count; ++at) {
    const machine::Cell stack = subject.repertoire->description.convention.stack.cell;
    const bool is_near =
        visit.touch->address - sample.before.cells[stack] + kMaxDistance < 2 * kMaxDistance;
    if (!is_near || !opcode.slots[at].is_address || !has(opcode.slots[at].registers, stack) ||
        opcode.displacement == kNoOperand)
      continue;
    code.values[at] = stack;
    code.values[opcode.displacement] += visit.touch->address - address_in(code, [&](size_t cell) {
                                          return sample.before.cells[cell];
                                        });
  }
  return true;
}

std::optional<Program> Suite::trace(const machine::Listing& listing, size_t entry) const {
  const auto sample =
      Sampler(subject, layout)
          .run(listing, entry, first_.before.cells, [&](uint64_t address, unsigned bytes) {
            return first_.before.memory.load(address, bytes);
          });
  const auto test = test_of(first_);
  if (!sample || !test) return {};
  Program program;
  for (const Sample::Visit& visit : sample->visits) {
    const auto& instruction = listing.lines[visit.line].instruction;
    Code made = {.opcode = instruction ? subject.repertoire->find(*instruction->shape) : nullptr};
    if (!instruction || made.opcode == nullptr) continue;
    for (size_t at = 0; at < made.opcode->count; ++at)
      made.values[at] = integer_value(instruction->operands[at], term::kMaxWidth, layout.symbols);
    if ((made.written_registers() & ~subject.writable) != 0) continue;
    if (!place(made, *sample, visit, *test, &listing == subject.listing)) return {};
    program.push_back(made);
  }
  return program.size() <= kMaxLength ? std::optional(program) : std::nullopt;
}

}  // namespace hone::superopt
