// How a suite gets its tests.
#include "superopt/suite.h"

namespace hone::superopt {
namespace {

using term::kLanes;
using term::ones;

constexpr size_t kTriesForEachTest = 64;
constexpr size_t kTriesForOverlaps = 16;
constexpr uint64_t kFarApart = 1 << 20;
constexpr size_t kFreeTries = 4096;

std::vector<machine::Touch> outside_frame(const std::optional<Sample>& sample) {
  std::vector<machine::Touch> touches;
  for (const Sample::Visit& visit : sample ? sample->visits : std::vector<Sample::Visit>()) {
    if (visit.touch && !visit.is_in_frame) touches.push_back(*visit.touch);
  }
  return touches;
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
  for (const Test& test : made.first(std::min(made.size(), kLanes)))
    tests.overlapping |= overlaps_in(test);
}

// Test number n is of kind n % kKindsOfTest, unless that kind keeps trapping.
Result<> Suite::add_tests(size_t count, size_t simple_blocks, Random& random) {
  std::vector<Sample> samples;
  for (size_t tries = 0, misses = 0; samples.size() < count * kLanes; ++tries) {
    if (tries > kFreeTries + (kTriesForEachTest * samples.size()))
      return failure("it traps on most inputs");
    auto next =
        sample(random, draws(random, (samples.size() + (misses / 8)) % kKindsOfTest, constants));
    misses = next ? 0 : misses + 1;
    if (next) samples.push_back(std::move(*next));
  }
  const bool may_overlap =
      std::ranges::none_of(subject.interface.inputs, &machine::Port::is_restrict);
  if (may_overlap) samples.append_range(overlapping_samples(random));
  HONE_CHECK(lay_out(samples));
  std::vector<Test> made;
  for (const Sample& each : std::span(samples).first(count * kLanes)) {
    auto test = test_of(each);
    if (!test) return failure("it stores on some paths only");
    if (!may_overlap && overlaps_in(*test) != 0) continue;
    if (made.empty()) first_ = each;
    made.push_back(std::move(*test));
  }
  if (made.empty()) return failure("its restrict pointers always overlap");
  for (size_t first = 0; first < made.size(); first += kLanes)
    add_block(std::span(made).subspan(first));
  tests.mixed_blocks = tests.blocks.size();
  add_simple_blocks(simple_blocks, random);
  for (const Sample& each : std::span(samples).subspan(count * kLanes)) {
    if (const auto test = test_of(each)) add(tests, *test);
  }
  return {};
}

void Suite::add_simple_blocks(size_t count, Random& random) {
  const size_t inputs = subject.interface.inputs.size();
  if (inputs < 2 || inputs >= term::kMaxWidth) return;
  for (size_t tries = 0; tries < 4 * count && tests.simple_blocks < std::min(count, 3 * inputs);
       ++tries)
    add_simple_block(random);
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

// Random pointers never meet, so one value at a time is moved by the distance from a store to
// another access.
std::vector<Sample> Suite::overlapping_samples(Random& random) const {
  std::vector<Sample> found;
  size_t wanted = 1;
  for (size_t tries = 0; tries < kTriesForOverlaps * wanted && found.size() < wanted; ++tries) {
    const uint64_t seed = random.next();
    size_t pointers = 0;
    const auto moved = [&](size_t which, uint64_t distance) {
      Random same(seed);
      pointers = 0;
      return sample(same, [&](unsigned width) {
        return (same.next() & ones(width)) +
               (width == term::kMaxWidth && pointers++ == which ? distance : 0);
      });
    };
    const std::vector<machine::Touch> touches = outside_frame(moved(0, 0));
    if (touches.size() < 2 || pointers == 0 ||
        std::ranges::none_of(touches, &machine::Touch::is_store))
      break;
    wanted = std::min(3 * touches.size(), kLanes);
    const size_t one = random.below(touches.size());
    const size_t other = random.below(touches.size());
    const uint64_t distance =
        touches[one].address + random.below(touches[one].bytes) - touches[other].address;
    if (distance + kFarApart < 2 * kFarApart || !(touches[one].is_store || touches[other].is_store))
      continue;
    auto next = moved(random.below(pointers), distance);
    const std::vector<machine::Touch> now = outside_frame(next);
    if (next && now.size() == touches.size() &&
        now[other].address - now[one].address < now[one].bytes)
      found.push_back(std::move(*next));
  }
  return found;
}

Result<std::unique_ptr<Suite>> Suite::create(Subject subject, size_t mixed_blocks,
                                             size_t simple_blocks, uint64_t seed) {
  std::unique_ptr<Suite> made(new Suite(std::move(subject)));
  Random random(seed);
  HONE_CHECK(made->read_code());
  HONE_CHECK(made->add_tests(mixed_blocks, simple_blocks, random));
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

}  // namespace hone::superopt
