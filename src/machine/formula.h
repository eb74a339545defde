// An expression of a description that is about constants alone.
#pragma once

#include "machine/description.h"
#include "term/builder.h"

namespace hone::machine {

// Its value has 64 bits, with the sign extended. A mistake in it is thrown when it is first used.
class Formula {
 public:
  // It may use those operands of the form that have a name.
  Formula(const Description& description, Form operands, const Syntax& formula);

  // Of one integer, named `it`.
  Formula(const Description& description, unsigned width, const Syntax& formula);

  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;
  ~Formula() = default;

  // The values are by operand.
  int64_t operator()(std::span<const int64_t> values) const;
  term::Term operator()(term::Builder& terms, std::span<const term::Term> values) const;

  int64_t operator()(uint64_t it) const { return (*this)(std::array{static_cast<int64_t>(it)}); }

 private:
  size_t operand_of(const term::Node& variable) const;

  Type it_;
  Form form_;
  Shape shape_;  // It jumps to the value.
};

}  // namespace hone::machine
