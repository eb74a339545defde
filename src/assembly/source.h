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

Result<Cpu> chosen_cpu(const std::string& clang, const std::vector<std::string>& flags);

// `description` may be empty, for the built-in one.
Result<Toolchain> choose_toolchain(const std::string& clang, const std::vector<std::string>& flags,
                                   const fs::path& description);

struct Function {
  machine::Listing listing;
  size_t entry = 0;
  std::string symbol = {};
  std::optional<machine::Interface> interface = {};  // Assembly has none.
  // Why nothing can be proved of it, as for a volatile access, which machine code does not show.
  std::string obstacle = {};
  bool has_inline_assembly = false;
};

// `name` is a symbol, or the plain name of one C++ or Rust function. `flags` follow the
// toolchain's.
Result<Function> load_function(const Toolchain& toolchain, const fs::path& file,
                               const std::string& name, const std::vector<std::string>& flags);

// From text that stands for the file.
Result<Function> read_function(const Toolchain& toolchain, std::string_view text,
                               const fs::path& file, const std::string& name);

// Makes the code's lines those of its source.
inline constexpr const char* kSourceLines = "-gline-tables-only";

}  // namespace hone::assembly
