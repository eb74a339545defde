#include <algorithm>
#include <charconv>

#include "machine/language/syntax.h"

namespace hone::machine {
namespace {

// Longer ones first.
constexpr std::string_view kSigns[] = {
    "<=u", "<=s", ">=u", ">=s", ">>s", "<u", "<s", ">u", ">s", "<<", ">>", "<=", ">=", "==",
    "!=",  ":=",  "..",  "(",   ")",   "[",  "]",  "{",  "}",  ",",  ":",  ";",  "=",  "+",
    "-",   "*",   "/",   "%",   "&",   "|",  "^",  "~",  "!",  "?",  "<",  ">"};

bool is_in_word(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

// A word may hold {name} and {first..last}.
size_t word_length(std::string_view text) {
  size_t length = 0;
  while (length < text.size()) {
    size_t end = length;
    if (text[end] == '{') {
      for (++end; end < text.size() && (is_in_word(text[end]) || text[end] == '.');) ++end;
      if (end == length + 1 || end == text.size() || text[end] != '}') break;
    } else if (!is_in_word(text[end])) {
      break;
    }
    length = end + 1;
  }
  return length;
}

// The token at the start of the text, and its length.
std::pair<Syntax, size_t> token(std::string_view text, const Position& at) {
  if (text[0] == '"') {
    const size_t end = text.find_first_of("\"\n", 1);
    if (end == std::string_view::npos || text[end] != '"') reject(at, "this string has no end");
    return {{Kind::String, at, std::string(text.substr(1, end - 1))}, end + 1};
  }
  if (const size_t length = word_length(text)) {
    const Kind kind = text[0] >= '0' && text[0] <= '9' ? Kind::Number : Kind::Name;
    return {{kind, at, std::string(text.substr(0, length))}, length};
  }
  const auto* sign = std::ranges::find_if(kSigns, [&](std::string_view each) {
    return text.starts_with(each) &&
           (!is_in_word(each.back()) || word_length(text.substr(each.size())) == 0);
  });
  if (sign == std::end(kSigns)) reject(at, "this character has no meaning here");
  return {{Kind::Sign, at, std::string(*sign)}, sign->size()};
}

}  // namespace

std::vector<Syntax> tokens(std::string_view text, const std::string& file) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Position at = {std::make_shared<const std::string>(file)};
  std::vector<Syntax> result;
  while (!text.empty()) {
    size_t length = 1;
    if (text[0] == '#') {
      length = std::min(text.find('\n'), text.size());
    } else if (text[0] == '\n') {
      ++at.line;
      at.column = 0;
    } else if (text[0] != ' ' && text[0] != '\t' && text[0] != '\r') {
      std::tie(result.emplace_back(), length) = token(text, at);
    }
    text.remove_prefix(length);
    at.column += length;
  }
  result.push_back({Kind::End, at});
  return result;
}

__int128 number(const Syntax& syntax) {
  if (syntax.kind == Kind::Operator && syntax.text == "-" && syntax.parts.size() == 1)
    return -number(syntax[0]);
  std::string_view digits = syntax.text;
  const bool is_hex = digits.starts_with("0x");
  digits.remove_prefix(is_hex ? 2 : 0);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, is_hex ? 16 : 10);
  if (syntax.kind != Kind::Number || error != std::errc() || end != digits.end())
    reject(syntax.at, "expected a number of at most 64 bits");
  return value;
}

}  // namespace hone::machine
