#include "superopt/suite.h"

namespace hone::superopt {
namespace {

using term::kLanes;
using term::ones;

constexpr size_t kTriesForEachTest = 64;
constexpr size_t kTriesForOverlaps = 16;
constexpr size_t kFreeTries = 4096;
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

  auto operator<=>(const Access&) const = default;
};

std::vector<Access> common_accesses(std::span<const Sample> samples) {
  std::vector<Access> found;
  for (const auto& [line, touch, is_in_frame] : samples[0].visits) {
    const auto is_made = [&](const Sample& sample) { return touch_by(sample, line) != nullptr; };
    if (!touch || is_in_frame || !std::ranges::all_of(samples, is_made)) continue;
    Access access = {line, 0, touch->bytes, touch->is_store};
    for (const Access& other : found) {
      const auto distance_in = [&](const Sample& sample) {
        return static_cast<int64_t>(touch_by(sample, line)->address -
                                    touch_by(sample, other.group)->address);
      };
      const int64_t distance = distance_in(samples[0]);
      if (distance > -kMaxDistance && distance < kMaxDistance &&
          std::ranges::all_of(
              samples, [&](const Sample& each) { return distance_in(each) == distance; }))
        access = {other.group, distance, access.bytes, access.is_store};
    }
    found.push_back(access);
  }
  std::ranges::sort(found);
  return found;
}

void put(Block& block, size_t lane, const Test& test) {
  block.rows.resize(test.size());
  for (size_t row = 0; row < test.size(); ++row) block.rows[row][lane] = test[row];
}

}  // namespace

Rows Block::start() const {
  Rows start;
  for (size_t at = 0; at < kRows; ++at) start[at] = &rows[at];
  return start;
}

void Block::copy_lane(size_t lane, const Block& from, size_t its_lane) {
  rows.resize(from.rows.size());
  for (size_t at = 0; at < rows.size(); ++at) rows[at][lane] = from.rows[at][its_lane];
}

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
      for (int64_t at = 0; access.is_store && at < access.bytes; ++at)
        layout.stored.set(layout.spans.back().first + access.distance - first->distance + at);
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

// Nothing if it stores where the other tests do not.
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

Result<> Suite::read_code() {
  const machine::Listing& listing = *subject.listing;
  for (const machine::Stop& stop : HONE_TRY(flow_from(listing, subject.entry))) {
    if (const auto& instruction = listing.lines[stop.line].instruction)
      code.push_back(*instruction);
  }
  for (const machine::Instruction& instruction : code) {
    const Opcode* opcode = subject.repertoire->find(*instruction.shape);
    for (size_t at = 0; opcode != nullptr && at < opcode->count; ++at) {
      const Slot& slot = opcode->slots[at];
      if (slot.registers == 0 && instruction.operands[at].symbol == machine::kNoSymbol &&
          !slot.is_address)
        constants.push_back(term::as_signed(instruction.operands[at].value, slot.width));
    }
  }
  if (!place_symbols(code, listing.symbols.size(), layout))
    return failure("it names too many symbols");
  return {};
}

std::optional<Sample> Suite::sample(Random& random, const Draw& draw) const {
  const Sampler sampler(subject, layout);
  return sampler.run(*subject.listing, subject.entry, sampler.registers(random, draw),
                     [&](uint64_t /*address*/, unsigned bytes) { return draw(8 * bytes); });
}

void Suite::add_block(std::span<const Test> made) {
  const auto block = std::make_shared<Block>();
  for (size_t lane = 0; lane < kLanes; ++lane) put(*block, lane, made[lane % made.size()]);
  tests.blocks.push_back(block);
}

// Test number n is of kind n % kKindsOfTest, unless that kind keeps trapping.
Result<> Suite::add_mixed_blocks(size_t count, Random& random) {
  std::vector<Sample> samples;
  for (size_t tries = 0, misses = 0; samples.size() < count * kLanes; ++tries) {
    if (tries > kFreeTries + (kTriesForEachTest * samples.size()))
      return failure("it traps on most inputs");
    auto next =
        sample(random, draws(random, (samples.size() + (misses / 8)) % kKindsOfTest, constants));
    misses = next ? 0 : misses + 1;
    if (next) samples.push_back(std::move(*next));
  }
  HONE_CHECK(lay_out(samples));
  std::vector<Test> made;
  for (const Sample& each : samples) {
    auto test = test_of(each);
    if (!test) return failure("it stores on some paths only");
    if (overlaps_in(*test) != 0) {
      if (!made.empty()) made.push_back(made.back());
      continue;
    }
    if (made.empty()) first_ = each;
    made.push_back(std::move(*test));
  }
  if (made.empty()) return failure("its accesses always overlap");
  for (size_t first = 0; first < made.size(); first += kLanes)
    add_block(std::span(made).subspan(first));
  tests.mixed_blocks = tests.blocks.size();
  return {};
}

void Suite::add_simple_block(Random& random) {
  const uint64_t pinned = random.next() &
                          (random.chance(0.5) ? random.next() : ones(term::kMaxWidth)) &
                          ones(subject.interface.inputs.size());
  const uint64_t values = random.next() & random.next();
  if (pinned == 0 || pinned == ones(subject.interface.inputs.size())) return;
  std::vector<Test> made;
  while (made.size() < kLanes) {
    uint64_t bit = 1;
    const auto next = sample(random, [&](unsigned width) {
      const uint64_t own = std::exchange(bit, 2 * bit);
      return (pinned & own) != 0 ? std::min<uint64_t>(values & own, 1)
                                 : random.next() & ones(width);
    });
    const auto test = next ? test_of(*next) : std::nullopt;
    if (!test || overlaps_in(*test) != 0) return;
    made.push_back(*test);
  }
  add_block(made);
  ++tests.simple_blocks;
}

// Random pointers never meet, so one value at a time is moved by the distance between two spans.
void Suite::add_overlaps(Random& random) {
  const size_t spans = std::ranges::count(layout.spans, false, &Span::is_private);
  if (spans < 2 || layout.stored.none() ||
      std::ranges::any_of(subject.interface.inputs, &machine::Port::is_restrict))
    return;
  for (size_t tries = 0; tries < kTriesForOverlaps * spans && tests.counterexamples < 2 * spans;
       ++tries) {
    const uint64_t seed = random.next();
    size_t pointers = 0;
    const auto moved = [&](size_t which, uint64_t distance) {
      Random same(seed);
      pointers = 0;
      const auto next = sample(same, [&](unsigned width) {
        return (same.next() & ones(width)) +
               (width == term::kMaxWidth && pointers++ == which ? distance : 0);
      });
      return next ? test_of(*next) : std::nullopt;
    };
    const auto plain = moved(0, 0);
    if (!plain || pointers == 0) continue;
    const auto any_byte = [&] {
      const Span& span = layout.spans[random.below(spans)];
      return (*plain)[kAddresses + (span.first / 8)] + random.below(span.bytes);
    };
    const uint64_t target = any_byte();
    const uint64_t distance = target - any_byte();
    const auto test = moved(random.below(pointers), distance);
    if (test && overlaps_in(*test) != 0) add(tests, *test);
  }
}

Result<std::unique_ptr<Suite>> Suite::create(Subject subject, size_t mixed_blocks,
                                             size_t simple_blocks, uint64_t seed) {
  std::unique_ptr<Suite> made(new Suite(std::move(subject)));
  Random random(seed);
  HONE_CHECK(made->read_code());
  HONE_CHECK(made->add_mixed_blocks(mixed_blocks, random));
  const size_t inputs = made->subject.interface.inputs.size();
  for (size_t tries = 0; inputs > 1 && inputs < term::kMaxWidth && tries < 4 * simple_blocks &&
                         made->tests.simple_blocks < std::min(simple_blocks, 3 * inputs);
       ++tries)
    made->add_simple_block(random);
  made->add_overlaps(random);
  return made;
}

// The prover has its own addresses for symbols.
std::optional<Test> Suite::test_from(const prove::Counterexample& counterexample) const {
  const auto recall = [&](uint64_t address, unsigned bytes) {
    if (const auto symbol = layout.symbol_at(address))
      address += counterexample.symbols[*symbol] - layout.symbols[*symbol];
    return counterexample.state.memory.load(address, bytes);
  };
  const auto sample = Sampler(subject, layout)
                          .run(*subject.listing, subject.entry, counterexample.state.cells, recall);
  return sample ? test_of(*sample) : std::nullopt;
}

void Suite::add(Tests& to, const Test& counterexample) const {
  const size_t lane = to.counterexamples++ % kLanes;
  const auto block = std::make_shared<Block>(lane == 0 ? *to.blocks[0] : *to.blocks.back());
  put(*block, lane, counterexample);
  if (lane != 0) to.blocks.pop_back();
  to.blocks.push_back(block);
  to.overlapping |= overlaps_in(counterexample);
}

// What the frame pointer reached is reached from the stack pointer.
bool Suite::place(Code& code, const Sample& sample, const Sample::Visit& visit,
                  const Test& test) const {
  const Opcode& opcode = *code.opcode;
  if (!visit.touch) return true;
  const auto span = std::ranges::find_if(layout.spans, [&](const Span& each) {
    return visit.touch->address - test[kAddresses + (each.first / 8)] < each.bytes;
  });
  if (span == layout.spans.end()) return false;
  code.place = span->first + visit.touch->address - test[kAddresses + (span->first / 8)];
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
  return layout.allows(code.place, opcode.access_bytes, opcode.stores);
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
    if (!place(made, *sample, visit, *test)) return {};
    program.push_back(made);
  }
  return program.size() <= kMaxLength ? std::optional(program) : std::nullopt;
}

}  // namespace hone::superopt
