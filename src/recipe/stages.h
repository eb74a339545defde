// The parts of dead-branch elimination that a flag or a pipeline can ask for.
#pragma once

#include <algorithm>
#include <optional>

#include "support/text.h"

namespace hone {

// The LLVM option that lists them for the plugin.
inline constexpr char kStagesOption[] = "hone-prune-stages";
inline constexpr char kStagesHelp[] =
    "choose from ranges, abcd, solve, split, version and trace, between commas";

struct Stages {
  bool ranges = false;
  bool abcd = false;
  bool solve = false;
  bool split = false;
  bool version = false;
  bool trace = false;
};

inline constexpr std::pair<std::string_view, bool Stages::*> kStages[] = {
    {"ranges", &Stages::ranges}, {"abcd", &Stages::abcd},       {"solve", &Stages::solve},
    {"split", &Stages::split},   {"version", &Stages::version}, {"trace", &Stages::trace}};

// A list that names no more than `trace` means all the others.
inline std::optional<Stages> parse_stages(std::string_view list, char separator) {
  Stages stages;
  for (const auto word : words(list, separator)) {
    const auto* stage =
        std::ranges::find(kStages, word, [](const auto& each) { return each.first; });
    if (stage == std::end(kStages)) return {};
    stages.*stage->second = true;
  }
  if (stages.ranges || stages.abcd || stages.solve || stages.split || stages.version) return stages;
  return Stages{true, true, true, true, true, stages.trace};
}

}  // namespace hone
