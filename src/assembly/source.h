// One function's machine code, from a file of C, C++, LLVM IR or assembly.
#pragma once

#include "assembly/assembler.h"
#include "machine/interface.h"

namespace hone::assembly {

// Clang, and the machine that the user's flags for it choose.
struct Toolchain {
  std::string clang;
  std::vector<std::string> flags;
  std::unique_ptr<machine::Description> description;
  Assembler assembler;
};

// `description` may be empty, for the built-in one.
Result<Toolchain> choose_toolchain(const std::string& clang, const std::vector<std::string>& flags,
                                   const fs::path& description);

struct Function {
  machine::Listing listing;
  size_t entry = 0;
  std::string symbol = {};
  std::optional<machine::Interface> interface = {};  // Assembly has none.
};

// `name` is a symbol, or the plain name of one C++ or Rust function. Undecided if its accesses to
// memory are volatile or atomic, which machine code does not show.
Result<Function> load_function(const Toolchain& toolchain, const fs::path& file,
                               const std::string& name);

}  // namespace hone::assembly
