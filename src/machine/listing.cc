#include "machine/listing.h"

#include <algorithm>

namespace hone::machine {
namespace {

constexpr size_t kMaxLines = 100'000;

template <class... Args>
std::unexpected<Error> refuse(const Line& line, std::format_string<Args...> why, Args&&... args) {
  return std::unexpected(Error{
      formatted("{}: {}: {}", line.where, formatted(why, std::forward<Args>(args)...), line.text),
      Exit::Undecided});
}

std::vector<size_t> labels_in(const Listing& listing, const Symbol& table) {
  std::vector<size_t> lines;
  for (const Patch& patch : table.patches) {
    if (patch.value.symbol == kNoSymbol) continue;
    const Symbol& label = listing.symbols[patch.value.symbol];
    if (label.line && !label.is_function) lines.push_back(*label.line);
  }
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return lines;
}

// `table` is the last table of labels that the path has named. A jump through a register is taken
// to use it, which the prover checks.
Result<std::vector<size_t>> successors(const Listing& listing, size_t at, const Symbol*& table) {
  const Line& line = listing.lines[at];
  if (line.is_end) return {};
  if (!line.instruction) return refuse(line, "an instruction that is not described");
  for (const Operand& operand : line.instruction->operands) {
    if (operand.symbol != kNoSymbol && !labels_in(listing, listing.symbols[operand.symbol]).empty())
      table = &listing.symbols[operand.symbol];
  }
  const Effects& effects = line.instruction->shape->effects();
  std::vector<size_t> next;
  if (effects.always(effects.traps)) return next;
  if (effects.transfer == Transfer::Call) return refuse(line, "a call");
  if (effects.transfer == Transfer::Jump) {
    if (const auto target = direct_target(*line.instruction)) {
      if (target->value != 0 || target->symbol == kNoSymbol)
        return refuse(line, "a jump to no label");
      const Symbol& label = listing.symbols[target->symbol];
      if (!label.line || label.is_function || label.is_global) return refuse(line, "a tail call");
      next.push_back(*label.line);
    } else if (table) {
      next = labels_in(listing, *table);
    } else {
      return refuse(line, "a tail call, or a jump without a table");
    }
  }
  if (!effects.always(effects.transfers)) next.push_back(at + 1);
  return next;
}

}  // namespace

std::optional<Operand> direct_target(const Instruction& instruction) {
  const Effects& effects = instruction.shape->effects();
  const term::Node& target = effects.nodes[effects.target];
  if (target.op != term::Op::Variable || effects.inputs[target.value].source != Source::Integer)
    return {};
  return instruction.operands[effects.inputs[target.value].place.operand];
}

Result<std::vector<Stop>> flow_from(const Listing& listing, size_t entry) {
  enum class Mark : uint8_t { New, Open, Done };
  struct Visit {
    Stop stop;
    const Symbol* table;
    size_t taken = 0;
  };
  std::vector<Mark> marks(listing.lines.size());
  std::vector<Visit> path;
  std::vector<Stop> order;
  const auto enter = [&](size_t line, const Symbol* table) -> Result<> {
    if (path.size() + order.size() == kMaxLines)
      return refuse(listing.lines[line], "the function has more than {} instructions", kMaxLines);
    std::vector<size_t> next = HONE_TRY(successors(listing, line, table));
    marks[line] = Mark::Open;
    path.push_back({{line, std::move(next)}, table});
    return {};
  };
  HONE_CHECK(enter(entry, nullptr));
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.taken == visit.stop.next.size()) {
      marks[visit.stop.line] = Mark::Done;
      order.push_back(std::move(visit.stop));
      path.pop_back();
      continue;
    }
    const size_t next = visit.stop.next[visit.taken++];
    if (marks[next] == Mark::Open) {
      // The last jump on the cycle names it better than a line that falls into it.
      const auto jump = std::ranges::find_if(path.rbegin(), path.rend(), [&](const Visit& each) {
        return listing.lines[each.stop.line].instruction->shape->effects().transfer ==
               Transfer::Jump;
      });
      return refuse(listing.lines[jump->stop.line], "a loop");
    }
    if (marks[next] == Mark::New) HONE_CHECK(enter(next, visit.table));
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace hone::machine
