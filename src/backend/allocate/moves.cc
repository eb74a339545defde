#include "backend/allocate/moves.h"

#include <queue>
#include <ranges>

namespace hone::backend {
namespace {

// The widest value.
constexpr Location kSlotBytes = 16;

Type moved_as(Type type) { return is_integer(type) ? Type::Int64 : std::max(type, Type::Float64); }

// Puts moves that all read the old state into an order.
class Sequencer {
 public:
  Sequencer(const Rules& rules, Mask available, int64_t& spill_bytes)
      : rules_(rules), available_(available), spill_bytes_(spill_bytes) {}

  void add(const Action& move) {
    if (move.kind == Action::Kind::Make || move.from != move.to) pending_.push_back(move);
  }

  void flush(Mask free, std::vector<Action>& into) {
    free_ = free;
    while (!pending_.empty()) {
      const size_t before = pending_.size();
      for (size_t at = 0; at < pending_.size();) {
        if (is_read(pending_[at].to)) {
          ++at;
          continue;
        }
        emit(pending_[at], into);
        pending_.erase(pending_.begin() + static_cast<ptrdiff_t>(at));
      }
      if (pending_.size() == before) break_cycle(into);
    }
  }

 private:
  bool is_read(Location location) const {
    return std::ranges::any_of(pending_, [&](const Action& each) {
      return each.kind == Action::Kind::Move && each.from == location;
    });
  }

  Location spare_slot(size_t number) {
    if (spare_[number] == 0) {
      spill_bytes_ = (spill_bytes_ + kSlotBytes - 1) & -int64_t{kSlotBytes};
      spare_[number] = kNoReg + std::exchange(spill_bytes_, spill_bytes_ + kSlotBytes);
    }
    return spare_[number];
  }

  Reg spare_register(Type type) const {
    Mask free = free_ & rules_.class_of(type);
    while (free != 0 && is_read(first_of(free))) free &= free - 1;
    return first_of(free);
  }

  void emit(const Action& move, std::vector<Action>& into) {
    if (is_register(move.to) || (move.kind == Action::Kind::Move && is_register(move.from))) {
      into.push_back(move);
      return;
    }
    const Reg spare = spare_register(move.type);
    const Reg through = spare == kNoReg ? first_of(available_ & rules_.class_of(move.type)) : spare;
    const Type whole =
        is_integer(move.type) || !rules_.holds(Type::Vector128) ? move.type : Type::Vector128;
    if (spare == kNoReg) into.push_back({Action::Kind::Move, whole, spare_slot(1), through});
    into.push_back({move.kind, move.type, through, move.from});
    into.push_back({Action::Kind::Move, move.type, move.to, through});
    if (spare == kNoReg) into.push_back({Action::Kind::Move, whole, through, spare_slot(1)});
  }

  // Every move that is left is on a cycle.
  void break_cycle(std::vector<Action>& into) {
    Action& move = pending_.front();
    const Reg spare = spare_register(move.type);
    const Location aside = spare == kNoReg ? spare_slot(0) : spare;
    emit({Action::Kind::Move, move.type, aside, move.from}, into);
    move.from = aside;
  }

  const Rules& rules_;
  Mask available_;
  int64_t& spill_bytes_;
  std::vector<Action> pending_;
  Mask free_ = 0;
  std::array<Location, 2> spare_ = {};
};

class Placer {
 public:
  Placer(const Function& function, Selection& code, const Liveness& liveness, const Rules& rules,
         const Decisions& decisions)
      : function_(function),
        code_(code),
        liveness_(liveness),
        decisions_(decisions),
        sequencer_(rules, available_registers(function, rules), made_.spill_bytes),
        store_costs_(code.values.size()),
        slots_(code.values.size()),
        regs_(code.values.size(), kNoReg),
        stamps_(code.values.size(), kNone) {}

  Allocation run() {
    made_.blocks.resize(function_.blocks.size());
    made_.edges.resize(function_.edges.size());
    std::vector<Index> ends;
    for (const Edge& edge : function_.edges) {
      find_crossings(edge);
      ends.push_back(crossings_.size());
    }
    for (const Index block : function_.order) {
      for (const Shuffle& shuffle : decisions_.shuffles[block]) {
        for (const Shift& shift : shifts_of(shuffle))
          note({shift, shift.value}, function_.blocks[block].frequency);
      }
    }
    assign_slots();
    for (const Index block : function_.order) fill(block);
    for (size_t at = 0, edge = 0; edge < ends.size(); ++edge) {
      if (at == ends[edge]) continue;
      for (; at < ends[edge]; ++at) add(crossings_[at]);
      Mask free = decisions_.free;
      for (const Holding& each : decisions_.exits[function_.edges[edge].from])
        free &= ~bit(each.reg);
      for (const Holding& each : decisions_.entries[function_.edges[edge].to])
        free &= ~bit(each.reg);
      sequencer_.flush(free, made_.edges[edge]);
    }
    return std::move(made_);
  }

 private:
  // A shift whose destination may be the slot of another value.
  struct Crossing {
    Shift shift;
    Value into;
  };

  std::span<const Shift> shifts_of(const Shuffle& shuffle) const {
    return std::span(decisions_.shifts).subspan(shuffle.first, shuffle.count);
  }
  Value web(Value value) const { return liveness_.webs[value]; }
  bool is_own_store(const Crossing& crossing) const {
    return crossing.shift.to == kNoReg && web(crossing.into) == web(crossing.shift.value);
  }

  bool is_stored_at_once(Value value) const {
    return store_costs_[value] > 0 &&
           store_costs_[value] >= 0.999F * function_.blocks[code_.values[value].block].frequency;
  }

  void note(const Crossing& crossing, float frequency) {
    const auto [value, to, from] = crossing.shift;
    if (is_own_store(crossing)) store_costs_[value] += std::max(frequency, 1e-30F);
    if (to == kNoReg) need_slot(crossing.into);
    if (from == kNoReg && !code_.is_constant(value)) need_slot(value);
  }

  void need_slot(Value value) {
    if (std::exchange(slots_[web(value)], kNoReg) == 0) spilled_.push_back(web(value));
  }

  void cross(const Edge& edge, const Holding* held, Value source, Value into) {
    const Reg from = held == nullptr ? kNoReg : held->reg;
    const Reg to = regs_[into];
    const bool is_in_slot = !code_.is_constant(source) && web(source) == web(into) &&
                            (held == nullptr || held->is_stored);
    const auto add = [&](Reg where) {
      note(crossings_.emplace_back(Shift{source, where, from}, into), edge.frequency);
    };
    if (to != kNoReg && to != from) add(to);
    if (code_.is_constant(into) || is_in_slot) return;
    if (to == kNoReg || (stored_ & bit(to)) != 0) add(kNoReg);
  }

  void find_crossings(const Edge& edge) {
    const State& exit = decisions_.exits[edge.from];
    const State& entry = decisions_.entries[edge.to];
    stored_ = 0;
    for (const Holding& each : entry) {
      regs_[each.value] = each.reg;
      stored_ |= each.is_stored ? bit(each.reg) : 0;
    }
    for (const Next& each : liveness_.in[edge.to]) stamps_[each.value] = edge.to;
    const std::vector<Ref>& parameters = function_.blocks[edge.to].parameters;
    for (size_t at = 0; at < parameters.size(); ++at) {
      stamps_[parameters[at]] = kNone;
      if (const Value source = edge.arguments[at])
        cross(edge, find(exit, source), source, parameters[at]);
    }
    for (const Holding& each : exit) {
      if (stamps_[each.value] != edge.to) continue;
      cross(edge, &each, each.value, each.value);
      stamps_[each.value] = kNone;
    }
    for (const Holding& each : entry) {
      if (stamps_[each.value] == edge.to) cross(edge, nullptr, each.value, each.value);
    }
    for (const Holding& each : entry) regs_[each.value] = kNoReg;
  }

  // Webs share a slot if one ends before the other starts.
  void assign_slots() {
    std::ranges::sort(spilled_, {},
                      [&](Value each) { return std::pair(liveness_.spans[each].from, each); });
    using Ending = std::pair<uint32_t, Location>;
    std::array<std::priority_queue<Ending, std::vector<Ending>, std::greater<>>, 2> endings;
    for (const Value each : spilled_) {
      const int64_t bytes = width_of(moved_as(code_.values[each].type)) / 8;
      auto& own = endings[std::cmp_equal(bytes, kSlotBytes) ? 1 : 0];
      if (!own.empty() && own.top().first < liveness_.spans[each].from &&
          !function_.returns_twice) {
        slots_[each] = own.top().second;
        own.pop();
      } else {
        const int64_t offset = (made_.spill_bytes + bytes - 1) & -bytes;
        slots_[each] = kNoReg + offset;
        made_.spill_bytes = offset + bytes;
      }
      own.emplace(liveness_.spans[each].to, slots_[each]);
    }
  }

  void add(const Crossing& crossing) {
    const auto [value, to, from] = crossing.shift;
    if (is_own_store(crossing) && is_stored_at_once(value)) return;
    Action move = {Action::Kind::Move, moved_as(code_.values[value].type),
                   to == kNoReg ? slots_[web(crossing.into)] : to, from};
    if (from == kNoReg) move.from = slots_[web(value)];
    if (code_.is_constant(value) && (from == kNoReg || (to != kNoReg && is_integer(move.type))))
      move = {Action::Kind::Make, move.type, move.to, value};
    sequencer_.add(move);
  }

  void store_if_due(Value value, Reg reg, std::vector<Action>& actions) const {
    if (is_stored_at_once(value))
      actions.push_back(
          {Action::Kind::Move, moved_as(code_.values[value].type), slots_[web(value)], reg});
  }

  void fill(Index block) {
    std::vector<Action>& actions = made_.blocks[block];
    const auto [first, count] = code_.ranges[block];
    std::span<const Shuffle> shuffles = decisions_.shuffles[block];
    actions.reserve(count + (2 * shuffles.size()));
    for (const Holding& each : decisions_.entries[block]) {
      if (code_.values[each.value].block == block) store_if_due(each.value, each.reg, actions);
    }
    for (Index step = first; step < first + count; ++step) {
      if (!shuffles.empty() && shuffles[0].step == step) {
        for (const Shift& shift : shifts_of(shuffles[0])) add({shift, shift.value});
        sequencer_.flush(shuffles[0].free & decisions_.free, actions);
        shuffles = shuffles.subspan(1);
      }
      actions.push_back({.kind = Action::Kind::Step, .from = step});
      for (const Mention& result : code_.results(code_.steps[step]))
        store_if_due(result.value, result.reg, actions);
    }
  }

  const Function& function_;
  Selection& code_;
  const Liveness& liveness_;
  const Decisions& decisions_;
  Allocation made_;
  Sequencer sequencer_;
  std::vector<Crossing> crossings_;
  std::vector<float> store_costs_;  // By value: how often it is stored where it is evicted.
  std::vector<Location> slots_;     // By web.
  std::vector<Value> spilled_;
  // For the edge at hand: where its end wants each value, and which are still to be seen to.
  std::vector<Reg> regs_;
  std::vector<Index> stamps_;
  Mask stored_ = 0;
};

// From the registers that are read later to those that are read from here on.
Mask step_back(Selection& code, std::vector<Action>& actions, Mask live, bool drops) {
  for (Action& action : std::views::reverse(actions)) {
    if (action.kind == Action::Kind::Step) {
      const Step& step = code.steps[action.from];
      live &= ~step.clobbers;
      for (const Mention& result : code.results(step)) live &= ~bit(result.reg);
      for (const Mention& use : code.uses(step)) live |= bit(use.reg);
    } else if (is_register(action.to) && (live & bit(action.to)) == 0) {
      if (drops) action.to = kNone;
    } else {
      if (is_register(action.to)) live &= ~bit(action.to);
      if (action.kind == Action::Kind::Move && is_register(action.from)) live |= bit(action.from);
    }
  }
  if (drops) std::erase_if(actions, [](const Action& each) { return each.to == kNone; });
  return live;
}

}  // namespace

Allocation place_moves(const Function& function, Selection& code, const Liveness& liveness,
                       const Rules& rules, const Decisions& decisions) {
  return Placer(function, code, liveness, rules, decisions).run();
}

void drop_dead_moves(const Function& function, Selection& code, Allocation& allocation) {
  std::vector<Mask> live_in(function.blocks.size());
  const auto pass = [&](bool drops) {
    bool has_changed = false;
    for (const Index block : std::views::reverse(function.order)) {
      Mask live = 0;
      for (const Index edge : function.blocks[block].out)
        live |= step_back(code, allocation.edges[edge], live_in[function.edges[edge].to], drops);
      live = step_back(code, allocation.blocks[block], live, drops);
      has_changed |= std::exchange(live_in[block], live) != live;
    }
    return has_changed;
  };
  while (pass(false)) {
  }
  pass(true);
}

}  // namespace hone::backend
