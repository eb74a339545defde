// Chooses the repeated runs of instructions that are worth a function of their own. This header
// needs no LLVM.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hone {

enum class Role : uint8_t {
  Plain,
  Unwinds,  // Moves the stack pointer, so it can only be in a run that is jumped to.
  Call,     // At the end of a run it becomes a jump.
  Exit,     // Ends a run, which is jumped to.
  Barrier,
};

struct Token {
  Role role = Role::Barrier;
  uint32_t text = 0;  // Equal for instructions that can stand in for each other.
  int bytes = 0;
  int growth = 0;                   // When it runs behind a return address.
  std::optional<int> nesting = {};  // If a call may also be within a run, what that adds.
};

struct OutliningCosts {
  int call = 0;
  int ret = 0;
  int function = 0;
};

struct Repeat {
  uint32_t length = 0;
  std::vector<uint32_t> starts;
};

// No two of the runs overlap. The last token must be a barrier.
std::vector<Repeat> choose_repeats(std::span<const Token> tokens, const OutliningCosts& costs);

}  // namespace hone
