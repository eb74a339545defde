// A finished function: instructions with real registers, and what stands between them.
#pragma once

#include "backend/matcher.h"

namespace hone::backend {

struct Line {
  enum class Kind : uint8_t {
    Instruction,  // `number` is its first operand.
    Label,        // Of the symbol `number`.
    Align,
    Place,
    // For unwinding. The frame's address is the stack pointer before the call.
    FrameAt,   // It is `number` above the register in `cell`.
    SavedAt,   // The register is `number` above it.
    Restored,  // It has its caller's value again.
    Remember,
    Recall,
  };

  Kind kind;
  machine::Cell cell = 0;
  int32_t number = 0;
  const machine::Shape* shape = nullptr;
};

struct Code {
  machine::Instruction instruction(const Line& line) const {
    return {line.shape, {std::from_range, operands_of(line)}};
  }
  std::span<const machine::Operand> operands_of(const Line& line) const {
    return std::span(operands).subspan(line.number, line.shape->operands.size());
  }

  std::vector<Line> lines;
  std::vector<machine::Operand> operands;
  std::vector<Symbol> symbols;
  std::vector<Place> places;
  std::vector<bool> used;  // By rule.
  bool has_calls = false;
};

// Appends to a function's code. One serves one thread.
class Writer {
 public:
  explicit Writer(Matcher& matcher) : matcher_(matcher) {}

  void begin(uint64_t features);

  // The operands are by leaf.
  void put(const Variant& variant, std::span<const machine::Operand> operands);

  // An instruction by its text.
  void put(const std::string& text);

  // These go by the rules for copy, spill, reload, displace and goto.
  void copy(Type type, machine::Cell to, machine::Cell from);
  void spill(Type type, machine::Cell from, machine::Cell base, int64_t offset);
  void reload(Type type, machine::Cell to, machine::Cell base, int64_t offset);
  void displace(machine::Cell to, machine::Cell base, int64_t offset);
  void jump(Index label);

  void note(Line::Kind kind, int64_t number = 0, machine::Cell cell = 0) {
    code.lines.push_back({kind, cell, static_cast<int32_t>(number)});
  }

  // With its prefix, at its full width.
  std::string name_of(machine::Cell cell) const;

  Code code;

 private:
  // The cells are those of the operands, and then the result's.
  void put(const Transfer& root, std::span<const Transfer> operands,
           std::array<machine::Cell, 4> cells);

  Matcher& matcher_;
  uint64_t features_ = 0;
  std::unordered_map<std::string, machine::Instruction> texts_;
  std::vector<machine::Operand> leaves_;
};

}  // namespace hone::backend
