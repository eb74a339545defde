// The hot units, inlined in one way and split into parts, from which candidates are put together.
#pragma once

#include "tune/build.h"
#include "tune/speed/parts.h"
#include "tune/speed/race.h"

namespace hone {

// What all of a search for speed shares.
struct Workshop {
  Build& build;
  Paths programs;
  std::vector<const Record*> records;  // All that can be tuned.
  std::set<Hash> searched;  // The inputs that may have targets. Others get only their profile.
  size_t jobs;
  Stop stop;

  // Builds with these objects for some inputs, and the first ones for the rest. `recipes` are for a
  // compile that is not the same from one build to the next. Nothing if the build fails.
  Result<Version> build_with(const std::map<Hash, fs::path>& objects, const Recipes& recipes) const;
};

// A recipe for a target, and the part that it gives in each of the target's units.
struct Variant {
  FunctionRecipe recipe;
  std::vector<fs::path> parts = {};  // None if it failed.
  double seconds = 0;
};

// What has one recipe: a hot function, in each unit that has a copy; or all the lukewarm ones.
struct Target {
  std::string name;
  std::map<size_t, std::set<std::string>> functions = {};  // By unit.
  Portion portion = {};
  double share = 0;  // Of the instructions that ran.
  HotFunction facts = {};
  Variant best = {};
};

class SplitProgram {
 public:
  // Nothing if a unit does not compile, or the workshop has stopped.
  static std::unique_ptr<SplitProgram> split(const Workshop& workshop, const Recipes& start);
  explicit SplitProgram(const Workshop& workshop) : workshop_(workshop) {}

  std::vector<Target>& targets() { return targets_; }
  const std::string& triple() const { return units_[0].record->target; }

  struct Order {
    size_t target;
    Variant* variant;
  };

  void compile(std::span<const Order> orders) const;

  // With the best variants but for these. Nothing if the build fails.
  Result<Version> assemble(std::span<const Order> changes) const;

  Recipes recipes(std::span<const Order> changes = {}) const;

 private:
  struct Unit {
    const Record* record;
    Recipe recipe;
    std::unique_ptr<PartServer> server = nullptr;
    fs::path rest = {};
  };

  void choose_targets();
  bool compile_all();
  const Variant& variant_of(size_t target, std::span<const Order> changes) const;

  const Workshop& workshop_;
  std::vector<Unit> units_;
  std::vector<Target> targets_;
};

}  // namespace hone
