#include "machine/interpreter.h"

namespace hone::machine {
namespace {

using term::ones;

struct Interpreter {
  const Surroundings& surroundings;
  State& state;
  Outcome outcome = {};

  uint64_t read(Cell cell) const { return state.cells[cell]; }
  uint64_t undefined(unsigned width) const { return surroundings.undefined() & ones(width); }
  uint64_t next() const { return surroundings.next; }
  void trap(uint64_t holds) { outcome.traps = holds != 0; }

  uint64_t integer(Operand operand, unsigned width) const {
    return integer_value(operand, width, surroundings.symbols);
  }

  static uint64_t compute(const term::Node& node, unsigned from, std::span<const uint64_t> values) {
    return term::evaluate(node, from, values);
  }

  uint64_t load(uint64_t address, unsigned offset, unsigned width) const {
    surroundings.reach(address + offset, width / 8);
    return state.memory.load(address + offset, width / 8);
  }

  void store(uint64_t address, unsigned offset, uint64_t value, unsigned width) {
    surroundings.reach(address + offset, width / 8);
    state.memory.store(address + offset, width / 8, value);
  }

  void access(uint64_t address, unsigned bytes, bool is_store) {
    outcome.touched.push_back({address, bytes, is_store});
  }

  void write(Cell cell, unsigned low, uint64_t value, unsigned width) {
    state.cells[cell] = (state.cells[cell] & ~(ones(width) << low)) | (value << low);
  }

  void transfer(uint64_t holds, uint64_t target) {
    if (holds != 0) outcome.target = target;
  }
};

}  // namespace

uint64_t Memory::load(uint64_t address, unsigned bytes) const {
  const unsigned here = std::min<unsigned>(bytes, kPageBytes - (address % kPageBytes));
  uint64_t value = here == bytes ? 0 : load(address + here, bytes - here);
  const auto page = pages_.find(address / kPageBytes);
  if (page == pages_.end()) return value << (8 * here % term::kMaxWidth);
  for (unsigned at = here; at-- > 0;)
    value = (value << 8) | page->second[(address % kPageBytes) + at];
  return value;
}

void Memory::store(uint64_t address, unsigned bytes, uint64_t value) {
  const unsigned here = std::min<unsigned>(bytes, kPageBytes - (address % kPageBytes));
  auto& page = pages_[address / kPageBytes];
  for (unsigned at = 0; at < here; ++at, value >>= 8) page[(address % kPageBytes) + at] = value;
  if (here != bytes) store(address + here, bytes - here, value);
}

uint64_t integer_value(Operand operand, unsigned width, std::span<const uint64_t> symbols) {
  return (operand.value + (operand.symbol == kNoSymbol ? 0 : symbols[operand.symbol])) &
         ones(width);
}

Outcome interpret(const Instruction& instruction, const Surroundings& surroundings, State& state) {
  Interpreter interpreter = {surroundings, state};
  std::vector<uint64_t> values;
  execute(instruction, interpreter, values);
  return std::move(interpreter.outcome);
}

}  // namespace hone::machine
