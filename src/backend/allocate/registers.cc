#include "backend/allocate/state.h"

namespace hone::backend {
namespace {

constexpr size_t kMaxHeirs = 6;
// A value that outlives calls less often than this, for each time that it is made, is cheaper to
// store at them.
constexpr float kCallsWorthSaving = 0.3F;

}  // namespace

Mask available_registers(const Function& function, const Rules& rules) {
  const machine::Convention& convention = rules.description().convention;
  Mask mask = term::ones(rules.cells.size());
  if (function.keeps_frame_pointer) mask &= ~bit(rules.registers[convention.frame_pointer.cell]);
  if (function.moves_stack) mask &= ~bit(rules.registers[convention.base_pointer.cell]);
  return mask;
}

Registers::Registers(const Function& function, const Selection& code, const Liveness& liveness,
                     const Rules& rules)
    : next(code.values.size(), kNever),
      function_(function),
      code_(code),
      liveness_(liveness),
      rules_(rules),
      homes_(code.values.size(), kNoReg),
      last_(code.values.size(), kNoReg) {}

void Registers::take(Value value, Reg reg, bool is_stored) {
  holders_[reg] = value;
  homes_[value] = reg;
  last_[liveness_.webs[value]] = reg;
  occupied |= bit(reg);
  used |= bit(reg);
  stored = is_stored || code_.is_constant(value) ? stored | bit(reg) : stored & ~bit(reg);
}

void Registers::release(Reg reg) {
  homes_[holders_[reg]] = kNoReg;
  occupied &= ~bit(reg);
}

State Registers::state() const {
  State state;
  state.reserve(std::popcount(occupied));
  for_each_reg(occupied,
               [&](Reg reg) { state.push_back({holders_[reg], reg, (stored & bit(reg)) != 0}); });
  return state;
}

Reg Registers::hint(Value value) const {
  for (size_t count = 0; value != 0 && count < kMaxHeirs; ++count) {
    const Value web = liveness_.webs[value];
    if (last_[web] != kNoReg) return last_[web];
    if (wishes(value).reg != kNoReg) return wishes(value).reg;
    value = liveness_.wishes[value].heir;
  }
  return kNoReg;
}

bool Registers::wants_saved(Value value, float frequency) const {
  if (code_.is_constant(value) && !code_.values[value].is_for_loop) return false;
  for (size_t count = 0; value != 0 && count < kMaxHeirs; ++count) {
    if (wishes(value).calls > kCallsWorthSaving * frequency) return true;
    value = liveness_.webs[value] == value ? liveness_.wishes[value].heir : 0;
  }
  return false;
}

Reg Registers::choose(Value value, Mask free, float frequency) const {
  free &= class_of(value);
  const Mask saved = rules_.saved;
  // The first use of a saved register costs a store and a load at each entry.
  const Mask cheap =
      wishes(value).calls >= kCallsWorthSaving * function_.blocks[function_.order[0]].frequency
          ? saved
          : saved & used;
  const Mask lasting = wants_saved(value, frequency) ? free & cheap : 0;
  const Mask hinted = bit(hint(value)) & free;
  const Mask calm = ~wishes(value).avoided;
  for (const Mask each :
       {hinted & lasting, lasting & used & ~awaited, lasting & ~awaited, lasting, hinted & calm,
        free & ~saved & calm & ~awaited, free & used & calm & ~awaited, hinted,
        free & ~saved & ~awaited, free & ~saved, free & used}) {
    if (each != 0) return first_of(each);
  }
  return first_of(free);
}

Reg Registers::farthest(Mask among, uint32_t now) const {
  Reg best = kNoReg;
  uint64_t most = 0;
  for_each_reg(among & occupied, [&](Reg reg) {
    const uint64_t distance = uint64_t{next[holders_[reg]]} - now + 1;
    const uint64_t worth =
        distance * (code_.is_constant(holders_[reg]) ? 4 : 2 + ((stored >> reg) & 1));
    if (worth > most) std::tie(best, most) = std::pair(reg, worth);
  });
  return best;
}

}  // namespace hone::backend
