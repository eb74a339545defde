// Compiles bitcode under one rule order after another. This header needs nothing of LLVM.
#pragma once

#include "backend/backend.h"

namespace hone::expand {

struct Object {
  std::string bytes;            // Or the text, for the simulator.
  uint64_t size = 0;            // What is loaded, or the number of instructions for the simulator.
  std::vector<bool> used = {};  // By rule.
};

class Backend;

// One serves one thread.
class Compiler {
 public:
  explicit Compiler(const backend::Settings& settings);
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  ~Compiler();

  Result<Object> compile(std::string_view bitcode, const backend::Order& order);

 private:
  std::unique_ptr<Backend> backend_;
};

}  // namespace hone::expand
