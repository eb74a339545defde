#include "backend/allocate/liveness.h"

#include <ranges>

namespace hone::backend {
namespace {

constexpr uint32_t kFarthest = 1U << 30;
// An edge that is taken once in n + 1 times is n times this long.
constexpr float kUnlikely = 8;
constexpr float kMostUnlikely = 4000;

// The values that are live, with their distances.
class LiveSet {
 public:
  explicit LiveSet(size_t values) : places_(values, kNone) {}

  uint32_t distance(Value value) const {
    return places_[value] == kNone ? kNever : members[places_[value]].distance;
  }

  // Returns whether it is new.
  bool lower(Value value, uint32_t distance) {
    if (places_[value] != kNone) {
      members[places_[value]].distance = std::min(members[places_[value]].distance, distance);
      return false;
    }
    places_[value] = members.size();
    members.push_back({value, distance});
    return true;
  }

  void erase(Value value) {
    if (places_[value] == kNone) return;
    members[places_[value]] = members.back();
    places_[members.back().value] = places_[value];
    members.pop_back();
    places_[value] = kNone;
  }

  void clear() {
    for (const Next& each : members) places_[each.value] = kNone;
    members.clear();
  }

  std::vector<Next> members;

 private:
  std::vector<Index> places_;
};

class Finder {
 public:
  Finder(const Function& function, Selection& code)
      : function_(function),
        code_(code),
        live_(code.values.size()),
        ends_(code.values.size()),
        places_(code.values.size()),
        is_passed_(code.values.size()),
        ranks_(function.blocks.size()) {
    made_.in.resize(function.blocks.size());
    made_.pressure.resize(function.blocks.size());
    made_.calls.resize(function.blocks.size());
    made_.wishes.resize(code.values.size());
    made_.spans.resize(code.values.size());
    for (Index rank = 0; const Index block : function.order) {
      ranks_[block] = rank++;
      for (Index at = 0; const Value parameter : function.blocks[block].parameters) {
        places_[parameter] = at++;
        is_passed_[parameter] = 1;
      }
    }
    for (const Edge& edge : function.edges) {
      has_cycles_ |= goes_back(edge);
      for (const Value argument : edge.arguments) is_passed_[argument] = 1;
    }
  }

  Liveness run() {
    for (bool has_grown = has_cycles_; std::exchange(has_grown, false);) {
      for (const Index block : std::views::reverse(function_.order)) has_grown |= flow(block);
    }
    uint32_t end = 2 * (code_.steps.size() + (2 * function_.order.size()));
    for (const Index block : std::views::reverse(function_.order)) end = survey(block, end);
    join_webs(function_, code_, std::move(pieces_), made_);
    return std::move(made_);
  }

 private:
  bool goes_back(const Edge& edge) const { return ranks_[edge.to] <= ranks_[edge.from]; }

  uint32_t length_of(const Edge& edge) const {
    const Block& from = function_.blocks[edge.from];
    const unsigned depth = function_.depth(edge.from);
    const bool enters = function_.blocks[edge.to].loop != kNone &&
                        function_.loops[function_.blocks[edge.to].loop].header == edge.to &&
                        !goes_back(edge);
    const unsigned left = depth - std::min(depth, function_.depth(edge.to) - (enters ? 1 : 0));
    const float odds = (from.frequency / std::max(edge.frequency, 1e-30F)) - 1;
    return (std::min(left, 100U) * kBeyondLoop) +
           static_cast<uint32_t>(std::clamp(kUnlikely * odds, 0.0F, kMostUnlikely));
  }

  void add_live_out(const Edge& edge, uint32_t start) {
    const uint32_t length = start + length_of(edge);
    for (const auto& [value, distance] : made_.in[edge.to]) {
      const ValueFacts& facts = code_.values[value];
      Value own = value;
      if (facts.block == edge.to) {
        if (facts.is_for_loop && !goes_back(edge)) continue;
        if (!facts.is_for_loop) own = edge.arguments[places_[value]];
        if (own == 0 || (own != value && code_.is_constant(own))) continue;
      }
      live_.lower(own, std::min(length + distance, kFarthest));
    }
  }

  void start(Index block) {
    live_.clear();
    for (const Index edge : function_.blocks[block].out)
      add_live_out(function_.edges[edge], code_.ranges[block].second);
  }

  bool finish(Index block) {
    for (const Value parameter : function_.blocks[block].parameters)
      live_.lower(parameter, kFarthest);
    std::vector<Next>& in = made_.in[block];
    const size_t before = in.size();
    in.clear();
    in.reserve(live_.members.size());
    for (const Next& each : live_.members) {
      if (!code_.is_constant(each.value) || code_.values[each.value].is_for_loop)
        in.push_back(each);
    }
    return in.size() != before;
  }

  bool flow(Index block) {
    start(block);
    const std::span<Step> steps = code_.steps_of(block);
    for (uint32_t at = steps.size(); at-- > 0;) {
      for (const Mention& result : code_.results(steps[at])) live_.erase(result.value);
      for (const Mention& use : code_.uses(steps[at])) live_.lower(use.value, at);
    }
    return finish(block);
  }

  void close(Value value, uint32_t from) {
    Span& span = made_.spans[value];
    span = {std::min(span.from, from), std::max(span.to, ends_[value])};
    if (is_passed_[value] != 0) pieces_.emplace_back(value, Span{from, ends_[value]});
  }

  size_t kind_of(Value value) const { return is_integer(code_.values[value].type) ? 0 : 1; }

  void note_clobbers(Index block, const Step& step) {
    Mask lost = step.clobbers;
    for (const Mention& each : code_.uses(step)) lost |= bit(each.fixed);
    for (const Mention& each : code_.results(step)) lost |= bit(each.fixed);
    if (lost == 0) return;
    made_.calls[block] += step.op == Op::Call ? 1 : 0;
    for (const Next& each : live_.members) {
      if (step.op == Op::Call) {
        made_.wishes[each.value].calls += function_.blocks[block].frequency;
      } else if (step.op != Op::Entry) {
        made_.wishes[each.value].avoided |= lost;
      }
    }
  }

  void note_uses(Index block, const Step& step, uint32_t at, uint32_t position) {
    for (Mention& use : code_.uses(step)) use.next = live_.distance(use.value);
    for (const Mention& use : code_.uses(step)) {
      Wishes& wishes = made_.wishes[use.value];
      wishes.uses += function_.blocks[block].frequency;
      if (use.next == kNever && use.fixed != kNoReg) wishes.reg = use.fixed;
      if (use.is_late) wishes.avoided |= step.clobbers;
      if (use.next == kNever && use.is_tied)
        wishes.heir = std::ranges::find_if(code_.results(step), &Mention::is_tied)->value;
      if (!live_.lower(use.value, at)) continue;
      ends_[use.value] = position + 1;
      ++counts_[kind_of(use.value)];
    }
  }

  // Returns the position at which the block starts.
  uint32_t survey(Index block, uint32_t end) {
    start(block);
    counts_ = {};
    for (const Next& each : live_.members) {
      ends_[each.value] = end;
      ++counts_[kind_of(each.value)];
    }
    auto& most = made_.pressure[block] = counts_;
    const std::span<Step> steps = code_.steps_of(block);
    const uint32_t first = end - (2 * steps.size()) - 4;
    for (uint32_t at = steps.size(); at-- > 0;) {
      const uint32_t position = first + (2 * at) + 2;
      for (Mention& result : code_.results(steps[at])) {
        result.next = live_.distance(result.value);
        if (result.next == kNever) ends_[result.value] = position + 2;
        counts_[kind_of(result.value)] -= result.next == kNever ? 0 : 1;
        close(result.value, position + 1);
        live_.erase(result.value);
      }
      note_clobbers(block, steps[at]);
      note_uses(block, steps[at], at, position);
      most = {std::max(most[0], counts_[0]), std::max(most[1], counts_[1])};
    }
    for (const Value parameter : function_.blocks[block].parameters) {
      if (live_.distance(parameter) == kNever) ends_[parameter] = first + 1;
    }
    finish(block);
    for (const Next& each : made_.in[block]) close(each.value, first);
    return first;
  }

  const Function& function_;
  Selection& code_;
  Liveness made_;
  LiveSet live_;
  std::vector<uint32_t> ends_;
  std::vector<Index> places_;  // Of parameters in their blocks.
  std::vector<uint8_t> is_passed_;
  std::vector<Index> ranks_;
  std::vector<std::pair<Value, Span>> pieces_;
  std::array<uint32_t, 2> counts_ = {};
  bool has_cycles_ = false;
};

}  // namespace

Liveness find_liveness(const Function& function, Selection& code) {
  return Finder(function, code).run();
}

}  // namespace hone::backend
