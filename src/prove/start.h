// The state that both versions start from, as terms.
#pragma once

#include "prove/prove.h"

namespace hone::prove {

using term::Term;

inline constexpr int64_t kMaxFrameBytes = 1 << 20;
inline constexpr uint64_t kMaxAlignment = 4096;

// What a symbol names. The versions share it if both mean the same.
struct Object {
  std::array<const machine::Symbol*, 2> symbols = {};
  uint64_t size = 0;
  uint64_t alignment = 1;

  const machine::Symbol& any() const { return *symbols[symbols[0] == nullptr ? 1 : 0]; }
};

// Bits that tell which special values a term is made from.
inline constexpr uint64_t kFromStack = 1;
inline constexpr uint64_t kFromConstant = 2;

// The stack pointer at entry, for frames that are aligned further: each residue is proved apart.
struct StackCase {
  uint64_t alignment;
  uint64_t residue = 0;
};

class Start {
 public:
  Start(const Task& task, StackCase stack_case);

  // The 8 bytes at a multiple of 8 from the stack pointer.
  Term slot(int64_t offset);

  Term return_address() {
    return convention.link.view != nullptr ? cells[convention.link.cell] : slot(0);
  }

  // Whether the function may change the byte at this offset from the stack pointer as it likes.
  bool is_own(int64_t offset) const {
    return offset < 0 ||
           (offset < frame_end && std::cmp_greater_equal(offset, convention.argument_area));
  }

  Term address_of(size_t version, uint32_t index, int depth = 0);
  Term integer(size_t version, machine::Operand operand, unsigned width);
  Term read(Term address, unsigned width) {
    return terms.make({term::Op::Memory, static_cast<uint8_t>(width), 2, {address, memory_}});
  }

  uint64_t origins(Term term);

  // The origin that is a restrict pointer's own, or 0.
  uint64_t restrict_bit(Term pointer) const {
    return restricted_.contains(pointer) ? restricted_.at(pointer) : 0;
  }

  // Whether the ranges, which do not wrap, have no byte in common.
  Term are_apart(Term one, uint64_t one_size, Term other, uint64_t other_size);

  // That the stack and the objects lie apart.
  std::vector<Term> layout();

  const Task& task;
  const machine::Convention& convention;
  const StackCase stack_case;
  const int64_t frame_end;  // After the arguments.
  term::Builder terms;
  Term stack_base = 0;
  Term stack = 0;
  std::vector<Term> cells;
  std::map<int64_t, Term> slots;
  std::vector<Term> inputs;        // For each of the interface's.
  std::map<Term, Object> objects;  // By address.
  std::array<std::map<uint32_t, Term>, 2> addresses;
  std::vector<Term> given;
  std::vector<Term> twins;  // Claims that equal constants, aligned differently, have one address.
  std::vector<Term> single_nans;  // Claims that an operation has no two NaNs to choose from.
  std::map<Term, uint64_t> usual;
  std::string doubt;  // Why the versions may differ even if every claim holds.

 private:
  Term aligned(uint64_t alignment, std::optional<uint64_t> usual_value);
  void add_input(const machine::Port& port);
  std::string contents_of(size_t version, uint32_t index, int depth);
  std::string key_of(size_t version, uint32_t index, int depth);
  void compare_definitions(const Object& object, int depth);

  Term memory_ = terms.variable(term::kMaxWidth);
  std::map<std::string, Term> by_key_;
  uint64_t next_address_ = 0x400000;
  std::map<Term, uint64_t> restricted_;
  std::vector<uint64_t> origins_;
};

}  // namespace hone::prove
