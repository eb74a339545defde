// Proves that one loop-free function can replace another. docs/verify.md says what that means.
#pragma once

#include "decide/decide.h"
#include "machine/interface.h"
#include "machine/interpreter.h"
#include "machine/listing.h"

namespace hone::prove {

struct Version {
  const machine::Listing* listing;
  size_t entry;
};

struct Task {
  const machine::Description* description;
  std::array<Version, 2> versions;  // The original first.
  machine::Interface interface;
  std::vector<std::string> features = {};  // That the CPU is known to have.
  // A region ends where its lines do, with the outputs as all that is live. Nothing is assumed of
  // the stack, of addresses or of symbols, which may stand for any numbers.
  bool is_region = false;
};

struct Input {
  std::string name;
  uint64_t value = 0;
  unsigned width = 0;
  bool is_real = false;
  bool is_signed = false;
  std::optional<uint64_t> address = {};  // Of memory, which `name` may place within a global.
};

struct Difference {
  std::string what;
  std::array<std::string, 2> in;
};

struct Counterexample {
  std::vector<Input> inputs;
  std::vector<Difference> differences;
  bool breaks_convention = false;  // By a fault other than a trap.
  machine::State state = {};
  std::vector<uint64_t> symbols = {};  // The addresses of the original's.
};

// Nothing if they are equal. The interpreter has run both versions on any counterexample. The only
// errors are Undecided.
Result<std::optional<Counterexample>> compare(const Task& task, smt::Circuits& circuits,
                                              const decide::Effort& effort);

// In hexadecimal, and as a number too where that helps.
std::string value_text(const Input& value);

}  // namespace hone::prove
