// Searches for an order of rules. Nothing here knows what a rule is.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "support/random.h"
#include "train/genome.h"

namespace hone::train {

using Order = std::vector<uint32_t>;

struct Score {
  // The start's cost over this order's, or 0 unless every program compiles and runs right.
  double fitness = 0;
  std::vector<bool> used = {};  // By rule.
};

struct Arena {
  Order start;
  // Gives fewer scores than it got orders once the budget is spent.
  std::function<std::vector<Score>(std::span<const Order>)> judge;
  // After each generation or batch, with the fitness of its members.
  std::function<void(std::span<const double>)> note;
};

using Strategy = void(const Arena& arena, Random random);

Strategy breed_plain, breed_layered, search_locally;

inline constexpr auto kStrategies = std::to_array<std::pair<std::string_view, Strategy*>>(
    {{"local", search_locally}, {"genetic", breed_plain}, {"layered", breed_layered}});

}  // namespace hone::train
