// Knows nothing of how the allocator works.
#include <set>

#include "backend/allocate/allocate.h"

namespace hone::backend {
namespace {

// Every pair of a value and a location that holds it.
using Contents = std::set<std::pair<Location, Value>>;

// A parameter that was passed nothing in particular is everywhere.
constexpr Location kAnywhere = kNone;

class Checker {
 public:
  Checker(const Function& function, Selection& code, const Allocation& allocation)
      : function_(function),
        code_(code),
        allocation_(allocation),
        entries_(function.blocks.size()) {}

  std::string run() {
    entries_[function_.order[0]].emplace();
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const Index block : function_.order) has_changed |= visit(block);
    }
    return fault_;
  }

 private:
  // Constants that are made the same way are the same.
  Value identity(Value value) const {
    return code_.is_constant(value) ? code_.values.size() + code_.values[value].recipe : value;
  }

  static auto at(Contents& contents, Location location) {
    return std::ranges::subrange(contents.lower_bound({location, 0}),
                                 contents.upper_bound({location, kNone}));
  }

  static void clear(Contents& contents, Location location) {
    const auto [first, end] = at(contents, location);
    contents.erase(first, end);
  }

  static bool holds(const Contents& contents, Location location, Value value) {
    return contents.contains({location, value}) || contents.contains({kAnywhere, value});
  }

  void check_sharing(const Step& step, Index block) {
    for (const Mention& use : code_.uses(step)) {
      bool is_wrong = (use.fixed != kNoReg && use.reg != use.fixed) ||
                      (use.is_late && (step.clobbers & bit(use.reg)) != 0);
      for (const Mention& result : code_.results(step)) {
        is_wrong |= use.is_tied && result.is_tied
                        ? use.reg != result.reg
                        : use.reg == result.reg && (use.is_late || result.is_late);
      }
      if (is_wrong)
        fault_ = formatted("in b{}, t{} is in a register that its rule does not allow", block,
                           use.value);
    }
  }

  void run_step(const Step& step, Index block, Contents& contents) {
    check_sharing(step, block);
    for (const Mention& use : code_.uses(step)) {
      if (!holds(contents, use.reg, identity(use.value)))
        fault_ = formatted("in b{}, t{} is not in register {}", block, use.value, use.reg);
    }
    for_each_reg(step.clobbers, [&](Reg reg) { clear(contents, reg); });
    for (const Mention& result : code_.results(step)) {
      std::erase_if(contents, [&](const auto& each) {
        return each.first == result.reg || each.second == result.value;
      });
      contents.emplace(result.reg, result.value);
    }
  }

  void run(const std::vector<Action>& actions, Index block, Contents& contents) {
    for (const Action& action : actions) {
      if (action.kind == Action::Kind::Step) {
        run_step(code_.steps[action.from], block, contents);
        continue;
      }
      std::vector<Value> values;
      if (action.kind == Action::Kind::Make) {
        values.push_back(identity(action.from));
      } else {
        for (const auto& [location, value] : at(contents, action.from)) {
          const bool is_cut = value < code_.values.size() &&
                              width_of(code_.values[value].type) > width_of(action.type);
          if (!is_cut) values.push_back(value);
        }
      }
      clear(contents, action.to);
      for (const Value value : values) contents.emplace(action.to, value);
    }
  }

  Contents renamed(const Contents& contents, const Edge& edge) const {
    const std::vector<Ref>& parameters = function_.blocks[edge.to].parameters;
    std::multimap<Value, Value> heirs;
    Contents result;
    for (size_t at = 0; at < parameters.size(); ++at) {
      if (edge.arguments[at] == 0) result.emplace(kAnywhere, parameters[at]);
      heirs.emplace(identity(edge.arguments[at]), parameters[at]);
    }
    for (const auto& [location, value] : contents) {
      if (!std::ranges::contains(parameters, value)) result.emplace(location, value);
      for (auto [heir, end] = heirs.equal_range(value); heir != end; ++heir)
        result.emplace(location, heir->second);
    }
    return result;
  }

  bool visit(Index block) {
    Contents contents = entries_[block].value_or(Contents());
    run(allocation_.blocks[block], block, contents);
    bool has_changed = false;
    for (const Index number : function_.blocks[block].out) {
      Contents crossing = contents;
      run(allocation_.edges[number], block, crossing);
      crossing = renamed(crossing, function_.edges[number]);
      std::optional<Contents>& entry = entries_[function_.edges[number].to];
      Contents both = crossing;
      if (entry) {
        both.insert_range(*entry);
        std::erase_if(both, [&](const auto& each) {
          return !holds(crossing, each.first, each.second) ||
                 !holds(*entry, each.first, each.second);
        });
      }
      has_changed |= entry != both;
      entry = std::move(both);
    }
    return has_changed;
  }

  const Function& function_;
  Selection& code_;
  const Allocation& allocation_;
  std::vector<std::optional<Contents>> entries_;
  std::string fault_;
};

}  // namespace

std::string check(const Function& function, Selection& code, const Allocation& allocation) {
  return Checker(function, code, allocation).run();
}

}  // namespace hone::backend
