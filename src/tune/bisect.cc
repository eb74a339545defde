#include "tune/bisect.h"

#include <span>

namespace hone {
namespace {

class Bisection {
 public:
  explicit Bisection(const Passes& passes) : passes_(passes) {}

  struct Part {
    std::function<void(Recipes&)> add;
    std::function<Result<>()> on_fault = [] { return Result<>(); };
  };

  // Keeps the parts if they pass on top of all that has been kept.
  Result<bool> admit(std::span<const Part> parts) {
    Recipes recipes = kept_;
    for (const Part& part : parts) part.add(recipes);
    const bool passed = HONE_TRY(passes_(recipes));
    if (passed) kept_ = std::move(recipes);
    return passed;
  }

  // For parts that are known to fail together.
  Result<> divide(std::span<const Part> parts) {
    if (parts.size() <= 1) return parts.empty() ? Result<>() : parts[0].on_fault();
    const auto first = parts.first(parts.size() / 2);
    const auto second = parts.subspan(first.size());
    if (HONE_TRY(admit(first))) return divide(second);
    HONE_CHECK(divide(first));
    return HONE_TRY(admit(second)) ? Result<>() : divide(second);
  }

  // Everything else in a recipe builds on its start.
  Result<> divide_unit(Hash input, const Recipe& recipe) {
    const Part start{.add = [&](Recipes& recipes) {
      recipes[input] = {.start = recipe.start,
                        .settings = {},
                        .functions = {},
                        .goal = recipe.goal,
                        .profile = recipe.profile};
    }};
    if (!HONE_TRY(admit(std::span(&start, 1)))) return {};
    std::vector<Part> parts = {
        {.add = [&](Recipes& recipes) { recipes[input].settings = recipe.settings; }}};
    if (!recipe.rewrites.empty())
      parts.push_back(
          {.add = [&](Recipes& recipes) { recipes[input].rewrites = recipe.rewrites; }});
    for (const auto& function : recipe.functions) {
      parts.push_back(
          {.add = [&](Recipes& recipes) { recipes[input].functions.insert(function); }});
    }
    return divide(parts);
  }

  const Recipes& kept() const { return kept_; }

 private:
  const Passes& passes_;
  Recipes kept_;
};

}  // namespace

Result<Recipes> drop_faults(const Recipes& failing, const Passes& passes) {
  Bisection bisection(passes);
  std::vector<Bisection::Part> units;
  for (const auto& unit : failing) {
    units.push_back({.add = [&](Recipes& recipes) { recipes.insert(unit); },
                     .on_fault = [&] { return bisection.divide_unit(unit.first, unit.second); }});
  }
  HONE_CHECK(bisection.divide(units));
  return bisection.kept();
}

}  // namespace hone
