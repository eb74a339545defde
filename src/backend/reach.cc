#include "backend/reach.h"

namespace hone::backend {
namespace {

// No line becomes more instructions than this, and no reach that matters is shorter than that.
constexpr size_t kLongestLine = 16;
constexpr size_t kLongestAlignment = 4;

// The operand that has a reach, if there is one.
std::optional<size_t> near_operand(const Line& line) {
  if (line.kind != Line::Kind::Instruction) return {};
  const auto& types = line.shape->operands;
  const auto found =
      std::ranges::find_if(types, [](const machine::Type* type) { return type->reach != 0; });
  return found == types.end() ? std::nullopt : std::optional<size_t>(found - types.begin());
}

// As if every branch were extended.
size_t most_instructions(const Line& line) {
  if (line.kind != Line::Kind::Instruction)
    return line.kind == Line::Kind::Align ? kLongestAlignment : 0;
  size_t count = near_operand(line) ? 3 : 1;
  for (const machine::Piece& piece : line.shape->pieces)
    count += std::ranges::count(piece.text, '|');
  return count;
}

}  // namespace

void extend_branches(Writer& writer) {
  Code& code = writer.code;
  if (std::ranges::none_of(code.lines, [&](const Line& line) {
        const auto at = near_operand(line);
        return at && line.shape->operands[*at]->reach < kLongestLine * code.lines.size();
      }))
    return;
  std::vector<size_t> places(code.symbols.size());
  for (size_t place = 0; const Line& line : code.lines) {
    if (line.kind == Line::Kind::Label) places[line.number] = place;
    place += most_instructions(line);
  }
  size_t place = 0;
  for (const Line& line : std::exchange(code.lines, {})) {
    code.lines.push_back(line);
    const size_t own = std::exchange(place, place + most_instructions(line));
    const auto at = near_operand(line);
    if (!at) continue;
    uint32_t& symbol = code.operands[line.number + *at].symbol;
    if (std::max(own, places[symbol]) - std::min(own, places[symbol]) <=
        line.shape->operands[*at]->reach)
      continue;
    const Index near = code.symbols.size();
    code.symbols.resize(near + 2, {Symbol::Kind::Label});
    const Index far = std::exchange(symbol, near);
    writer.jump(near + 1);
    writer.note(Line::Kind::Label, near);
    writer.jump(far);
    writer.note(Line::Kind::Label, near + 1);
  }
}

}  // namespace hone::backend
