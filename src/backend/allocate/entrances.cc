#include "backend/allocate/state.h"

namespace hone::backend {
namespace {

// Shares of the frequency of a loop's header.
constexpr float kBusy = 0.2F;
constexpr float kCallsOften = 0.4F;
// A value that is used this soon stays in its register, even if most ways in must load it.
constexpr uint32_t kSoon = 16;

}  // namespace

Entrances::Entrances(const Function& function, const Selection& code, const Liveness& liveness,
                     const Rules& rules, Registers& registers)
    : entries(function.blocks.size()),
      exits(function.blocks.size()),
      is_done(function.blocks.size()),
      function_(function),
      code_(code),
      liveness_(liveness),
      rules_(rules),
      registers_(registers),
      loops_(function.loops.size()),
      sources_(code.values.size()),
      before_(code.values.size(), kNoReg),
      available_(available_registers(function, rules)) {
  for (const Index block : function.order) {
    const float frequency = function.blocks[block].frequency;
    for (Index loop = function.blocks[block].loop; loop != kNone;
         loop = function.loops[loop].parent) {
      LoopFacts& facts = loops_[loop];
      facts.calls += frequency * static_cast<float>(liveness.calls[block]);
      if (frequency < kBusy * function.blocks[function.loops[loop].header].frequency) continue;
      for (const size_t kind : {0, 1})
        facts.pressure[kind] = std::max(facts.pressure[kind], liveness.pressure[block][kind]);
    }
  }
}

void Entrances::place(const Candidate& candidate, Reg reg) {
  if ((bit(reg) & registers_.class_of(candidate.value) & ~registers_.occupied) != 0 &&
      registers_.home(candidate.value) == kNoReg)
    registers_.take(candidate.value, reg, false);
}

// As on the busiest way in, without what the others would load in vain.
void Entrances::merge(Index block, std::span<const Edge* const> edges) {
  std::array<float, kNoReg> lacking = {};
  float all = 0;
  for (const Edge* edge : edges.subspan(1)) {
    all += edge->frequency;
    for (const Holding& each : exits[edge->from]) {
      if (before_[each.value] != kNoReg) lacking[before_[each.value]] -= edge->frequency;
    }
  }
  for (const Candidate& each : candidates_) {
    if (each.value != each.source || each.before == kNoReg) continue;
    const float without = all + lacking[each.before];
    if (each.distance < kSoon || 2 * without <= all + edges[0]->frequency) place(each, each.before);
  }
  std::erase_if(candidates_, [](const Candidate& each) { return each.value == each.source; });
  std::ranges::sort(candidates_, {},
                    [](const Candidate& each) { return std::pair(each.distance, each.value); });
  for (const Candidate& each : candidates_) place(each, each.before);
  for (const Candidate& each : candidates_) {
    const bool is_in_slot =
        each.before == kNoReg && liveness_.webs[each.source] == liveness_.webs[each.value];
    if (registers_.home(each.value) != kNoReg || (is_in_slot && each.distance >= kSoon)) continue;
    const Mask own = available_ & registers_.class_of(each.value);
    if ((own & ~registers_.occupied) == 0) {
      const Reg far = registers_.farthest(own, 0);
      if (registers_.next[registers_.holder(far)] > each.distance + kSoon) registers_.release(far);
    }
    place(each, registers_.choose(each.value, own & ~registers_.occupied,
                                  function_.blocks[block].frequency));
  }
}

// To the most used of those that outlive calls.
void Entrances::give_saved(std::span<Candidate> chosen, Mask available) {
  std::vector<Candidate> lasting;
  std::ranges::copy_if(chosen, std::back_inserter(lasting), [&](const Candidate& each) {
    return registers_.wishes(each.value).calls > 0;
  });
  std::ranges::stable_sort(lasting, std::greater(), [&](const Candidate& each) {
    return registers_.wishes(each.value).uses * (code_.is_constant(each.value) ? 0.3F : 1);
  });
  const Mask saved = available & rules_.saved;
  lasting.resize(std::min<size_t>(lasting.size(), std::popcount(saved)));
  for (const Candidate& each : lasting) place(each, first_of(bit(each.before) & saved));
  for (const Candidate& each : lasting) {
    const Mask free = saved & ~registers_.occupied;
    place(each, first_of((free & registers_.used) != 0 ? free & registers_.used : free));
  }
}

// What the loop uses soonest, and then what merely passes through it, as far as there is room.
void Entrances::start_loop(Index block, size_t kind, Mask available) {
  const float frequency = function_.blocks[block].frequency;
  const LoopFacts& facts = loops_[function_.blocks[block].loop];
  std::vector<Candidate> own;
  std::ranges::copy_if(candidates_, std::back_inserter(own), [&](const Candidate& each) {
    return (registers_.class_of(each.value) & available) != 0;
  });
  std::ranges::sort(own, {}, [&](const Candidate& each) {
    const bool is_beyond = each.distance >= kBeyondLoop;
    return std::tuple(is_beyond,
                      is_beyond ? 0
                                : -registers_.wishes(each.value).uses *
                                      (code_.is_constant(each.value) ? 0.5F : 1),
                      each.distance, each.value);
  });
  const int64_t used =
      std::ranges::count_if(own, [](const Candidate& each) { return each.distance < kBeyondLoop; });
  const int64_t count = std::popcount(available);
  int64_t room = count - (facts.pressure[kind] - (std::ssize(own) - used));
  const int64_t taken =
      std::min(count, std::max(used + std::min<int64_t>(room, 0), std::min(used, count / 2)));
  const std::span chosen = std::span(own).first(taken);
  const bool calls = facts.calls > kCallsOften * frequency;
  if (calls) give_saved(chosen, available);
  for (const Candidate& each : chosen) {
    if (each.value == each.source) place(each, each.before);
  }
  for (const Candidate& each : chosen) place(each, each.before);
  room = std::min(room, count - taken);
  for (const Candidate& each : std::span(own).subspan(used)) {
    if (each.before != kNoReg && (!calls || (bit(each.before) & rules_.saved) != 0) && room-- > 0)
      place(each, each.before);
  }
  for (const Candidate& each : chosen) {
    const bool is_lost_anyway = calls &&
                                (each.value == each.source || code_.is_constant(each.value)) &&
                                each.distance > kSoon;
    if (!is_lost_anyway)
      place(each, registers_.choose(each.value, available & ~registers_.occupied, frequency));
  }
}

// A value counts as stored if it is on every way in so far. Later ones are made to agree.
void Entrances::note_stored(Index block, std::span<const Edge* const> edges) {
  registers_.stored = registers_.occupied;
  for (const Edge* edge : edges) {
    for (const Holding& each : exits[edge->from]) {
      if (!each.is_stored) registers_.stored &= ~bit(registers_.home(each.value));
    }
  }
  for (const Value parameter : function_.blocks[block].parameters)
    registers_.stored &= ~bit(registers_.home(parameter));
}

void Entrances::enter(Index block) {
  for_each_reg(registers_.occupied, [&](Reg reg) { registers_.release(reg); });
  const Block& own = function_.blocks[block];
  std::vector<const Edge*> edges;
  for (const Index edge : own.in) {
    if (is_done[function_.edges[edge].from]) edges.push_back(&function_.edges[edge]);
  }
  if (edges.empty()) return;
  std::iter_swap(edges.begin(), std::ranges::max_element(edges, {}, &Edge::frequency));
  for (const Holding& each : exits[edges[0]->from]) before_[each.value] = each.reg;
  for (size_t at = 0; at < own.parameters.size(); ++at)
    sources_[own.parameters[at]] = edges[0]->arguments[at];
  candidates_.clear();
  for (const auto& [value, distance] : liveness_.in[block]) {
    const bool is_parameter = code_.values[value].block == block && !code_.is_constant(value);
    const Value source = is_parameter ? sources_[value] : value;
    candidates_.push_back({value, source, distance, before_[source]});
    registers_.next[value] = distance;
  }
  const bool is_header = own.loop != kNone && function_.loops[own.loop].header == block;
  registers_.awaited = own.loop == kNone || is_header ? 0 : loops_[own.loop].parameters;
  if (is_header) {
    const Mask integers = rules_.class_of(Type::Int64);
    start_loop(block, 0, available_ & integers);
    if ((available_ & ~integers) != 0) start_loop(block, 1, available_ & ~integers);
    for (const Value parameter : own.parameters)
      registers_.awaited |= bit(registers_.home(parameter));
    loops_[own.loop].parameters = registers_.awaited;
  } else {
    merge(block, edges);
  }
  for (const Holding& each : exits[edges[0]->from]) before_[each.value] = kNoReg;
  note_stored(block, edges);
  entries[block] = registers_.state();
}

}  // namespace hone::backend
