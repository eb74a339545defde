// The selection rules of a description, ready to match. docs/backend-rules.md gives the language.
#pragma once

#include <bit>

#include "backend/transfers.h"
#include "machine/formula.h"
#include "machine/instruction.h"

namespace hone::backend {

// A register's place among those that are allocated.
using Reg = uint8_t;
using Mask = uint64_t;

inline constexpr Reg kNoReg = 64;

constexpr Mask bit(Reg reg) { return reg == kNoReg ? 0 : Mask{1} << reg; }
constexpr Reg first_of(Mask mask) { return std::countr_zero(mask); }

struct Pattern {
  enum class Kind : uint8_t { Operation, Number, Operand, Repeat };

  Kind kind;
  Op op = Op::Constant;
  uint8_t size = 0;
  int64_t number = 0;  // Or the operand's place.
  std::vector<Pattern> parts = {};
};

using machine::Formula;

struct Mode;

struct Operand {
  enum class Kind : uint8_t { Register, Frame, Constant, Computed, Mode };

  std::string name;
  Kind kind;
  Type type = Type::None;
  const machine::Type* integer = nullptr;
  const Mode* mode = nullptr;
  std::unique_ptr<Formula> formula = {};
  Reg fixed = kNoReg;
  bool is_once = false;
  bool is_read = false;
};

// A rule, or one alternative of a mode.
struct Form {
  std::string name;
  std::string text;
  std::vector<Operand> operands;
  Pattern pattern;
  std::unique_ptr<Formula> condition;
  int result = -1;
  machine::Form meaning;
  Index number = 0;
};

struct Mode {
  std::deque<Form> alternatives;
  std::vector<std::vector<uint16_t>> by_op;  // Those that might match.
};

// An operand of a rule, or of a mode within it, that is not itself a mode.
struct Leaf {
  const Operand* operand;
  bool is_result = false;
  bool is_late = false;  // It is read after the result, or some fixed register, has been written.

  bool is_temporary() const {
    return operand->kind == Operand::Kind::Register && !operand->is_read && !is_result;
  }
};

// A rule with an alternative chosen for each of its modes.
struct Variant {
  std::vector<const Form*> forms;  // The rule, and then the alternatives, depth first.
  std::vector<Leaf> leaves;
  std::vector<machine::Instruction> code;  // With a hole for each leaf.
  uint64_t features = 0;
  Mask clobbers = 0;
  unsigned zero_from = term::kMaxWidth;  // The result's register is clear from this bit up.
  bool commutes = false;                 // Its two registers may change places.
  bool takes_both_ways = false;          // A branch that never goes on to what follows it.
};

class Rules {
 public:
  static Result<std::unique_ptr<Rules>> create(std::unique_ptr<machine::Description> description);

  // `choices` has the alternative of each mode, depth first. Safe to call from several threads.
  // Throws a Mistake if the text is not of described instructions.
  const Variant& variant(const Form& rule, std::span<const uint16_t> choices) const;

  std::optional<Op> find(std::string_view name) const;

  // The operations at the root of what a form can match.
  std::vector<bool> roots(const Form& form) const;

  const machine::Description& description() const { return *description_; }
  bool holds(Type type) const { return views[std::to_underlying(type)] != nullptr; }
  Mask class_of(Type type) const { return classes[std::to_underlying(type)]; }
  uint64_t feature_bit(std::string_view name) const;

  std::deque<Form> all;  // In the description's order.
  std::vector<std::string> op_names;
  std::array<const machine::View*, kTypeNames.size()> views = {};
  std::array<Mask, kTypeNames.size()> classes = {};
  std::vector<machine::Cell> cells;  // By register.
  std::vector<Reg> registers;        // By cell.
  Mask saved = 0;

 private:
  class Reader;

  std::unique_ptr<machine::Description> description_;
  std::map<std::string, Op, std::less<>> ops_;
  std::map<std::string, Mode, std::less<>> modes_;
  std::array<machine::Type, kTypeNames.size()> value_types_;
  machine::Type mode_type_ = {.name = "mode", .alternatives = {{}}};
  machine::Type computed_type_ = {.name = "computed", .width = term::kMaxWidth};
  mutable std::mutex mutex_;
  mutable std::map<std::pair<Index, std::vector<uint16_t>>, Variant> variants_;
};

}  // namespace hone::backend
