// The folder and the variables by which a tuner and the compiles in its builds work together.
#pragma once

#include "support/files.h"
#include "support/format.h"
#include "support/hash.h"

namespace hone {

// Set by `hone tune` to the folder where compiles leave their records.
inline constexpr const char* kSessionVariable = "HONE_SESSION";

// In a recorded build, the file that the user's command makes.
inline constexpr const char* kOutputVariable = "HONE_OUTPUT";

// In a recorded build, a hash of the user's command and its folder.
inline constexpr const char* kCommandVariable = "HONE_COMMAND";

// Set for a clang whose input is bitcode, to the path that names its entry. Without a recipe, and
// outside a recorded build, that clang writes an empty file.
inline constexpr const char* kProgramVariable = "HONE_PROGRAM";

// A whole program's module has this flag. It is 1 for an executable that is linked dynamically,
// with all its symbols found.
inline constexpr const char* kProgramFlag = "hone.program";

// This file is in the session folder during the first build, in which no recipe applies.
inline constexpr std::string_view kRecording = "recording";

// This file is in the session folder once something has been compiled with -flto.
inline constexpr std::string_view kLinkTime = "link-time";

// If this file is there, the compile is not run. It names pairs of files to copy, from and to, the
// object first.
inline fs::path shortcut_for(const fs::path& session, std::string_view command,
                             const fs::path& source) {
  return session /
         formatted("{:016x}.shortcut", combine(hash_text(command), hash_text(source.string())));
}

// In the session folder, a file with this extension names files that a link wrote or read.
inline constexpr std::string_view kLinked = ".linked";

// In a recorded build, the recipes in this file of the session folder apply, and no others.
inline constexpr std::string_view kCandidates = "candidates.lock";

// While this file is in the session folder, compiles leave their first objects there.
inline constexpr std::string_view kKeepingObjects = "keeping";
// While this file is in the session folder, compiles add counters.
inline constexpr std::string_view kCounting = "counting";
// While this file is in the session folder, compiles leave their machine code there.
inline constexpr std::string_view kHarvesting = "harvesting";
// What the programs that counted had mapped.
inline constexpr std::string_view kMappings = "mappings";

// The session's files for one compile, by their extensions.
inline constexpr std::string_view kBitcode = ".bc";
inline constexpr std::string_view kFirstObject = ".first";  // What it gave the first time.
inline constexpr std::string_view kFirstDependencies = ".d";
inline constexpr std::string_view kReadyObject = ".ready";  // If there, it is the compile's output.
inline constexpr std::string_view kCounterLayout = ".layout";
inline constexpr std::string_view kCounts = ".counts";

// These two go by the input. The first has a line for the CPU, and then a weight and a stretch on
// each.
inline constexpr std::string_view kStretches = ".stretches";
inline constexpr std::string_view kRules = ".rules";

inline fs::path session_file(const fs::path& session, Hash id, std::string_view extension) {
  return session / formatted("{:016x}{}", id, extension);
}

// Set for a clang that is to serve trials on kInheritedDescriptor.
inline constexpr const char* kServeVariable = "HONE_SERVE";

}  // namespace hone
