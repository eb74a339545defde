// Runs of the subject in the interpreter, on inputs that are made up as it asks for them.
#pragma once

#include "machine/interpreter.h"
#include "superopt/subject.h"
#include "support/random.h"

namespace hone::superopt {

struct Sample {
  struct Visit {
    size_t line;
    std::optional<machine::Touch> touch;
    bool is_in_frame = false;
  };

  machine::State before;
  machine::State after;
  std::vector<Visit> visits;  // Without the return.
};

// The value for some bits of an input.
using Draw = std::function<uint64_t(unsigned width)>;
// What memory holds at an address before the run.
using Recall = std::function<uint64_t(uint64_t address, unsigned bytes)>;

class Sampler {
 public:
  Sampler(const Subject& subject, const Layout& layout) : subject_(subject), layout_(layout) {}

  // Junk, but for the subject's inputs.
  std::vector<uint64_t> registers(Random& random, const Draw& draw) const;

  // Nothing if it traps, or does what the prover takes for granted that it does not.
  std::optional<Sample> run(const machine::Listing& listing, size_t entry,
                            std::vector<uint64_t> cells, const Recall& recall) const;

 private:
  bool note(std::span<const machine::Touch> touched, uint64_t stack, Sample::Visit& visit) const;
  uint64_t first_value(uint64_t address, unsigned bytes, const Recall& recall) const;

  const Subject& subject_;
  const Layout& layout_;
};

// Values for one test. Of its kinds, the first is plainly random, and the others have corner
// values, the code's constants, and values near each other.
inline constexpr size_t kKindsOfTest = 4;
Draw draws(Random& random, size_t kind, std::span<const uint64_t> constants);

}  // namespace hone::superopt
