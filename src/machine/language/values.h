// The values in a meaning, and what reading and writing them adds to an instruction's effects.
#pragma once

#include <variant>

#include "machine/description.h"
#include "term/builder.h"

namespace hone::machine {

using term::Term;

// Known when the description is read. It takes the width that its use asks for.
using Number = __int128;
struct Undefined {};

// Of any width, lowest piece first.
struct Bits {
  std::vector<Term> pieces;
  unsigned width = 0;
};

struct InRegister {
  const View* view;
  Place first;
};

struct InMemory {
  Term address;
  unsigned width;
};

struct Value {
  std::variant<Number, Undefined, Bits, InRegister, InMemory> is;
  const Position* at;

  const Number* number() const { return std::get_if<Number>(&is); }
  unsigned width() const;  // 0 if it has none of its own.
};

class Recorder {
 public:
  explicit Recorder(const Description& description) : description_(description) {}

  const Description& description() const { return description_; }
  term::Builder& terms() { return terms_; }

  Bits whole(Term term) const { return {{term}, terms_.width(term)}; }
  Bits slice(const Bits& bits, unsigned low, unsigned width);
  Term cut(const Bits& bits, unsigned low, unsigned width);
  std::vector<Term> words(const Bits& bits);

  // The value at this width, or at its own if that is 0.
  Bits read(const Value& value, unsigned width = 0);
  Term word(const Value& value, unsigned width = 0);

  Term input(const Input& input, unsigned width);
  Term cell(Place place, unsigned width);

  // Each takes effect where `guard` holds.
  void write(const Value& place, const Value& value, Term guard);
  void trap(Term guard);
  void transfer(Transfer kind, const Value& target, Term guard);

  Effects finish();

 private:
  Bits read_memory(const InMemory& memory);
  void write_register(const InRegister& place, const Bits& bits, Term guard);

  const Description& description_;
  term::Builder terms_;
  Effects effects_ = {.traps = terms_.truth(false),
                      .transfers = terms_.truth(false),
                      .target = terms_.constant(term::kMaxWidth, 0)};
  std::map<Term, Input> inputs_;
  std::map<Place, Term> cells_;
  std::map<std::pair<Term, unsigned>, Bits> loaded_;
};

// A number that lies within the bounds.
unsigned amount(const Value& value, unsigned least, unsigned most);

Value operate(Recorder& recorder, const Syntax& syntax, const std::vector<Value>& operands);
Value call_builtin(Recorder& recorder, const Syntax& name, const std::vector<Value>& arguments);

}  // namespace hone::machine
