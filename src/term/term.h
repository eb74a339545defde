// Bit-vector terms of 1 to 64 bits, shared and simplified as they are built. A term of one bit is
// also a truth value. Every operation is total, with the meaning that SMT-LIB gives it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace hone::term {

// An index in a pool. A term's operands have lower ones.
using Term = uint32_t;

enum class Op : uint8_t {
  Constant,
  Variable,
  ZExt,
  SExt,
  Trunc,
  Add,
  Sub,
  Mul,
  UDiv,
  URem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
  // These give one bit. Below and Wraps are unsigned, Less and Overflows signed.
  Equal,
  Below,
  Less,
  AddWraps,
  MulWraps,
  AddOverflows,
  SubOverflows,
  MulOverflows,
  Choose,
  // Only a Builder makes the rest.
  Extract,  // From bit `value` up.
  Concat,   // The first operand gives the low bits.
  Popcount,
  LeadingZeros,
  TrailingZeros,
  Deposit,  // Spreads the low bits of the first operand over the ones of the second.
  Gather,   // The reverse.
  MulHigh,
  MulHighSigned,
  SDiv,
  SRem,
  LongDivide,  // Of a high half, a low half and a divisor. `value` is a Division.
  // The first operand, with each byte i replaced by byte i + third of the second, if that has
  // one. `value` is the second's size in bytes.
  Overlay,
  Memory,  // The bytes at an address, lowest first, in the memory that the second operand names.
  Float,   // `value` is a Real, perhaps with kAnyNan.
};

// A quotient that does not fit is cut. Fails, of one bit, is 1 then and when the divisor is 0.
enum class Division : uint8_t { Quotient, Rest, SignedQuotient, SignedRest, SignedFails };

// IEEE 754 at 32 or 64 bits, rounded to nearest. The first operand that is a NaN is the result,
// made quiet, and an invalid operation gives the NaN that has the sign and quiet bits alone.
enum class Real : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Sqrt,
  Fma,
  Nearest,
  Floor,
  Ceiling,
  Truncate,
  Resize,
  FromSigned,
  ToSigned,  // Truncates. Out of range, it gives the lowest integer.
};

// Of the first two operands' NaNs the larger is taken, so that their order does not matter.
inline constexpr uint64_t kAnyNan = 0x100;

constexpr uint64_t quiet_bit(unsigned width) { return uint64_t{1} << (width == 32 ? 22 : 51); }
constexpr uint64_t infinity(unsigned width) {
  return (uint64_t{1} << (width - 1)) - (2 * quiet_bit(width));
}

inline constexpr unsigned kMaxWidth = 64;

constexpr uint64_t ones(unsigned width) { return ~uint64_t{0} >> (kMaxWidth - width); }
constexpr uint64_t sign_bit(unsigned width) { return uint64_t{1} << (width - 1); }
constexpr int64_t as_signed(uint64_t value, unsigned width) {
  return static_cast<int64_t>((value ^ sign_bit(width)) - sign_bit(width));
}

struct Node {
  Op op;
  uint8_t width;
  uint8_t count = 0;
  std::array<Term, 3> slots = {};
  // A variable is one of value, value + 1, ..., value + span, counting round past the largest.
  uint64_t value = 0;
  uint64_t span = 0;

  std::span<const Term> operands() const { return {slots.data(), count}; }
  bool operator==(const Node&) const = default;
};

struct NodeHash {
  size_t operator()(const Node& node) const;
};

bool commutes(Op op);

class Pool {
 public:
  const Node& operator[](Term term) const { return nodes_[term]; }
  size_t size() const { return nodes_.size(); }
  unsigned width(Term term) const { return nodes_[term].width; }
  bool is(Term term, uint64_t value) const;

  // The variable made last of those in the term, or 0 if it has none.
  Term newest_variable(Term term) const { return newest_[term]; }

  Term constant(unsigned width, uint64_t value);
  Term truth(bool value) { return constant(1, value ? 1 : 0); }
  Term variable(unsigned width, uint64_t first = 0, uint64_t span = ~uint64_t{0});
  Term resize(Op op, Term operand, unsigned width);
  Term apply(Op op, Term left, Term right);
  Term with_constant(Op op, Term left, uint64_t right);
  Term choose(Term condition, Term if_true, Term if_false);
  Term signed_division(Op unsigned_op, Term left, Term right);
  Term rebuild(const Node& node);

  Term negate(Term claim) { return with_constant(Op::Xor, claim, 1); }
  Term both(Term left, Term right) { return apply(Op::And, left, right); }
  Term implies(Term premise, Term claim) { return apply(Op::Or, negate(premise), claim); }

  // Replaces the map's keys, none of which is older than `oldest`, and adds to it what it rebuilds.
  Term substitute(Term term, Term oldest, std::unordered_map<Term, Term>& replacements);

  // Claims that together say the same. Those past `most` stay joined.
  std::vector<Term> conjuncts(Term claim, size_t most);

  // The variables among the `most` subterms that are nearest.
  std::vector<Term> variables(Term term, size_t most) const;

  // In C's notation, with "..." for what lies too deep. A term that has a name is shown by it.
  std::string text(Term term, const std::function<std::string(Term)>& name) const;

 private:
  Term add(const Node& node);
  Term share(Node node);

  std::vector<Node> nodes_;
  std::vector<Term> newest_;
  std::unordered_map<Node, Term, NodeHash> shared_;
};

// Computes an operation on many inputs at once. `from` is the width of its first operand.
void evaluate(const Node& node, unsigned from, const std::array<const uint64_t*, 3>& operands,
              std::span<uint64_t> results);

// The same for one input. `values` holds every operand at its index.
uint64_t evaluate(const Node& node, unsigned from, std::span<const uint64_t> values);

}  // namespace hone::term
