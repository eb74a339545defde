// Hone's own code generator, from register transfers on. It knows a machine only by its
// description and its Abi, and nothing of LLVM. docs/backend-method.md explains the stages.
#pragma once

#include "backend/abi.h"
#include "backend/settings.h"
#include "support/targets.h"

namespace hone::backend {

// LLVM has no assembler for one that is simulated, so its programs are text.
struct Target : targets::Entry {
  std::unique_ptr<Rules> rules;
  std::unique_ptr<Abi> abi;

  // By a name or a triple. A description, if one is given, takes the place of the built-in one.
  static Result<Target> load(std::string_view name, const fs::path& description = {});

  // From a file, or one that is built in: "written", "reversed", "alphabetical" or "small".
  Result<Order> order(const std::string& source) const;
};

// One serves one thread.
class Generator {
 public:
  Generator(const Target& target, const Order& order)
      : matcher(*target.rules, order), target_(target), writer_(matcher) {}

  // Throws Unsupported, or a Mistake in the description. Adds to the trace if asked to.
  Code generate(Function function, const Settings& settings, std::string& trace);

  Matcher matcher;

 private:
  const Target& target_;
  Writer writer_;
};

// As the description spells it, with a line for each instruction and label.
std::string print(const Code& code, std::span<const std::string> symbols);

}  // namespace hone::backend
