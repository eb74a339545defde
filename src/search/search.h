// Searches for a cheap genome: a sequence of steps and a set of settings. Nothing here knows what
// the genes mean. A strategy proposes a batch, the caller prices it, and the strategy learns.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "support/random.h"

namespace hone::search {

using Gene = uint16_t;
using Sequence = std::vector<Gene>;
using Cost = uint64_t;

inline constexpr Cost kFailed = std::numeric_limits<uint32_t>::max();

struct Genome {
  Sequence sequence;
  std::vector<Gene> settings;  // Sorted, and at most one of each group.

  bool operator==(const Genome&) const = default;
  Hash hash() const { return combine_all(combine_all(0, sequence), settings); }
};

struct Outcome {
  Genome genome;
  Cost cost = kFailed;
  Sequence effective;  // The steps of the sequence that changed something.

  Genome trimmed() const { return {.sequence = effective, .settings = genome.settings}; }
};

struct Space {
  // The expected reward of trying each gene. Zero keeps a gene out of the search.
  std::vector<double> step_priors;
  std::vector<double> setting_priors;
  std::vector<unsigned> setting_groups;
  std::vector<unsigned> setting_families = {};  // Of those that do one thing, more or less.
  std::vector<std::pair<std::vector<Gene>, double>> teams =
      {};                           // Settings that may pay only together, and a prior.
  std::vector<Gene> tidying_steps;  // Those that often pay after another step.
  std::vector<Sequence> seeds;
  size_t max_length = 0;

  void toggle(Genome& genome, Gene setting) const;
  Gene any_step(Random& random) const;
  Gene any_setting(Random& random) const;
  Genome any_genome(size_t length, Random& random) const;
};

// What has paid in other searches of the same space.
class Experience {
 public:
  struct Record {
    double tries = 0;  // Weighted by what they cost.
    double reward = 0;
  };

  void note_step(Gene step, Record record) { note(steps_, step, record); }
  void note_setting(Gene setting, Record record) { note(settings_, setting, record); }
  void note_winner(const Genome& genome);

  // Adds what `other` has learnt since it was copied from `origin`.
  void absorb(const Experience& other, const Experience& origin);

  std::vector<double> step_weights(const Space& space) const;
  std::vector<double> setting_weights(const Space& space) const;
  const std::vector<Genome>& winners() const { return winners_; }
  const std::vector<Record>& steps() const { return steps_; }
  const std::vector<Record>& settings() const { return settings_; }

 private:
  static void note(std::vector<Record>& records, Gene gene, Record record);

  std::vector<Record> steps_;
  std::vector<Record> settings_;
  std::vector<Genome> winners_;  // The newest is last.
  size_t winners_noted_ = 0;
};

class Strategy {
 public:
  virtual ~Strategy() = default;

  virtual std::vector<Genome> propose(size_t count, Random& random, const Experience& past) = 0;

  // Takes the outcomes of all that has been proposed since the last call, in its order. Local
  // search alone must learn after each proposal.
  virtual void learn(std::span<const Outcome> outcomes, Experience& past) = 0;
};

// The space must outlive the strategy.
using MakeStrategy = std::unique_ptr<Strategy>(const Space& space, const Outcome& start);

MakeStrategy make_local_search, make_genetic_algorithm, make_hill_climber, make_random_search;

// What local search becomes when there are only some tens of trials. It needs the families.
MakeStrategy make_guided_search;

struct NamedStrategy {
  std::string_view name;
  MakeStrategy* make;
};

inline constexpr std::array kStrategies = {
    NamedStrategy{.name = "local", .make = make_local_search},
    NamedStrategy{.name = "genetic", .make = make_genetic_algorithm},
    NamedStrategy{.name = "hill", .make = make_hill_climber},
    NamedStrategy{.name = "random", .make = make_random_search},
};

}  // namespace hone::search
