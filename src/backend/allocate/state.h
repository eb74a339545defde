// What the registers hold at one point. A live value that is in none is in its slot, or a constant.
#pragma once

#include "backend/allocate/liveness.h"

namespace hone::backend {

inline void for_each_reg(Mask mask, const auto& visit) {
  for (; mask != 0; mask &= mask - 1) visit(first_of(mask));
}

struct Holding {
  Value value;
  Reg reg;
  bool is_stored;  // It is in its slot too.
};

using State = std::vector<Holding>;

inline const Holding* find(const State& state, Value value) {
  const auto found = std::ranges::find(state, value, &Holding::value);
  return found == state.end() ? nullptr : &*found;
}

// The state as the allocator goes, and its choice of registers.
class Registers {
 public:
  Registers(const Function& function, const Selection& code, const Liveness& liveness,
            const Rules& rules);

  Reg home(Value value) const { return homes_[value]; }
  Value holder(Reg reg) const { return holders_[reg]; }
  Mask class_of(Value value) const { return rules_.class_of(code_.values[value].type); }
  const Wishes& wishes(Value value) const { return liveness_.wishes[liveness_.webs[value]]; }

  void take(Value value, Reg reg, bool is_stored);
  void release(Reg reg);
  State state() const;

  // Where its web is or has been, or where its use wants it.
  Reg hint(Value value) const;

  // Whether it outlives calls often enough for a register that they keep.
  bool wants_saved(Value value, float frequency) const;

  // One of `free`, if there is any.
  Reg choose(Value value, Mask free, float frequency) const;

  // Of these, the register whose value is needed last.
  Reg farthest(Mask among, uint32_t now) const;

  Mask occupied = 0;
  Mask stored = 0;
  Mask used = 0;               // Anywhere so far.
  Mask awaited = 0;            // By the parameters of the loop.
  std::vector<uint32_t> next;  // By value: the step of its next use.

 private:
  const Function& function_;
  const Selection& code_;
  const Liveness& liveness_;
  const Rules& rules_;
  std::array<Value, kNoReg> holders_ = {};
  std::vector<Reg> homes_;
  std::vector<Reg> last_;  // By web.
};

// Chooses what the registers hold where a block begins, from the blocks before it.
class Entrances {
 public:
  Entrances(const Function& function, const Selection& code, const Liveness& liveness,
            const Rules& rules, Registers& registers);

  void enter(Index block);

  std::vector<State> entries;  // By block.
  std::vector<State> exits;
  std::vector<bool> is_done;

 private:
  struct Candidate {
    Value value;
    Value source;
    uint32_t distance;
    Reg before;
  };

  struct LoopFacts {
    std::array<uint32_t, 2> pressure = {};
    float calls = 0;
    Mask parameters = 0;
  };

  void merge(Index block, std::span<const Edge* const> edges);
  void start_loop(Index block, size_t kind, Mask available);
  void give_saved(std::span<Candidate> chosen, Mask available);
  void place(const Candidate& candidate, Reg reg);
  void note_stored(Index block, std::span<const Edge* const> edges);

  const Function& function_;
  const Selection& code_;
  const Liveness& liveness_;
  const Rules& rules_;
  Registers& registers_;
  std::vector<LoopFacts> loops_;
  std::vector<Candidate> candidates_;
  std::vector<Value> sources_;  // By parameter, on the busiest edge.
  std::vector<Reg> before_;     // By value, on that edge.
  Mask available_ = 0;
};

// Those that the function may allocate.
Mask available_registers(const Function& function, const Rules& rules);

}  // namespace hone::backend
