// A description as it is written. docs/descriptions.md gives the language.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/format.h"

namespace hone::machine {

struct Position {
  std::shared_ptr<const std::string> file;
  uint32_t line = 1;
  uint32_t column = 1;

  std::string text() const { return formatted("{}:{}:{}", *file, line, column); }
};

// Thrown within this folder, and made an Error where a description is loaded.
struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void reject(const Position& at, std::format_string<Args...> format, Args&&... args) {
  throw Mistake(at.text() + ": " + formatted(format, std::forward<Args>(args)...));
}

// The comments give the parts.
enum class Kind : uint8_t {
  Number,
  Name,
  String,
  Sign,  // Punctuation, which only the parser sees.
  End,
  List,
  Operator,     // operands
  Call,         // function, arguments
  Lanes,        // value, counter, count
  Let,          // name, value
  Assign,       // place, value
  If,           // condition, statement, statement
  For,          // names, rows, body
  Keyword,      // value, unless it is `trap`
  Declaration,  // see parse.cc
};

struct Syntax {
  Kind kind = Kind::List;
  Position at = {};
  std::string text = {};
  std::vector<Syntax> parts = {};

  const Syntax& operator[](size_t index) const { return parts[index]; }
};

// Whether an alternative has operands, a text and a meaning, and is not just a type's name.
inline bool is_form(const Syntax& syntax) {
  return syntax.kind == Kind::List && syntax.parts.size() == 6 && syntax[2].kind == Kind::String &&
         syntax[0].kind == Kind::List && syntax[1].kind == Kind::List;
}

inline Syntax call_of(const Position& at, const std::string& name, std::vector<Syntax> arguments) {
  return {
      Kind::Call, at, name, {{Kind::Name, at, name}, {Kind::List, at, "", std::move(arguments)}}};
}

inline constexpr size_t kMaxNesting = 100;

std::vector<Syntax> tokens(std::string_view text, const std::string& file);

// A list of declarations.
Syntax parse(std::string_view text, const std::string& file);

// The value of a number, perhaps with a minus sign.
__int128 number(const Syntax& syntax);

}  // namespace hone::machine
