#include "superopt/rules/rule.h"

#include <charconv>
#include <ranges>
#include <set>

#include "support/progress.h"
#include "support/text.h"

namespace hone::superopt {
namespace {

using machine::Bits;
using machine::Description;
using term::ones;

constexpr std::string_view kCondition = " if dead ";
constexpr std::string_view kArrow = " =>";

std::string text_of(const Instructions& code) {
  return join(code | std::views::transform([](const auto& each) { return print(each); }), "; ");
}

std::string condition_of(const Description& description, const Bits& live) {
  std::map<machine::Cell, std::string> dead;
  for (const auto& [name, where] : description.registers) {
    const uint64_t bits = ~live[where.cell] & ones(description.cell_widths[where.cell]);
    if (bits == 0 || where.view->stride != 1 ||
        where.view->width != description.cell_widths[where.cell])
      continue;
    dead[where.cell] = bits == ones(where.view->width) ? name : formatted("{}:{:x}", name, bits);
  }
  return dead.empty() ? "" : std::string(kCondition) + join(dead | std::views::values, " ");
}

Result<Instructions> parse_code(const Description& description, std::string_view text) {
  Instructions code;
  for (std::string_view line : words(text, ';')) {
    if (line.starts_with(' ')) line.remove_prefix(1);
    auto instruction = match(description, line);
    if (!instruction || !is_rewritable(*instruction))
      return bad_input("'{}' is not an instruction that a rewrite can have", printable(line));
    code.push_back(std::move(*instruction));
  }
  return code;
}

// Cuts the condition off the text.
Result<Bits> take_condition(const Description& description, std::string_view& text) {
  Bits live(description.cell_widths.size(), ~uint64_t{0});
  const size_t start = text.find(kCondition);
  if (start == std::string_view::npos) return live;
  for (const std::string_view word : words(text.substr(start + kCondition.size()))) {
    const size_t colon = std::min(word.find(':'), word.size());
    const auto where = description.find_register(word.substr(0, colon));
    uint64_t bits = ~uint64_t{0};
    if (!where || where->view->stride != 1 ||
        where->view->width != description.cell_widths[where->cell] ||
        (colon < word.size() &&
         std::from_chars(word.begin() + colon + 1, word.end(), bits, 16).ptr != word.end()))
      return bad_input("'{}' is not a whole register, or one with a mask", printable(word));
    live[where->cell] &= ~bits;
  }
  text = text.substr(0, start);
  return live;
}

std::set<uint32_t> symbols_in(const Instructions& code) {
  std::set<uint32_t> symbols;
  for (const machine::Instruction& instruction : code) {
    for (const machine::Operand& operand : instruction.operands) symbols.insert(operand.symbol);
  }
  symbols.erase(machine::kNoSymbol);
  return symbols;
}

}  // namespace

bool is_rewritable(const machine::Instruction& instruction) {
  const machine::Shape& shape = *instruction.shape;
  const machine::Effects& effects = shape.effects();
  const auto is_address = [](const machine::Type* type) {
    return !type->view && type->ranges.empty();
  };
  return effects.transfer == machine::Transfer::None && !shape.has_vectors() &&
         effects.writes.size() <= kMaxWrites &&
         (!effects.writes.empty() || !effects.accesses.empty()) &&
         std::ranges::none_of(shape.operands, is_address) &&
         !has(written_by(instruction), shape.description->convention.stack.cell);
}

Cells pinned_by(std::span<const machine::Instruction> code) {
  Cells cells = 0;
  const auto add = [&](machine::Place place) {
    cells |= place.operand < 0 ? cell_bit(place.cell) : 0;
  };
  for (const machine::Instruction& instruction : code) {
    const machine::Effects& effects = instruction.shape->effects();
    for (const machine::Write& write : effects.writes) add(write.place);
    for (const machine::Input& input : effects.inputs) {
      if (input.source == machine::Source::Cell) add(input.place);
    }
  }
  return cells;
}

std::string text_of(const Description& description, const Stretch& stretch) {
  return text_of(stretch.code) + condition_of(description, stretch.live);
}

std::string text_of(const Description& description, const Rule& rule) {
  return formatted("{}{}{}{}{}", text_of(rule.from.code), kArrow, rule.to.empty() ? "" : " ",
                   text_of(rule.to), condition_of(description, rule.from.live));
}

Result<Stretch> parse_stretch(const Description& description, std::string_view text) {
  Bits live = HONE_TRY(take_condition(description, text));
  return Stretch{HONE_TRY(parse_code(description, text)), std::move(live)};
}

Result<Rule> parse_rule(const Description& description, std::string_view text) {
  Bits live = HONE_TRY(take_condition(description, text));
  const size_t arrow = text.find(kArrow);
  if (arrow == std::string_view::npos) return bad_input("a rewrite needs '=>'");
  Instructions from = HONE_TRY(parse_code(description, text.substr(0, arrow)));
  Instructions to = HONE_TRY(parse_code(description, text.substr(arrow + kArrow.size())));
  if (from.empty() || std::max(from.size(), to.size()) > kMaxRuleLength)
    return bad_input("a rewrite has 1 to {} instructions on its left, and no more on its right",
                     kMaxRuleLength);
  const std::set<uint32_t> symbols = symbols_in(from);
  if (!std::ranges::includes(symbols, symbols_in(to)) ||
      (!symbols.empty() && *symbols.rbegin() >= kMaxRuleSymbols))
    return bad_input("a rewrite may have N0 to N{}, each on its left", kMaxRuleSymbols - 1);
  return Rule{{std::move(from), std::move(live)}, std::move(to)};
}

}  // namespace hone::superopt
