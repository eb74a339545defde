// Every pass and setting that a recipe may name. Each was admitted by differential testing, and
// none relaxes floating point, changes an ABI, or drops hardening, unwind tables or debug
// information. Lock files hold these names, so a released name stays.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "recipe/recipe.h"
#include "support/targets.h"
#include "support/text.h"

namespace hone::pool {

// A prior is the mean percentage saved for each try that has to be priced, in files outside the
// benchmark's held half. `hone tune --trace` prints the same figure.
struct Pass {
  std::string_view name;
  double prior;
  std::string_view pipeline = {};  // In the syntax of `opt -passes`; by default the name.
  std::string_view options = {};   // LLVM options that hold while it runs.
};

using Target = targets::Kind;

enum class Effect : uint8_t {
  Skip,       // Leaves out the code generator's pass that the argument names.
  Option,     // Sets LLVM options: "name=value name=value".
  Attribute,  // Sets a function attribute: "name=value".
  Feature,    // Adds tuning features, which change no instruction set.
  Hint,       // Gives a loop LLVM's hints: "name=value name=value".
  Special,    // Has code of its own, found by name.
};

// What a function or a loop must have for a setting to be worth pricing.
enum Shape : uint8_t {
  kBranch = 1,
  kLoop = 2,
  kSwitch = 4,
  kSelect = 8,
  kBlockCopy = 16,
  kInnermost = 32,
  kOuter = 64
};

struct Setting {
  std::string_view name;  // Of those that are alike up to "=", a recipe has at most one.
  double prior;
  unsigned targets;
  Effect effect;
  std::string_view argument = {};
  unsigned needs = 0;

  std::string_view group() const { return name.substr(0, name.find('=')); }
};

struct Start {
  std::string_view name;
  unsigned targets = targets::kAny;
  bool needs_program = false;  // It applies only at a link.
};

std::span<const Pass> passes();
std::span<const Setting> function_settings();
std::span<const Setting> module_settings();
std::span<const Setting> loop_settings();
std::span<const Start> starts();

// Without those that mean nothing for such a unit.
Choices admitted_start(Choices start, std::string_view triple, bool is_program);

// What the search for speed tries. Its prior is the gain that it may hope for, as a percentage of
// the time of the function or loop. The priors in the tables above are for size.
struct Hope {
  std::string_view name;
  double prior;
};

std::span<const Hope> passes_for_speed();
std::span<const Hope> function_settings_for_speed();

// Settings for one loop, between spaces, of which the first clear the way for the last.
std::span<const Hope> loop_teams();

// The settings for all hot units that the search compares first, the most promising first.
const std::vector<Choices>& module_settings_for_speed();

template <class Item>
std::optional<uint16_t> find(std::span<const Item> items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  if (found == items.end()) return {};
  return found - items.begin();
}

template <class Item>
bool has(std::span<const Item> items, const Choices& chosen, std::string_view name) {
  return std::ranges::any_of(chosen, [&](uint16_t index) { return items[index].name == name; });
}

// For names that are known to be in the pool, between spaces.
template <class Item>
Choices named(std::span<const Item> items, std::string_view text) {
  Choices chosen;
  for (const auto name : words(text)) {
    const auto index = find(items, name);
    if (!index) std::abort();
    chosen.push_back(*index);
  }
  return chosen;
}

// The names of the chosen items, between spaces.
template <class Item>
std::string names(std::span<const Item> items, const Choices& chosen) {
  std::string text;
  for (const uint16_t index : chosen)
    text.append(text.empty() ? "" : " ").append(items[index].name);
  return text;
}

// What runs on a function after calls have been inlined into it.
const Choices& cleanup_after_inlining();

// Sequences that every function tries first.
const std::vector<Choices>& seed_sequences();

// The settings that pay in most functions, and in most modules. A search begins with them.
Choices usual_function_settings(Target target);
Choices usual_module_settings(Target target);

// The starts that a unit tries, the most promising first.
const std::vector<Choices>& seed_starts();

// The best start where no search will follow.
const Choices& unsearched_start();

// Passes that tidy up after others.
const Choices& tidying_passes();

}  // namespace hone::pool
