#include "superopt/body.h"

#include <ranges>
#include <set>

#include "support/text.h"

namespace hone::superopt {
namespace {

using machine::Bits;
using machine::Line;
using machine::Transfer;

constexpr size_t kElsewhere = SIZE_MAX;
constexpr size_t kUsualBytes = 4;

Transfer transfer_of(const Line& line) {
  return line.instruction ? line.instruction->shape->effects().transfer : Transfer::None;
}

Cells cells_of(const machine::Register& where) {
  return cell_range(where.cell, where.view->stride);
}

// Whether the straight code from a line on needs the flags that it starts with.
bool reads_flags(const machine::Listing& listing, size_t first) {
  Instructions code;
  for (const Line& line : std::span(listing.lines).subspan(first)) {
    if (line.instruction) code.push_back(*line.instruction);
    if (!line.instruction || transfer_of(line) != Transfer::None) break;
  }
  if (code.empty()) return false;
  const machine::Description& description = *code[0].shape->description;
  Bits live(description.cell_widths.size());
  for (size_t cell = 0; cell < live.size(); ++cell)
    live[cell] = description.is_flag(cell) ? 0 : ~uint64_t{0};
  for (size_t at = code.size(); at-- > 0;) step_back(code[at], live);
  return std::ranges::any_of(std::views::iota(size_t{0}, live.size()), [&](size_t cell) {
    return description.is_flag(cell) && live[cell] != 0;
  });
}

// Lines without what the new code makes wrong or useless.
std::string without_frame(std::string_view text) {
  std::string kept;
  for (const std::string_view line : words(text, '\n')) {
    const std::string_view rest =
        line.substr(std::min(line.size(), line.find_first_not_of(" \t\r")));
    const bool is_rule = rest.starts_with(".cfi_") && !rest.contains("proc");
    if (!rest.empty() && !is_rule && !rest.starts_with(".p2align") && !rest.starts_with('#'))
      (kept += '\n') += line;
  }
  return kept;
}

}  // namespace

Body::Body(const machine::Description& description, const assembly::Function& function,
           const machine::Interface& interface)
    : description_(description),
      listing_(function.listing),
      interface_(interface),
      first_(function.entry),
      end_(first_) {
  while (!listing_.lines[end_].is_end) ++end_;
  for (const machine::Symbol& symbol : listing_.symbols) {
    if (symbol.is_global && symbol.line > first_) end_ = std::min(end_, symbol.line.value_or(end_));
  }
  std::set<size_t> seen;
  for (std::vector<size_t> waiting = {first_}; !waiting.empty();) {
    const size_t line = waiting.back();
    waiting.pop_back();
    if (line >= end_ || !seen.insert(line).second) continue;
    waiting.append_range(successors(line));
    const auto& instruction = listing_.lines[line].instruction;
    if (instruction && transfer_of(listing_.lines[line]) == Transfer::Jump &&
        !direct_target(*instruction))
      waiting.append_range(std::views::iota(first_, end_));
  }
  reached_.assign_range(seen);
  find_callers();
}

void Body::find_callers() {
  bool is_called = false;
  Cells written = 0;
  for (size_t at = 0; at < listing_.lines.size(); ++at) {
    const auto& instruction = listing_.lines[at].instruction;
    if (!instruction) continue;
    const bool is_own = std::ranges::binary_search(reached_, at);
    if (is_own) written |= written_by(*instruction);
    for (const machine::Operand& operand : instruction->operands) {
      const auto line = operand.symbol == machine::kNoSymbol
                            ? std::nullopt
                            : listing_.symbols[operand.symbol].line;
      if (!line || *line < first_ || *line >= end_ ||
          (is_own && transfer_of(listing_.lines[at]) != Transfer::Call))
        continue;
      (*line == first_ ? is_called : has_own_convention_) = true;
      has_own_convention_ |=
          transfer_of(listing_.lines[at]) == Transfer::Call && reads_flags(listing_, at + 1);
    }
  }
  for (const auto& [name, where] : description_.registers) {
    if (!is_called || (written & cells_of(where)) != 0 || description_.is_flag(where.cell))
      writable |= cells_of(where);
  }
  writable &= ~cells_of(description_.convention.stack);
}

std::vector<size_t> Body::successors(size_t line) const {
  const auto& instruction = listing_.lines[line].instruction;
  const size_t next = line + 1 < end_ ? line + 1 : kElsewhere;
  if (!instruction) return {next};
  const machine::Effects& effects = instruction->shape->effects();
  if (effects.always(effects.traps) || effects.always_returns()) return {};
  if (effects.transfer != Transfer::Jump) return {next};
  const auto target = direct_target(*instruction);
  size_t to = kElsewhere;
  if (target && target->symbol != machine::kNoSymbol && target->value == 0)
    to = listing_.symbols[target->symbol].line.value_or(to);
  if (to < first_ || to >= end_) to = kElsewhere;
  return effects.always(effects.transfers) ? std::vector{to} : std::vector{to, next};
}

// Before each line, from the first. A call may read any register, so that no convention matters.
std::vector<Bits> Body::liveness() const {
  const Bits all(description_.cell_widths.size(), ~uint64_t{0});
  Bits on_return(all.size());
  add(interface_.outputs, on_return);
  for (const machine::Register& saved : description_.convention.saved) add(saved, on_return);
  for (size_t cell = 0; cell < all.size(); ++cell) {
    if (has_own_convention_ || !has(writable, cell)) on_return[cell] = all[cell];
  }
  Bits at_call = all;
  for (size_t cell = 0; cell < all.size(); ++cell) {
    if (description_.is_flag(cell) && !has_own_convention_) at_call[cell] = on_return[cell];
  }
  const auto before = [&](size_t line, const std::vector<Bits>& known) {
    const auto& instruction = listing_.lines[line].instruction;
    if (!instruction) return Bits(all);
    const Transfer transfer = transfer_of(listing_.lines[line]);
    if (transfer == Transfer::Call) return at_call;
    Bits live = transfer == Transfer::Return ? on_return : Bits(all.size());
    for (const size_t next : successors(line))
      std::ranges::transform(live, next == kElsewhere ? all : known[next - first_], live.begin(),
                             std::bit_or());
    step_back(*instruction, live);
    return live;
  };
  std::vector<Bits> live(end_ - first_, Bits(all.size()));
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (size_t line = end_; line-- > first_;) {
      Bits now = before(line, live);
      has_changed |= now != live[line - first_];
      live[line - first_] = std::move(now);
    }
  }
  live.push_back(all);
  return live;
}

std::vector<Region> Body::regions(size_t most) const {
  const std::vector<Bits> live = liveness();
  std::vector<Region> found;
  // Other instructions may have wider vectors than the description knows.
  const bool is_described = std::ranges::all_of(
      reached_, [&](size_t at) { return listing_.lines[at].instruction.has_value(); });
  std::vector<std::pair<size_t, size_t>> loops;
  for (const size_t at : reached_) {
    const Line& line = listing_.lines[at];
    for (const size_t next : successors(at)) {
      if (next <= at) loops.emplace_back(next, at);
    }
    // What is not described may be a prefix of what follows.
    if (!line.instruction || line.end == 0 || (at > first_ && !listing_.lines[at - 1].instruction))
      continue;
    const machine::Effects& effects = line.instruction->shape->effects();
    const Cells writes = written_by(*line.instruction);
    if (effects.transfer != Transfer::None || (writes & ~writable) != 0 ||
        (writes == 0 && effects.accesses.empty()) || effects.writes.size() > kMaxWrites ||
        (line.instruction->shape->has_vectors() && !is_described))
      continue;
    if (found.empty() || found.back().end != at || !line.follows_directly ||
        at - found.back().first == most)
      found.push_back({at, at, live[at - first_], {}, false});
    found.back().live_out = live[++found.back().end - first_];
  }
  for (Region& region : found) {
    region.is_in_loop = std::ranges::any_of(loops, [&](const auto& loop) {
      return loop.first <= region.first && region.first <= loop.second;
    });
  }
  return found;
}

Instructions Body::instructions(std::span<const Edit> edits) const {
  Instructions code;
  for (size_t at = first_; at < end_; ++at) {
    const auto& instruction = listing_.lines[at].instruction;
    if (!edits.empty() && edits[0].first == at) {
      code.append_range(edits[0].code);
      at = edits[0].end - 1;
      edits = edits.subspan(1);
    } else if (instruction && std::ranges::binary_search(reached_, at)) {
      code.push_back(*instruction);
    }
  }
  return code;
}

std::optional<Price> Body::price(const assembly::Assembler& assembler) const {
  const Instructions code = instructions();
  const size_t others = reached_.size() - code.size();
  return price_of(assembler, code).transform([&](const Price& known) {
    return Price(known.instructions + others, known.bytes + (kUsualBytes * others),
                 known.cycles + static_cast<double>(others));
  });
}

std::vector<std::string> Body::texts() const {
  std::multimap<size_t, std::string> labels;
  for (const machine::Symbol& symbol : listing_.symbols) {
    if (symbol.line > first_) labels.emplace(symbol.line.value_or(0), symbol.name + ":");
  }
  std::vector<std::string> texts;
  for (const size_t at : reached_) {
    for (auto [label, end] = labels.equal_range(at); label != end; ++label)
      texts.push_back(label->second);
    texts.push_back(listing_.lines[at].text);
  }
  return texts;
}

bool Body::can_be_replaced() const {
  return !has_own_convention_ && !reached_.empty() && std::ranges::all_of(reached_, [&](size_t at) {
    const Line& line = listing_.lines[at];
    return line.end != 0 && !std::ranges::contains(successors(at), kElsewhere);
  });
}

std::string Body::text_of(const Instructions& code, size_t line) const {
  std::vector<std::string> names;
  for (const machine::Symbol& symbol : listing_.symbols) {
    const bool is_plain = std::ranges::all_of(symbol.name, [](unsigned char byte) {
      return std::isalnum(byte) != 0 || byte == '_' || byte == '.';
    });
    names.push_back(is_plain ? symbol.name : '"' + symbol.name + '"');
  }
  std::vector<std::string> lines;
  for (const machine::Instruction& instruction : code) {
    lines.push_back(print(instruction, names));
    if (const size_t space = lines.back().find(' '); space != std::string::npos)
      lines.back()[space] = '\t';
  }
  if (listing_.lines[line].is_in_other_syntax) {
    lines.insert(lines.begin(), ".att_syntax");
    lines.emplace_back(".intel_syntax noprefix");
  }
  return join(lines, "\n\t");
}

std::string Body::edited(std::span<const Edit> edits) const {
  std::string text;
  size_t done = 0;
  for (const auto& [first, end, code] : edits) {
    text += listing_.text.substr(done, listing_.lines[first].start - done) + text_of(code, first);
    done = std::min(listing_.text.find_first_of("\n;", listing_.lines[end - 1].end),
                    listing_.text.size());
  }
  return text + listing_.text.substr(done);
}

std::string Body::replaced(size_t kept, const Instructions& code) const {
  const std::string_view old = listing_.text;
  std::string text = std::string(old.substr(0, listing_.lines[first_ + kept].start)) +
                     text_of(code, first_ + kept);
  for (size_t at = kept; at + 1 < reached_.size(); ++at) {
    const size_t from = listing_.lines[reached_[at]].end;
    text += without_frame(old.substr(from, listing_.lines[reached_[at + 1]].start - from));
  }
  const size_t last = listing_.lines[reached_.back()].end;
  const size_t limit =
      reached_.back() + 2 < listing_.lines.size() ? listing_.lines[reached_.back() + 2].start : 0;
  size_t rules_end = old.find(".cfi_endproc", last);
  if (rules_end == std::string_view::npos || (limit != 0 && rules_end > limit)) rules_end = last;
  return text + without_frame(old.substr(last, rules_end - last)) +
         (rules_end == last ? "" : "\n\t") + std::string(old.substr(rules_end));
}

}  // namespace hone::superopt
