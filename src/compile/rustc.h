// hone-rustc, which cargo runs in place of rustc, with rustc's command as its arguments.
#pragma once

#include <vector>

#include "support/files.h"

namespace hone {

inline constexpr const char* kRustcWrapper = "hone-rustc";

// As much of rustc's command as Hone needs.
struct Crate {
  fs::path source;
  std::string target;
  fs::path folder;
  std::string stem;  // Of the files in that folder.
  fs::path output;   // Empty unless it is a program or a C library that can be tuned.
  bool is_optimized = false;
};

Crate crate_of(const std::vector<std::string>& command);

// Without the -C options that have these names.
std::vector<std::string> without_options(const std::vector<std::string>& command,
                                         std::initializer_list<std::string_view> names);

// Becomes rustc, or the program that tunes at its link. Returns only on failure.
Error run_rustc(const std::vector<std::string>& command);

}  // namespace hone
