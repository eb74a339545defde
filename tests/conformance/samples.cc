#include "samples.h"

#include <algorithm>

#include "machine/formula.h"
#include "term/batch.h"
#include "term/operations.h"

namespace hone::conformance {
namespace {

using machine::Cell;
using machine::Instruction;
using machine::Operand;
using machine::State;

constexpr uint64_t kWindowBytes = 8 * HONE_WINDOW_WORDS;
constexpr int kInstanceTries = 500;
constexpr int kStateTries = 40;

uint64_t window_offset(Random& random) {
  return 32 + (random.chance(0.7) ? 32 * random.below(2) : random.below(32));
}

// Runs of ones in a repeated pattern, or a short number that is moved up, as encodings have them.
uint64_t patterned(Random& random) {
  const unsigned period = 2U << random.below(6);
  const uint64_t runs = term::ones(1 + random.below(period)) * (~uint64_t{0} / term::ones(period));
  const uint64_t moved = random.below(1 << 16) << (16 * random.below(4));
  return random.pick(std::array{std::rotl(runs, static_cast<int>(random.below(64))), moved, ~moved,
                                term::deposit(random.next(), ~uint64_t{0} / 255) * 255});
}

Operand some_integer(const machine::Type& type, Random& random) {
  if (type.reach != 0) return {0, 1};
  if (type.ranges.empty() || (type.may_be_symbol && random.chance(0.1)))
    return random.chance(0.5) ? Operand{0, 1}
                              : Operand{type.may_have_offset ? window_offset(random) & -16 : 0, 0};
  const auto [first, last] = random.pick(type.ranges);
  uint64_t value =
      term::corner_value(random, random.chance(0.5) ? type.width : std::min(32U, type.width));
  if (type.may_be_symbol && random.chance(0.1)) value = HONE_WINDOW + window_offset(random);
  if (type.condition && random.chance(0.5)) value = patterned(random);
  const auto span = static_cast<unsigned __int128>(last - first) + 1;
  const uint64_t above = value - static_cast<uint64_t>(first);
  return {static_cast<uint64_t>(first + static_cast<__int128>(above % span)) &
          term::ones(type.width)};
}

Operand some_admitted(const machine::Type& type, Random& random) {
  Operand operand = some_integer(type, random);
  for (int tries = 0; tries < kInstanceTries && type.condition && !fits(type, operand.value);
       ++tries)
    operand = some_integer(type, random);
  return operand;
}

// Operands often share a register, with each other or with those that instructions imply.
Instruction some_instance(const machine::Shape& shape, Random& random) {
  Instruction instruction = {&shape, {}};
  const size_t most = random.chance(0.3) ? 3 : SIZE_MAX;
  for (const machine::Type* type : shape.operands) {
    if (!type->view) {
      instruction.operands.push_back(some_admitted(*type, random));
      continue;
    }
    const machine::View& view = *type->view;
    const std::vector<std::string>& names = view.names;
    size_t index = random.below(std::min(most, names.size()));
    while (names[index].empty()) index = random.below(names.size());
    instruction.operands.push_back({view.first + (index * view.stride)});
  }
  return instruction;
}

class Placer {
 public:
  Placer(const Instruction& instruction, const State& background, Random& random)
      : instruction_(instruction),
        effects_(instruction.shape->effects()),
        widths_(instruction.shape->description->cell_widths),
        background_(background),
        random_(random) {
    for (const machine::Input& input : effects_.inputs) {
      const auto is_it = [&](const auto& feature) {
        return feature.second == instruction.cell(input.place);
      };
      if (input.source == machine::Source::Cell &&
          std::ranges::none_of(instruction.shape->description->features, is_it))
        read_.push_back(instruction.cell(input.place));
    }
  }

  std::optional<State> some_state() {
    for (int tries = 0; tries < kStateTries; ++tries) {
      State state = background_;
      for (const Cell cell : read_) state.cells[cell] = some_value(state, widths_[cell]);
      for (uint64_t at = 0; !effects_.accesses.empty() && at < kWindowBytes; at += 8)
        state.memory.store(HONE_WINDOW + at, 8, some_value(state, term::kMaxWidth));
      if (place(state)) return state;
    }
    return {};
  }

 private:
  uint64_t some_value(const State& state, unsigned width) {
    if (const auto& form = instruction_.shape->description->convention.float_form;
        form && instruction_.shape->has_vectors() && width == term::kMaxWidth &&
        random_.chance(0.6))
      return (*form)(term::corner_value(random_, 32));
    if (read_.empty() || random_.chance(0.8)) return term::corner_value(random_, width);
    const uint64_t other = state.cells[random_.pick(read_)];
    const uint64_t near[] = {other,  other,  other + 1,
                             -other, ~other, other ^ (uint64_t{1} << random_.below(width))};
    return random_.pick(near) & term::ones(width);
  }

  machine::Outcome outcome(State state) const {
    return interpret(instruction_, {kAddresses}, state);
  }

  // Changes one register or loaded word at a time, and sees whether that helped.
  bool place(State& state) {
    if (effects_.accesses.empty() && effects_.transfer == machine::Transfer::None) return true;
    for (int steps = 0; steps < 12; ++steps) {
      const machine::Outcome now = outcome(state);
      const auto stray = std::ranges::find_if(now.touched, [](const machine::Touch& touch) {
        return touch.address - HONE_WINDOW > kWindowBytes - touch.bytes;
      });
      if (stray == now.touched.end() && now.target.value_or(HONE_STUBS) == HONE_STUBS) return true;
      const auto load = std::ranges::find(now.touched, false, &machine::Touch::is_store);
      if (stray == now.touched.end() && load != now.touched.end()) {
        state.memory.store(load->address, 8, HONE_STUBS);
        continue;
      }
      if (read_.empty()) return false;
      const Cell cell = random_.pick(read_);
      if (widths_[cell] != term::kMaxWidth) continue;
      uint64_t& value = state.cells[cell];
      if (stray == now.touched.end()) {
        value = HONE_STUBS;
        continue;
      }
      ++value;
      const auto slope = static_cast<int64_t>(
          outcome(state).touched[stray - now.touched.begin()].address - stray->address);
      --value;
      if (slope > 0)
        value +=
            static_cast<int64_t>(HONE_WINDOW + window_offset(random_) - stray->address) / slope;
    }
    return false;
  }

  const Instruction& instruction_;
  const machine::Effects& effects_;
  const std::vector<uint8_t>& widths_;
  const State& background_;
  Random& random_;
  std::vector<Cell> read_;
};

}  // namespace

std::optional<Sample> sample(const machine::Shape& shape, const assembly::Assembler& assembler,
                             size_t states, Random& random) {
  State background;
  for (const unsigned width : shape.description->cell_widths)
    background.cells.push_back(random.next() & term::ones(width));
  for (const auto& [name, cell] : shape.description->features)
    background.cells[cell] = assembler.has(name) ? 1 : 0;
  for (int tries = 0; tries < kInstanceTries; ++tries) {
    Sample made = {some_instance(shape, random), 0, {}};
    const auto cost = assembler.cost(made.instruction);
    if (!cost) continue;
    made.bytes = cost->bytes;
    Placer placer(made.instruction, background, random);
    for (size_t misses = 0; made.states.size() < states && misses <= made.states.size();) {
      if (auto state = placer.some_state()) {
        made.states.push_back(std::move(*state));
      } else {
        ++misses;
      }
    }
    if (made.states.size() == states) return made;
  }
  return {};
}

}  // namespace hone::conformance
