#include "superopt/rules/generalize.h"

#include <set>

#include "superopt/region.h"

namespace hone::superopt {
namespace {

using machine::Instruction;
using machine::kNoSymbol;

constexpr double kGeneralProofSeconds = 5;
constexpr uint64_t kNear = 64;

// Calls `visit` with each integer that a symbol could stand for, its value, and whether it is an
// offset.
void visit_integers(const Repertoire& repertoire, Instructions& code, const auto& visit) {
  for (Instruction& instruction : code) {
    const Opcode* opcode = repertoire.find(*instruction.shape);
    for (size_t at = 0; opcode != nullptr && at < opcode->count; ++at) {
      const machine::Type& type = *opcode->slots[at].type;
      machine::Operand& operand = instruction.operands[at];
      if ((type.may_be_symbol || at == opcode->displacement) && operand.symbol == kNoSymbol)
        visit(operand, static_cast<uint64_t>(term::as_signed(operand.value, type.width)),
              opcode->slots[at].is_address);
    }
  }
}

class Generalizer {
 public:
  Generalizer(const Repertoire& repertoire, Rule rule, Workspace& workspace)
      : rule(std::move(rule)), repertoire_(repertoire), workspace_(workspace) {}

  void drop_shared_ends() {
    while (rule.from.code.size() > 1 && !rule.to.empty()) {
      Rule shorter = rule;
      Instructions& from = shorter.from.code;
      if (from.back() == shorter.to.back()) {
        step_back(from.back(), shorter.from.live);
        from.pop_back();
        shorter.to.pop_back();
        if (adopt(shorter)) continue;
        shorter = rule;
      }
      if (from[0] != shorter.to[0]) return;
      from.erase(from.begin());
      shorter.to.erase(shorter.to.begin());
      if (!adopt(shorter)) return;
    }
  }

  void drop_conditions() {
    const Cells written = written_by(rule.from.code) | written_by(rule.to);
    for (size_t cell = 0; cell < rule.from.live.size(); ++cell) {
      if (!has(written, cell)) rule.from.live[cell] = ~uint64_t{0};
    }
    for (size_t cell = 0; cell < rule.from.live.size(); ++cell) {
      for (const uint64_t bits : {term::ones(64), term::ones(32)}) {
        Rule wider = rule;
        wider.from.live[cell] |= bits;
        if (wider.from.live == rule.from.live || adopt(wider) || has(repertoire_.flags, cell))
          break;
      }
    }
  }

  // Each value alone, or else along with the offsets near it.
  void free_integers() {
    std::set<std::pair<uint64_t, bool>> values;
    visit_integers(repertoire_, rule.from.code,
                   [&](auto& /*operand*/, uint64_t value, bool is_offset) {
                     values.emplace(value, is_offset);
                   });
    uint32_t symbol = 0;
    for (const auto& [chosen, is_offset] : values) {
      for (const uint64_t reach : {uint64_t{0}, kNear}) {
        Rule freer = rule;
        const auto free = [&](machine::Operand& operand, uint64_t value, bool is_own_offset) {
          if (value - chosen + reach <= 2 * reach && is_own_offset == is_offset)
            operand = {value - chosen, symbol};
        };
        visit_integers(repertoire_, freer.from.code, free);
        visit_integers(repertoire_, freer.to, free);
        if (symbol == kMaxRuleSymbols || freer.from.code == rule.from.code || !adopt(freer))
          continue;
        ++symbol;
        break;
      }
    }
  }

  Rule rule;

 private:
  bool adopt(const Rule& other) {
    const bool holds = is_proved(repertoire_, other, workspace_);
    if (holds) rule = other;
    return holds;
  }

  const Repertoire& repertoire_;
  Workspace& workspace_;
};

}  // namespace

bool is_proved(const Repertoire& repertoire, const Rule& rule, Workspace& workspace) {
  return replaces(repertoire, rule.from.code, rule.to, rule.from.live, workspace,
                  kGeneralProofSeconds);
}

std::optional<Rule> generalize(const Repertoire& repertoire, Rule rule, Workspace& workspace) {
  Generalizer generalizer(repertoire, std::move(rule), workspace);
  generalizer.drop_shared_ends();
  generalizer.free_integers();
  generalizer.drop_conditions();
  // What counts is the text, which is all that is kept.
  const auto read =
      parse_rule(repertoire.description, text_of(repertoire.description, generalizer.rule));
  return read && is_proved(repertoire, *read, workspace) ? std::optional(*read) : std::nullopt;
}

}  // namespace hone::superopt
