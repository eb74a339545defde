// The values on one line of a stored file, which may come from anyone.
#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "support/result.h"

namespace hone {

inline constexpr std::string_view kBlanks = " \t\r";

// The start of a text, for a message.
std::string shown(std::string_view text);

// As Line::quoted reads it.
std::string quote(std::string_view text);

// Errors give the cause alone.
class Line {
 public:
  explicit Line(std::string_view text) : rest_(text) { skip_blanks(); }

  bool done() const { return rest_.empty() || rest_[0] == '#'; }

  // In lower case.
  std::string word();
  Result<std::string> quoted();

  template <class Number>
  Result<Number> number(int base = 10) {
    const std::string text = word();
    Number value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc() || end != text.data() + text.size()) {
      return bad_input("expected a number, found '{}'", shown(text));
    }
    return value;
  }

 private:
  void skip_blanks();

  std::string_view rest_;
};

}  // namespace hone
