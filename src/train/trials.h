// Builds the training programs under an order, checks them against clang's builds, and prices them.
#pragma once

#include <deque>

#include "assembly/assembler.h"
#include "emulate/meter.h"
#include "expand/objects.h"
#include "recipe/recipe.h"
#include "support/hash.h"
#include "support/targets.h"

namespace hone::train {

struct Setup {
  backend::Settings settings;
  Goal goal;
  std::string clang;
  std::vector<std::string> flags;
  std::vector<std::vector<std::string>> programs;  // A source file, and arguments for its run.
  size_t jobs;
};

struct Trial {
  std::vector<double> costs = {};  // By program: seconds, cycles, bytes or operations.
  std::vector<Hash> objects = {};
  std::vector<bool> used = {};  // By rule.
  std::string fault = {};
};

class Trials {
 public:
  Trials(const backend::Target& target, Setup setup, fs::path folder);

  // Builds and runs them with clang.
  Result<> prepare();

  // Code that was seen before is not run again.
  std::vector<Trial> run(std::span<const backend::Order> orders);

  // Times the trial's programs once more.
  Result<> repeat(Trial& trial);

  bool is_timed() const {
    return setup_.goal == Goal::Speed && !target_.is_simulated() && !is_emulated_;
  }
  std::string_view unit() const;

 private:
  struct Behaviour {
    int status = 0;
    std::string output;
    double cost = 0;
    double seconds = 0;  // By the clock.
  };

  struct Build {
    size_t program;
    expand::Object object;
    Result<double> cost = 0;
  };

  Result<> clang(std::vector<std::string> arguments, const fs::path& output) const;
  Result<Behaviour> execute(size_t program, const fs::path& path, double seconds) const;
  Result<Behaviour> simulate(const Build& build) const;
  Result<double> cost_of(const Build& build, Hash key) const;
  fs::path path_of(Hash key) const { return folder_ / formatted("{:016x}", key); }
  Trial compile(const backend::Order& order, expand::Compiler& compiler, std::vector<Hash>& fresh);

  const backend::Target& target_;
  Setup setup_;
  fs::path folder_;
  bool is_emulated_ = !target_.is_simulated() && targets::is_emulated(target_.triple);
  assembly::Cpu cpu_;  // If it is emulated.
  std::vector<std::string> bitcodes_;
  std::vector<Behaviour> expected_;
  std::deque<expand::Compiler> compilers_;
  std::mutex mutex_;
  std::map<Hash, Build> builds_;
};

}  // namespace hone::train
