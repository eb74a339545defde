#include "superopt/subject.h"

namespace hone::superopt {
namespace {

// Each symbol is in the middle of a window. All fit into 31 bits, as a linker may need.
constexpr uint64_t kFirstWindow = 0x5300'0000;
constexpr uint64_t kWindowBytes = 1 << 22;
constexpr size_t kMaxMentions = 128;

}  // namespace

const Span& Layout::span_at(size_t place) const {
  return *std::ranges::find_last_if(spans, [&](const Span& span) {
            return span.first <= place;
          }).begin();
}

bool Layout::allows(size_t place, size_t bytes, bool is_store) const {
  if (spans.empty()) return false;
  const Span& span = span_at(place);
  if (place + bytes > size_t{span.first} + span.bytes) return false;
  for (size_t at = place; is_store && !span.is_private && at < place + bytes; ++at) {
    if (!stored[at]) return false;
  }
  return true;
}

std::optional<uint32_t> Layout::symbol_at(uint64_t value) const {
  const uint64_t window = (value - kFirstWindow) / kWindowBytes;
  return window < mentions.size() ? std::optional(mentions[window].second) : std::nullopt;
}

bool Layout::admits(const machine::Type& type, uint64_t value) const {
  const auto symbol = symbol_at(value);
  if (!symbol) return fits(type, value);
  return std::ranges::contains(mentions, std::pair(&type, *symbol)) &&
         (type.may_have_offset || value == symbols[*symbol]);
}

machine::Instruction Layout::instruction(const Code& code) const {
  machine::Instruction made = {code.opcode->shape, {}};
  for (size_t at = 0; at < code.opcode->count; ++at) {
    const uint64_t value = code.values[at];
    const auto symbol =
        code.opcode->slots[at].type->may_be_symbol ? symbol_at(value) : std::nullopt;
    made.operands.push_back(symbol ? machine::Operand{value - symbols[*symbol], *symbol}
                                   : machine::Operand{value});
  }
  return made;
}

Instructions Layout::instructions(const Program& program) const {
  Instructions made;
  for (const Code& code : program) made.push_back(instruction(code));
  return made;
}

bool place_symbols(const Instructions& code, size_t symbols, Layout& layout) {
  layout.symbols.resize(symbols);
  for (const machine::Instruction& instruction : code) {
    for (size_t at = 0; at < instruction.operands.size(); ++at) {
      const std::pair mention(instruction.shape->operands[at], instruction.operands[at].symbol);
      if (mention.second == machine::kNoSymbol || std::ranges::contains(layout.mentions, mention))
        continue;
      if (layout.symbols[mention.second] == 0)
        layout.symbols[mention.second] =
            kFirstWindow + (kWindowBytes * layout.mentions.size()) + (kWindowBytes / 2);
      layout.mentions.push_back(mention);
    }
  }
  return layout.mentions.size() <= kMaxMentions;
}

machine::Listing listing_of(const Subject& subject, const Instructions& code) {
  machine::Listing listing = {{}, subject.listing->symbols};
  const std::string& where = subject.listing->lines[subject.entry].where;
  for (const machine::Instruction& instruction : code)
    listing.lines.push_back({.text = "", .where = where, .instruction = instruction});
  listing.lines.push_back({.text = "", .where = where, .is_end = true});
  // What lay elsewhere in the subject's file is still there, though not among these lines.
  for (machine::Symbol& symbol : listing.symbols) {
    if (symbol.line) symbol.line = symbol.line == subject.entry ? 0 : code.size();
  }
  return listing;
}

}  // namespace hone::superopt
