#include "superopt/samples.h"

#include <set>

#include "term/batch.h"

namespace hone::superopt {
namespace {

using term::kMaxWidth;
using term::ones;

constexpr uint64_t kStack = 0x7ffc'0000'0000;
constexpr uint64_t kMaxFrameBytes = 1 << 20;

std::optional<size_t> line_at(const machine::Listing& listing, const machine::Instruction& jump) {
  const auto target = direct_target(jump);
  if (!target || target->symbol == machine::kNoSymbol) return {};
  return listing.symbols[target->symbol].line;
}

}  // namespace

std::vector<uint64_t> Sampler::registers(Random& random, const Draw& draw) const {
  const machine::Description& description = subject_.repertoire->description;
  std::vector<uint64_t> cells;
  cells.reserve(description.cell_widths.size());
  for (const unsigned width : description.cell_widths) cells.push_back(random.next() & ones(width));
  for (const std::string& feature : subject_.repertoire->features)
    cells[description.features.at(feature)] = 1;
  for (const machine::Port& port : subject_.interface.inputs) {
    if (!port.cell) continue;
    const uint64_t value = draw(port.width) & ones(port.width) & -port.alignment;
    const uint64_t mask = ones(std::max(port.width, port.extended_to)) << port.low;
    const uint64_t extended = as_held(description.convention, port, value);
    cells[*port.cell] = (cells[*port.cell] & ~mask) | ((extended << port.low) & mask);
  }
  if (!subject_.is_region)
    cells[description.convention.stack.cell] = kStack - description.convention.return_address_bytes;
  return cells;
}

uint64_t Sampler::first_value(uint64_t address, unsigned bytes, const Recall& recall) const {
  const auto symbol = layout_.symbol_at(address);
  if (!symbol) return recall(address, bytes);
  const std::optional<std::string>& constant = subject_.listing->symbols[*symbol].constant;
  const uint64_t offset = address - layout_.symbols[*symbol];
  if (!constant || offset >= constant->size()) return recall(address, bytes);
  uint64_t value = 0;
  for (size_t at = std::min<size_t>(bytes, constant->size() - offset); at-- > 0;)
    value = (value << 8) | static_cast<uint8_t>((*constant)[offset + at]);
  return value;
}

// False unless the accesses are to one address, which a program could have.
bool Sampler::note(std::span<const machine::Touch> touched, uint64_t stack,
                   Sample::Visit& visit) const {
  if (touched.empty()) return true;
  const auto [address, bytes, is_store] = touched[0];
  visit.touch = {address, bytes, std::ranges::any_of(touched, &machine::Touch::is_store)};
  visit.is_in_frame = !subject_.is_region && stack - 1 - address < kMaxFrameBytes;
  const uint64_t lowest = subject_.repertoire->description.convention.lowest_address;
  return touched.back().address == address &&
         (subject_.is_region || address - lowest < -((2 * lowest) + bytes));
}

std::optional<Sample> Sampler::run(const machine::Listing& listing, size_t entry,
                                   std::vector<uint64_t> cells, const Recall& recall) const {
  const machine::Convention& convention = subject_.repertoire->description.convention;
  const uint64_t stack = cells[convention.stack.cell];
  Sample sample = {{cells}, {std::move(cells)}, {}};
  std::set<uint64_t> seen;
  const auto reach = [&](uint64_t address, unsigned bytes) {
    const uint64_t value = first_value(address, bytes, recall);
    for (unsigned at = 0; at < bytes; ++at) {
      if (!seen.insert(address + at).second) continue;
      sample.before.memory.store(address + at, 1, value >> (8 * at));
      sample.after.memory.store(address + at, 1, value >> (8 * at));
    }
  };
  const machine::Surroundings surroundings = {.symbols = layout_.symbols, .reach = reach};
  for (std::optional<size_t> at = entry; at && sample.visits.size() < listing.lines.size();) {
    const auto& instruction = listing.lines[*at].instruction;
    if (!instruction) return subject_.is_region ? std::optional(std::move(sample)) : std::nullopt;
    const machine::Effects& effects = instruction->shape->effects();
    const bool may_return = effects.transfer == machine::Transfer::Return;
    if (effects.always_returns()) return sample;
    const machine::Outcome outcome = interpret(*instruction, surroundings, sample.after);
    if (may_return && outcome.target) return sample;
    if (outcome.traps ||
        !note(outcome.touched, stack, sample.visits.emplace_back(*at, std::nullopt)))
      return {};
    at = outcome.target ? line_at(listing, *instruction) : *at + 1;
  }
  return {};
}

Draw draws(Random& random, size_t kind, std::span<const uint64_t> constants) {
  return [&random, kind, constants, earlier = std::vector<uint64_t>()](unsigned width) mutable {
    const uint64_t nudge = random.below(2) == 0 ? 0 : random.below(3) - 1;
    uint64_t value = random.next();
    if (kind == 1)
      value = random.below(2) == 0 ? value : (value & ones(width)) >> random.below(width);
    if (kind == 1 && random.below(3) == 0) value = random.below(3) - 1;
    if (kind >= 2) value = term::corner_value(random, width);
    if (kind == 3 && random.below(2) == 0 && !earlier.empty()) {
      const uint64_t other = random.pick(earlier);
      value = random.below(3) == 0 ? other ^ (value & ones(1 + random.below(kMaxWidth / 2)))
                                   : other + nudge;
    } else if (kind == 3 && random.below(2) == 0 && !constants.empty()) {
      value = (random.pick(constants) * (random.below(2) == 0 ? 1 : random.below(64))) + nudge;
    }
    earlier.push_back(value & ones(width));
    return value & ones(width);
  };
}

}  // namespace hone::superopt
