// A file of assembly: its code, and the data that the code can name.
#pragma once

#include "machine/instruction.h"

namespace hone::machine {

struct Line {
  std::string text;
  std::string where;                            // file:line
  std::optional<Instruction> instruction = {};  // None if it is not described.
  bool is_end = false;                          // No code follows the line before.
  // Its bytes in the listing's text. None if it comes from a macro or another file.
  size_t start = 0;
  size_t end = 0;
  bool follows_directly = false;  // No label or directive is between it and the line before.
  bool is_in_other_syntax = false;
};

// Bytes of an object that hold an address, or the difference of two.
struct Patch {
  uint64_t offset;
  unsigned bytes;
  Operand value;
  uint32_t minus = kNoSymbol;
};

struct Symbol {
  std::string name;
  bool is_defined = false;
  bool is_global = false;
  bool is_function = false;
  std::optional<size_t> line = {};  // Of a label in code.
  uint64_t alignment = 1;
  uint64_t size = 0;  // Up to the next label, unless the file gives it. 0 if unknown.
  bool is_size_given = false;
  std::optional<std::string> constant = {};  // The bytes of an object that nothing can write.
  std::optional<std::string> initial = {};   // Those of any other, when the program starts.
  std::vector<Patch> patches = {};
};

struct Listing {
  std::vector<Line> lines;
  std::vector<Symbol> symbols;
  std::string text = {};
};

// A line that control reaches, and those that it may go to next.
struct Stop {
  size_t line;
  std::vector<size_t> next;
};

// The lines reached from an entry, each after all that lead to it. It is an error, which names the
// line, if one starts a loop, calls, or is not described.
Result<std::vector<Stop>> flow_from(const Listing& listing, size_t entry);

// Where a jump goes, if its text says so.
std::optional<Operand> direct_target(const Instruction& instruction);

}  // namespace hone::machine
