#include "recipe/line.h"

#include "support/progress.h"

namespace hone {

std::string shown(std::string_view text) { return printable(text.substr(0, 60)); }

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == 0x7f || byte == '"' || byte == '\\') {
      result += formatted("\\x{:02x}", byte);
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result + '"';
}

std::string Line::word() {
  std::string word(rest_.substr(0, rest_.find_first_of(kBlanks)));
  rest_.remove_prefix(word.size());
  skip_blanks();
  for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return word;
}

Result<std::string> Line::quoted() {
  const size_t close = rest_.find('"', 1);
  if (!rest_.starts_with('"') || close == std::string_view::npos) {
    return bad_input("expected text in double quotes");
  }
  std::string text;
  for (size_t at = 1; at < close; ++at) {
    if (rest_[at] != '\\') {
      text += rest_[at];
      continue;
    }
    const auto byte = at + 3 < close && rest_[at + 1] == 'x'
                          ? Line(rest_.substr(at + 2, 2)).number<uint8_t>(16)
                          : bad_input("");
    if (!byte) return bad_input("a backslash must start an escape such as \\x5c");
    text += static_cast<char>(*byte);
    at += 3;
  }
  rest_.remove_prefix(close + 1);
  skip_blanks();
  return text;
}

void Line::skip_blanks() {
  rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(kBlanks)));
}

}  // namespace hone
