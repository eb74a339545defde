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

// Set for a clang whose input is a whole program, to the path that names its entry. Without a
// recipe, and outside a recorded build, that clang writes an empty file.
inline constexpr const char* kProgramVariable = "HONE_PROGRAM";

// This file is in the session folder once something has been compiled with -flto.
inline constexpr std::string_view kLinkTime = "link-time";

// If this file is there, the compile is not run. It names pairs of files to copy, from and to, the
// object first.
fs::path shortcut_for(const fs::path& session, std::string_view command, const fs::path& source);

// In the session folder, a file with this extension names files that a link wrote or read.
inline constexpr std::string_view kLinked = ".linked";

enum class Language : uint8_t { C, Cxx };

std::string clang_path(Language language);
std::string llvm_tool(std::string_view name);
std::string llvm_version();
Result<std::string> plugin_flag(const char* plugin = "hone-plugin.so");

// A file that is built and installed with this program.
Result<fs::path> companion(const char* name);

// Becomes hone-machine, with these arguments. Returns only on failure.
Error hand_over(std::vector<std::string> first, const std::vector<std::string>& rest);

// The GNU rules: blanks separate, either quote groups, and a backslash protects the next byte.
std::vector<std::string> split_arguments(std::string_view text);

// Clang does not warn if it has no use for these flags.
std::vector<std::string> unchecked(std::vector<std::string> flags);

// Arguments with each @file replaced by its contents, as clang reads them.
std::vector<std::string> expand_response_files(const std::vector<std::string>& arguments);

// Becomes clang. Returns only on failure.
Error run_compiler(Language language, const std::vector<std::string>& arguments);

}  // namespace hone
