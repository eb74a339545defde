// Rewrites as the lock file holds them:
//
//   movl %ecx, %eax => xchgl %ecx, %eax if dead rcx
//
// A register stands for any other, as long as different ones stay different, unless an instruction
// uses it without naming it. N0, N1 and so on stand for any integers.
#pragma once

#include <set>

#include "machine/liveness.h"
#include "superopt/code.h"

namespace hone::superopt {

// Straight code, and what is live after it.
struct Stretch {
  Instructions code;
  machine::Bits live;
};

struct Rule {
  Stretch from;
  Instructions to;
};

using Rules = std::set<std::string>;

inline constexpr size_t kMaxRuleLength = 8;
inline constexpr size_t kMaxRuleSymbols = 8;

// Whether a rule may have it: it does not jump, and has neither vectors nor the stack pointer as a
// result.
bool is_rewritable(const machine::Instruction& instruction);

// The cells that the instructions use without naming them.
Cells pinned_by(std::span<const machine::Instruction> code);

std::string text_of(const machine::Description& description, const Stretch& stretch);
std::string text_of(const machine::Description& description, const Rule& rule);
Result<Stretch> parse_stretch(const machine::Description& description, std::string_view text);
Result<Rule> parse_rule(const machine::Description& description, std::string_view text);

}  // namespace hone::superopt
