// What `hone report` has to say of a lock file, as text, as JSON or as a page.
#pragma once

#include <nlohmann/json.hpp>

#include "recipe/lock.h"

namespace hone {

struct FunctionRow {
  std::string symbol;
  std::string name;  // Demangled.
  Sizes size;
  FunctionRecipe recipe;
};

struct FileRow {
  Entry entry;
  std::string stale;                   // Why it may no longer apply; empty if nothing says so.
  std::vector<FunctionRow> functions;  // Those that changed, those that gained most first.
};

struct Report {
  fs::path lock;
  std::vector<FileRow> files;
  std::map<std::string, std::string> names;  // Each symbol, demangled.

  Sizes current_size() const;
  size_t count_stale() const;
};

// With `is_strict`, an entry for a program is stale until a build on this machine has linked it.
Result<Report> read_report(const fs::path& lock, bool is_strict);

std::map<std::string, std::string> loop_names(const FunctionRecipe& recipe);

nlohmann::ordered_json as_json(const Report& report);

}  // namespace hone
