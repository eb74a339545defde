#pragma once

#include <llvm/Support/CommandLine.h>

#include <string_view>
#include <vector>

namespace hone {

// Holds some of LLVM's process-wide options at other values while it lives. An option that the
// user has given with -mllvm keeps the user's value.
class ScopedOptions {
 public:
  ScopedOptions() = default;
  explicit ScopedOptions(std::string_view assignments) { set(assignments); }
  ScopedOptions(const ScopedOptions&) = delete;
  ScopedOptions& operator=(const ScopedOptions&) = delete;
  ~ScopedOptions() { restore(); }

  // Takes "name=value name=value".
  void set(std::string_view assignments);
  void restore();

 private:
  std::vector<llvm::cl::Option*> changed_;
};

}  // namespace hone
