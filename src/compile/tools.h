// Where the programs are that Hone runs.
#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace hone {

enum class Language : uint8_t { C, Cxx };

std::string clang_path(Language language);
std::string llvm_tool(std::string_view name);
std::string llvm_version();
Result<std::string> plugin_flag(const char* plugin = "hone-plugin.so");

// A file that is built and installed with this program.
Result<fs::path> companion(const char* name);

// Becomes hone-machine, with these arguments. Returns only on failure.
Error hand_over(std::vector<std::string> first, const std::vector<std::string>& rest);

}  // namespace hone
