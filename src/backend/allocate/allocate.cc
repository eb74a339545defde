#include "backend/allocate/moves.h"

namespace hone::backend {
namespace {

// A value gives up a saved register to one whose next use is this much nearer.
constexpr uint32_t kMuchNearer = 200;

class Allocator {
 public:
  Allocator(const Function& function, Selection& code, const Rules& rules)
      : function_(function),
        code_(code),
        rules_(rules),
        liveness_(find_liveness(function, code)),
        registers_(function, code, liveness_, rules),
        available_(available_registers(function, rules)) {}

  Allocation run() {
    Entrances entrances(function_, code_, liveness_, rules_, registers_);
    made_.shuffles.resize(function_.blocks.size());
    for (const Index block : function_.order) {
      entrances.enter(block);
      frequency_ = function_.blocks[block].frequency;
      const auto [first, count] = code_.ranges[block];
      for (now_ = 0; now_ < count; ++now_) {
        const Index shifts = made_.shifts.size();
        const Mask before = registers_.occupied;
        allocate(code_.steps[first + now_]);
        if (made_.shifts.size() != shifts)
          made_.shuffles[block].push_back({first + now_, shifts,
                                           static_cast<Index>(made_.shifts.size() - shifts),
                                           ~(before | written_)});
      }
      entrances.exits[block] = registers_.state();
      entrances.is_done[block] = true;
    }
    made_.entries = std::move(entrances.entries);
    made_.exits = std::move(entrances.exits);
    made_.free = available_ & (~rules_.saved | registers_.used);
    return place_moves(function_, code_, liveness_, rules_, made_);
  }

 private:
  // Where the value was before the step's shifts.
  Reg origin(Value value) const {
    const auto moved = std::ranges::find(origins_, value, &std::pair<Value, Reg>::first);
    return moved == origins_.end() ? registers_.home(value) : moved->second;
  }

  void copy(Value value, Reg to) {
    written_ |= bit(to);
    registers_.used |= bit(to);
    if (const Reg from = origin(value); from != to) made_.shifts.push_back({value, to, from});
  }

  void leave(Value value) {
    origins_.emplace_back(value, origin(value));
    if (registers_.home(value) != kNoReg) registers_.release(registers_.home(value));
  }

  // Its copy in the register becomes its home.
  void settle(Value value, Reg to) {
    const Reg from = registers_.home(value);
    const bool is_stored = from == kNoReg || (registers_.stored & bit(from)) != 0;
    leave(value);
    registers_.take(value, to, is_stored);
  }

  void evict(Reg reg) {
    const Value value = registers_.holder(reg);
    if ((registers_.stored & bit(reg)) == 0) made_.shifts.push_back({value, kNoReg, origin(value)});
    leave(value);
  }

  Reg obtain(Value value, Mask forbidden) {
    const Mask allowed = available_ & registers_.class_of(value) & ~forbidden;
    if ((allowed & ~registers_.occupied) == 0) {
      const Reg far = registers_.farthest(allowed, now_);
      if (far == kNoReg) throw Unsupported("an instruction needs more registers than there are");
      evict(far);
    }
    return registers_.choose(value, allowed & ~registers_.occupied, frequency_);
  }

  // The step takes the register of a value that lives on.
  void rescue(Reg reg, bool is_call) {
    const Value value = registers_.holder(reg);
    const Mask allowed = available_ & registers_.class_of(value) & ~(lost_ | locked_);
    Mask free = allowed & ~registers_.occupied;
    const float entries = function_.blocks[function_.order[0]].frequency;
    const bool is_stored = (registers_.stored & bit(reg)) != 0;
    if (is_call && (frequency_ < 0.3F * entries || is_stored)) free &= registers_.used;
    if (free == 0 && is_call && !is_stored) {
      const Reg far = registers_.farthest(allowed, now_);
      if (far != kNoReg && registers_.next[registers_.holder(far)] >
                               uint64_t{registers_.next[value]} + kMuchNearer) {
        evict(far);
        free = bit(far);
      }
    }
    if (free == 0 || (code_.is_constant(value) && (is_call || !code_.values[value].is_for_loop))) {
      evict(reg);
      return;
    }
    const Reg to = registers_.choose(value, free, frequency_);
    copy(value, to);
    settle(value, to);
    locked_ |= bit(to);
  }

  void rescue_all(Mask endangered, bool is_call) {
    while (endangered != 0) {
      Reg nearest = first_of(endangered);
      for_each_reg(endangered, [&](Reg reg) {
        if (registers_.next[registers_.holder(reg)] < registers_.next[registers_.holder(nearest)])
          nearest = reg;
      });
      endangered &= ~bit(nearest);
      rescue(nearest, is_call);
    }
  }

  // So that the operand that is overwritten is one that dies, or is where the result should be.
  void commute(std::span<Mention> uses, const Mention& result) {
    Mention& tied = uses[uses[0].is_tied ? 0 : 1];
    Mention& other = uses[uses[0].is_tied ? 1 : 0];
    if (!tied.is_tied || other.next != kNever) return;
    const Reg hint = registers_.hint(result.value);
    if (tied.next == kNever && (hint == kNoReg || registers_.home(other.value) != hint)) return;
    std::swap(tied.value, other.value);
    std::swap(tied.next, other.next);
  }

  // Returns the registers that hold another value than they will at the step.
  Mask place_fixed(std::span<Mention> uses) {
    Mask displaced = 0;
    for (Mention& use : uses) {
      if (use.fixed == kNoReg) continue;
      use.reg = use.fixed;
      copy(use.value, use.reg);
      locked_ |= bit(use.reg);
      if (registers_.home(use.value) != use.reg) displaced |= bit(use.reg);
    }
    return displaced;
  }

  static bool may_overwrite(std::span<const Mention> uses, const Mention& tied) {
    return std::ranges::none_of(uses, [&](const Mention& use) {
      return &use != &tied && use.value == tied.value && use.is_late;
    });
  }

  void place_free(std::span<Mention> uses, Mask displaced) {
    const auto forbidden = [&](const Mention& use) {
      return displaced | (use.is_late || use.is_tied ? lost_ : 0);
    };
    for (Mention& use : uses) {
      const Reg home = registers_.home(use.value);
      if (use.fixed != kNoReg || home == kNoReg || (forbidden(use) & bit(home)) != 0) continue;
      locked_ |= bit(home);
      if (!use.is_tied) use.reg = home;
    }
    for (Mention& use : uses) {
      if (use.reg != kNoReg || use.is_tied) continue;
      if (const Reg home = registers_.home(use.value);
          home == kNoReg || (forbidden(use) & bit(home)) != 0) {
        const Reg to = obtain(use.value, forbidden(use) | locked_);
        copy(use.value, to);
        settle(use.value, to);
      }
      use.reg = registers_.home(use.value);
      locked_ |= bit(use.reg);
    }
  }

  void place_tied(std::span<Mention> uses, Mention& use, Value result, Mask displaced) {
    const Reg home = registers_.home(use.value);
    const bool can_stay =
        home != kNoReg && ((displaced | lost_) & bit(home)) == 0 && may_overwrite(uses, use);
    const bool yields = can_stay && use.next != kNever && registers_.hint(result) == home &&
                        (registers_.awaited & bit(home)) != 0;
    if (can_stay && (use.next == kNever || yields)) {
      use.reg = home;
    } else {
      use.reg = obtain(result, lost_ | locked_ | bit(home));
      copy(use.value, use.reg);
    }
    locked_ |= bit(use.reg);
    lost_ |= bit(use.reg);
  }

  void place_results(std::span<Mention> uses, std::span<Mention> results) {
    Mask late = 0;
    Mask all = 0;
    for (const Mention& use : uses) {
      late |= use.is_late ? bit(use.reg) : 0;
      all |= bit(use.reg);
    }
    Mask taken = lost_;
    for (Mention& result : results) {
      result.reg =
          result.is_tied ? std::ranges::find_if(uses, &Mention::is_tied)->reg : result.fixed;
      if (result.reg == kNoReg)
        result.reg = obtain(
            result.value, taken | (result.is_late ? all : late) | (locked_ & registers_.occupied));
      taken |= bit(result.reg);
    }
    for (const Mention& result : results) {
      registers_.used |= bit(result.reg);
      registers_.next[result.value] = result.next;
      if (result.next != kNever) registers_.take(result.value, result.reg, false);
    }
  }

  void allocate(const Step& step) {
    const std::span<Mention> uses = code_.uses(step);
    const std::span<Mention> results = code_.results(step);
    origins_.clear();
    locked_ = written_ = 0;
    lost_ = step.clobbers;
    for (const Mention& result : results) lost_ |= bit(result.fixed);
    if (step.variant != nullptr && step.variant->commutes && uses.size() == 2)
      commute(uses, results[0]);
    for (const Mention& use : uses) registers_.next[use.value] = now_;
    const Mask displaced = place_fixed(uses);
    place_free(uses, displaced);
    for (Mention& use : uses) {
      if (use.is_tied && use.fixed == kNoReg)
        place_tied(uses, use, std::ranges::find_if(results, &Mention::is_tied)->value, displaced);
    }
    for (const Mention& use : uses) {
      registers_.next[use.value] = use.next;
      if (use.next == kNever) leave(use.value);
    }
    rescue_all((lost_ | displaced) & registers_.occupied, step.op == Op::Call);
    place_results(uses, results);
  }

  const Function& function_;
  Selection& code_;
  const Rules& rules_;
  const Liveness liveness_;
  Registers registers_;
  const Mask available_;
  Decisions made_;
  float frequency_ = 0;
  uint32_t now_ = 0;

  // For the step at hand.
  Mask locked_ = 0;   // They must keep what they have until it runs.
  Mask lost_ = 0;     // It overwrites them.
  Mask written_ = 0;  // By its shifts.
  std::vector<std::pair<Value, Reg>> origins_;
};

}  // namespace

Allocation allocate(const Function& function, Selection& code, const Rules& rules) {
  Allocation allocation = Allocator(function, code, rules).run();
  drop_dead_moves(function, code, allocation);
  return allocation;
}

}  // namespace hone::backend
