// `hone tune -p`: the compiles in a compile_commands.json, as a build. Its objects go to the
// session folder, so the project's own stay as they are.
#pragma once

#include <vector>

#include "support/files.h"

namespace hone {

// The hidden command of `hone` that calls compile_database.
inline constexpr const char* kDatabaseCommand = "compile-database";

// The command that builds it. `path` is the file or its folder.
Result<std::vector<std::string>> build_for_database(fs::path path, size_t jobs);

// Makes the objects that are missing or outdated.
Result<> compile_database(const fs::path& path, size_t jobs);

}  // namespace hone
