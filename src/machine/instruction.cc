#include "machine/instruction.h"

#include <algorithm>
#include <charconv>

namespace hone::machine {
namespace {

bool skip(std::string_view& text, std::string_view expected) {
  const bool found = text.starts_with(expected);
  if (found) text.remove_prefix(expected.size());
  return found;
}

std::optional<__int128> take_number(std::string_view& text) {
  std::string_view rest = text;
  const bool is_negative = skip(rest, "-");
  const int base = skip(rest, "0x") ? 16 : 10;
  uint64_t size = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), size, base);
  if (error != std::errc()) return {};
  text = {end, rest.end()};
  return is_negative ? -__int128{size} : __int128{size};
}

std::optional<Operand> take_register(std::string_view& text, const View& view) {
  const auto* end = std::ranges::find_if(
      text, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_'; });
  const auto name = std::ranges::find(view.texts, std::string_view(text.begin(), end));
  if (end == text.begin() || name == view.texts.end()) return {};
  text.remove_prefix(name->size());
  return Operand{view.first + (view.stride * static_cast<uint64_t>(name - view.texts.begin()))};
}

std::optional<Operand> take_integer(std::string_view& text, const Type& type) {
  // In a rewrite, a symbol stands for any offset.
  if ((type.may_be_symbol || type.width == term::kMaxWidth) && skip(text, "N")) {
    const auto symbol = take_number(text);
    if (!symbol || *symbol < 0 || *symbol >= __int128{kHole}) return {};
    if (!type.may_have_offset) return Operand{0, static_cast<uint32_t>(*symbol)};
    skip(text, "+");
    return Operand{static_cast<uint64_t>(take_number(text).value_or(0)),
                   static_cast<uint32_t>(*symbol)};
  }
  const auto value = take_number(text);
  const auto holds = [&](const auto& range) {
    return range.first <= value && value <= range.second;
  };
  if (!value || std::ranges::none_of(type.ranges, holds) || !fits(type, *value)) return {};
  return Operand{static_cast<uint64_t>(*value) & term::ones(type.width)};
}

std::optional<Operand> take_hole(std::string_view& text, const Type& type,
                                 std::span<const Hole> holes) {
  const size_t index = text[1] - '0';
  const auto [view, is_symbol] = holes[index];
  if (type.view.has_value() != (view != nullptr)) return {};
  const bool fits_integer = is_symbol ? type.may_be_symbol : !type.ranges.empty();
  if (type.view ? std::tie(view->first, view->low, view->width) !=
                      std::tie(type.view->first, type.view->low, type.view->width)
                : !fits_integer)
    return {};
  text.remove_prefix(2);
  return Operand{index, kHole};
}

std::optional<Instruction> match(const Shape& shape, std::string_view text,
                                 std::span<const Hole> holes) {
  Instruction instruction = {&shape, std::vector<Operand>(shape.operands.size())};
  for (const Piece& piece : shape.pieces) {
    std::string_view rest = text;
    const bool starts = skip(rest, piece.text);
    std::optional<Operand> operand;
    if (starts && piece.operand < 0) {
      text = rest;
      continue;
    }
    if (const Type* type = starts ? shape.operands[piece.operand] : nullptr) {
      if (!holes.empty() && rest.starts_with(kHoleByte)) {
        operand = take_hole(rest, *type, holes);
      } else if (!type->view) {
        operand = take_integer(rest, *type);
      } else if (skip(rest, shape.description->register_prefix)) {
        operand = take_register(rest, *type->view);
      }
    }
    if (operand) {
      text = rest;
    } else if (piece.usual) {
      operand = Operand{static_cast<uint64_t>(*piece.usual)};
    } else {
      return {};
    }
    instruction.operands[piece.operand] = *operand;
  }
  return text.empty() ? std::optional(instruction) : std::nullopt;
}

std::string integer_text(Operand operand, const Type& type, std::span<const std::string> symbols) {
  if (operand.symbol != kNoSymbol) {
    const std::string name = operand.symbol < symbols.size() ? symbols[operand.symbol]
                                                             : formatted("N{}", operand.symbol);
    return operand.value == 0 ? name
                              : formatted("{}{:+}", name, static_cast<int64_t>(operand.value));
  }
  const int64_t value = term::as_signed(operand.value, type.width);
  const auto holds = [&](const auto& range) {
    return range.first <= value && value <= range.second;
  };
  return std::ranges::any_of(type.ranges, holds) ? std::to_string(value)
                                                 : std::to_string(operand.value);
}

}  // namespace

bool clashes(const Instruction& instruction) {
  if (instruction.shape->description->convention.distinct_results == 0) return false;
  const std::vector<Write>& writes = instruction.shape->effects().writes;
  return std::ranges::any_of(writes, [&](const Write& one) {
    return std::ranges::any_of(writes, [&](const Write& other) {
      return 0 <= one.place.operand && one.place.operand < other.place.operand &&
             instruction.cell(one.place) == instruction.cell(other.place);
    });
  });
}

std::optional<Instruction> match(const Description& description, std::string_view text,
                                 std::span<const Hole> holes) {
  const auto [first, end] = description.by_mnemonic.equal_range(text.substr(0, text.find(' ')));
  for (auto form = first; form != end; ++form) {
    for (const Shape& shape : description.shapes(form->second)) {
      auto instruction = match(shape, text, holes);
      if (instruction && (!holes.empty() || !clashes(*instruction))) return instruction;
    }
  }
  return {};
}

std::string print(const Instruction& instruction, std::span<const std::string> symbols) {
  const Shape& shape = *instruction.shape;
  std::string text;
  for (const Piece& piece : shape.pieces) {
    const Operand operand = piece.operand < 0 ? Operand{} : instruction.operands[piece.operand];
    if (piece.usual && operand == Operand{static_cast<uint64_t>(*piece.usual)}) continue;
    text += piece.text;
    if (piece.operand < 0) continue;
    if (const Type& type = *shape.operands[piece.operand]; type.view) {
      text += shape.description->register_prefix;
      text += Register{&*type.view, static_cast<Cell>(operand.value)}.text();
    } else {
      text += integer_text(operand, type, symbols);
    }
  }
  return text;
}

}  // namespace hone::machine
