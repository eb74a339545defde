// `hone cc` is stock clang. Only where a recipe may apply does it add Hone's plugin.
#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace hone {

// Set by `hone tune` to the folder where compiles leave their records.
inline constexpr const char* kSessionVariable = "HONE_SESSION";

// In a recorded build, the file that the user's command makes.
inline constexpr const char* kOutputVariable = "HONE_OUTPUT";

// In a recorded build, a hash of the user's command and its folder.
inline constexpr const char* kCommandVariable = "HONE_COMMAND";

// If this file is there, the compile is not run. It names pairs of files to copy, from and to, the
// object first.
fs::path shortcut_for(const fs::path& session, std::string_view command, const fs::path& source);

// In the session folder, a file with this extension names files that a link wrote or read.
inline constexpr std::string_view kLinked = ".linked";

enum class Language : uint8_t { C, Cxx };

std::string clang_path(Language language);
std::string linker_path();
std::string llvm_version();
Result<std::string> plugin_flag(const char* plugin = "hone-plugin.so");

// A file that is built and installed with this program.
Result<fs::path> companion(const char* name);

// Arguments with each @file replaced by its contents, as clang reads them.
std::vector<std::string> expand_response_files(const std::vector<std::string>& arguments);

// Becomes clang. Returns only on failure.
Error run_compiler(Language language, const std::vector<std::string>& arguments);

}  // namespace hone
