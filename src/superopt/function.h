// `hone superopt`: one function, from its file to the assembly of a better one.
#pragma once

#include "assembly/source.h"
#include "superopt/search.h"

namespace hone::superopt {

enum class From : uint8_t { Best, Given, Empty };

struct Request {
  fs::path file;
  std::string name;
  std::optional<std::vector<machine::Port>> inputs = {};
  std::optional<std::vector<machine::Port>> outputs = {};
  From from = From::Best;
  size_t threads = 1;
  Limits limits = {};
  std::vector<std::string> backend_flags = {};  // With which clang uses Hone's code generator.
};

struct Shown {
  Price price;
  std::vector<std::string> lines;
  std::optional<double> measured_cycles = {};
};

struct Outcome {
  std::string assembly;  // The whole file's.
  std::string origin;    // The flag that gave the version before, if Hone chose one.
  Shown before;
  Shown after;
  bool is_better = false;
  size_t regions = 0;  // That were replaced, unless the whole was.
  Tally tally = {};
  std::vector<std::string> notes = {};
};

Result<Outcome> improve_function(const assembly::Toolchain& toolchain, const Request& request);

}  // namespace hone::superopt
