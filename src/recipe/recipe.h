// What a search finds for one translation unit. Passes and settings are indices into the pool, so a
// recipe cannot say anything that the pool has not admitted.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/hash.h"

namespace hone {

using Choices = std::vector<uint16_t>;

enum class Goal : uint8_t { Size, Speed };

inline std::string_view name_of(Goal goal) { return goal == Goal::Size ? "size" : "speed"; }

inline constexpr size_t kMaxPasses = 256;

// For each callee, which of a function's direct calls to it are inlined. They count from zero.
using InlinedCalls = std::map<std::string, std::vector<unsigned>>;

struct FunctionRecipe {
  InlinedCalls inlined;
  Choices passes;
  Choices settings;
  std::map<unsigned, Choices> loops = {};  // They count from zero, each before those within it.

  bool operator==(const FunctionRecipe&) const = default;
};

// The empty recipe gives clang's own output.
struct Recipe {
  Choices start;  // Changes to clang's pipeline, which runs before everything else.
  Choices settings;
  std::map<std::string, FunctionRecipe> functions;
  Goal goal = Goal::Size;
  Hash profile = 0;                     // Zero for none.
  std::set<std::string> rewrites = {};  // The text of each rule.

  bool operator==(const Recipe&) const = default;
  bool empty() const {
    return start.empty() && settings.empty() && functions.empty() && profile == 0 &&
           rewrites.empty();
  }
};

}  // namespace hone
