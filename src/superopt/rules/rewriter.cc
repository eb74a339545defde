#include "superopt/rules/rewriter.h"

#include <numeric>

namespace hone::superopt {
namespace {

using machine::Bits;
using machine::Instruction;
using machine::kNoSymbol;
using machine::Type;
using term::ones;

bool names(const Type& type, uint64_t cell) {
  if (!type.view) return false;
  const uint64_t index = cell - type.view->first;
  return index < type.view->names.size() && !type.view->names[index].empty();
}

// What a rule's registers and symbols stand for in one place.
class Binding {
 public:
  Binding(Cells pinned, const Bits& live) : bound_(pinned), taken_(pinned), live_(live) {
    std::ranges::iota(cells_, 0);
  }

  bool unify(const Instruction& pattern, const Instruction& found) {
    if (pattern.shape != found.shape) return false;
    for (size_t at = 0; at < pattern.operands.size(); ++at) {
      const Type& type = *pattern.shape->operands[at];
      const auto [value, symbol] = pattern.operands[at];
      const uint64_t actual = found.operands[at].value;
      if (type.view && !has(bound_, value) && !has(taken_, actual)) bind(value, actual);
      if (type.view && !has(bound_, value)) return false;
      if (symbol != kNoSymbol && !symbols_[symbol])
        symbols_[symbol] = term::as_signed(actual, type.width) - value;
      if (found.operands[at].symbol != kNoSymbol || actual != value_of(type, pattern.operands[at]))
        return false;
    }
    return true;
  }

  // A register that only the right side names becomes the first that is dead.
  std::optional<Instruction> instantiate(Instruction pattern) {
    for (size_t at = 0; at < pattern.operands.size(); ++at) {
      const Type& type = *pattern.shape->operands[at];
      machine::Operand& operand = pattern.operands[at];
      for (size_t cell = 0; type.view && !has(bound_, operand.value) && cell < live_.size();
           ++cell) {
        if (live_[cell] == 0 && !has(taken_, cell) && names(type, cell)) bind(operand.value, cell);
      }
      if (type.view && !has(bound_, operand.value)) return {};
      operand = {value_of(type, operand)};
      if (type.view ? !names(type, operand.value) : !fits(type, operand.value)) return {};
    }
    return pattern;
  }

  // The live bits of what the rule calls this cell.
  uint64_t live(size_t cell) const { return has(bound_, cell) ? live_[cells_[cell]] : 0; }

 private:
  void bind(size_t cell, size_t actual) {
    cells_[cell] = actual;
    bound_ |= cell_bit(cell);
    taken_ |= cell_bit(actual);
  }

  uint64_t value_of(const Type& type, machine::Operand operand) const {
    if (type.view) return cells_[operand.value];
    return (operand.value +
            (operand.symbol == kNoSymbol ? 0 : symbols_[operand.symbol].value_or(0))) &
           ones(type.width);
  }

  std::array<uint8_t, kCells> cells_;
  std::array<std::optional<uint64_t>, kMaxRuleSymbols> symbols_;
  Cells bound_;
  Cells taken_;
  const Bits& live_;
};

// Nothing that is live is borrowed even for a moment: an unwinder may look at any time.
std::optional<Instructions> replacement(const Rule& rule, Cells pinned, Cells scratch,
                                        std::span<const Instruction> found, const Bits& live) {
  Binding binding(pinned, live);
  if (!std::ranges::equal(rule.from.code, found, [&](const auto& pattern, const auto& each) {
        return binding.unify(pattern, each);
      }))
    return {};
  Instructions made;
  for (const Instruction& pattern : rule.to) {
    auto instruction = binding.instantiate(pattern);
    if (!instruction) return {};
    made.push_back(std::move(*instruction));
  }
  const auto& widths = found[0].shape->description->cell_widths;
  for (size_t cell = 0; cell < live.size(); ++cell) {
    const uint64_t changed = has(scratch, cell) ? ~uint64_t{0} : ~rule.from.live[cell];
    if ((binding.live(cell) & changed & ones(widths[cell])) != 0) return {};
  }
  return made;
}

bool runs_on(const assembly::Assembler& assembler, const Instruction& instruction) {
  return std::ranges::all_of(instruction.shape->features(),
                             [&](const std::string& each) { return assembler.has(each); });
}

}  // namespace

Result<> Rewriter::add(const std::string& rule) {
  if (rules_.contains(rule)) return {};
  Rule parsed = HONE_TRY(parse_rule(description_, rule));
  const Cells pinned = pinned_by(parsed.from.code) | pinned_by(parsed.to);
  const Cells scratch = written_by(parsed.to) & ~written_by(parsed.from.code);
  const auto& added = *rules_.emplace(rule, Known{std::move(parsed), pinned, scratch}).first;
  auto& rivals = by_last_[added.second.rule.from.code.back().shape];
  rivals.insert(
      std::ranges::upper_bound(rivals, rule, {}, [](const auto* each) { return each->first; }),
      &added);
  return {};
}

std::optional<Change> Rewriter::best_at(const assembly::Assembler& assembler,
                                        const Instructions& code, size_t end,
                                        const Bits& live) const {
  const auto rivals = by_last_.find(code[end - 1].shape);
  if (rivals == by_last_.end()) return {};
  std::optional<Change> best;
  for (const auto* rival : rivals->second) {
    const auto& [rule, pinned, scratch] = rival->second;
    const size_t count = rule.from.code.size();
    if (count > end || rule.from.code[0].shape != code[end - count].shape) continue;
    const auto found = std::span(code).subspan(end - count, count);
    auto made = replacement(rule, pinned, scratch, found, live);
    if (!made ||
        !std::ranges::all_of(*made, [&](const auto& each) { return runs_on(assembler, each); }))
      continue;
    const auto before = price_of(assembler, found);
    const auto after = price_of(assembler, *made);
    if (!before || !after) continue;
    const float gain = before->rank(goal_) - after->rank(goal_);
    if (gain <= (best ? best->gain + kLeastGain : kLeastRuleGain)) continue;
    Cells unsettled = written_by(found) | written_by(*made);
    for (size_t cell = 0; cell < live.size(); ++cell)
      unsettled &= live[cell] == ~uint64_t{0} ? ~cell_bit(cell) : ~Cells{0};
    best = {end - count, end, std::move(*made), &rival->first, gain, unsettled};
  }
  return best;
}

std::vector<Change> Rewriter::rewrite(const assembly::Assembler& assembler,
                                      Stretch& stretch) const {
  std::vector<Change> changes;
  Instructions& code = stretch.code;
  Bits live = stretch.live;
  // A gain in the cycles of a window need not be one for the whole, so the count is bounded too.
  const size_t most = kMaxRuleLength * code.size();
  for (size_t end = code.size(); end > 0;) {
    auto change = changes.size() < most ? best_at(assembler, code, end, live) : std::nullopt;
    if (!change) {
      step_back(code[--end], live);
      continue;
    }
    code.insert_range(code.erase(code.begin() + static_cast<ptrdiff_t>(change->first),
                                 code.begin() + static_cast<ptrdiff_t>(end)),
                      change->code);
    end = change->first + change->code.size();
    changes.push_back(std::move(*change));
  }
  return changes;
}

}  // namespace hone::superopt
