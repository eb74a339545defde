// hone.lock: the recipes of a project, as text. docs/lock-file.md describes the format.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string_view>

#include "recipe/recipe.h"
#include "support/files.h"
#include "support/hash.h"

namespace hone {

inline constexpr std::string_view kLockName = "hone.lock";

struct Sizes {
  uint64_t before = 0;
  uint64_t after = 0;

  Sizes& operator+=(const Sizes& other) {
    before += other.before;
    after += other.after;
    return *this;
  }
  bool operator==(const Sizes&) const = default;
};

// Of the whole workload, in microseconds.
struct Timing {
  uint64_t before = 0;
  uint64_t after = 0;
  uint64_t least = 0;  // The confidence interval of `after`.
  uint64_t most = 0;

  bool operator==(const Timing&) const = default;
};

struct Entry {
  std::string file;  // Relative to the lock file's folder.
  std::string target;
  std::string llvm;
  Hash source = 0;  // Of the source file's text.
  Hash flags = 0;
  Hash input = 0;  // Of all that the optimizer is given. The recipe applies only if this matches.
  Sizes size;
  uint64_t trials = 0;
  Recipe recipe;
  std::map<std::string, Sizes> function_sizes;
  std::optional<Timing> time = {};
  std::optional<Sizes> program = {};  // Of the linked file, if the entry is for a whole program.

  // Those that the user gains from.
  Sizes final_size() const { return program.value_or(size); }

  bool operator==(const Entry&) const = default;
};

using Lock = std::vector<Entry>;

// Chooses entries by their `file`.
using FileFilter = std::function<bool(std::string_view)>;

// With a filter, the other entries are left out and their indented lines are not checked. `name`
// is for messages.
Result<Lock> parse_lock(std::string_view text, const std::string& name,
                        const FileFilter& wanted = {});
std::string format_lock(Lock lock);

Result<Lock> read_lock(const fs::path& path, const FileFilter& wanted = {});

// Reads the file, or nothing if there is none, and writes what `edit` makes of it. Other processes
// wait their turn. A damaged file is an error, and stays as it is.
Result<> update_lock(const fs::path& path, const std::function<void(Lock&)>& edit);

// Adds entries and removes those that they outdate. One that is smaller for the same input stays.
void merge_entries(Lock& lock, Lock entries);

std::set<Hash> profiles_in(const Lock& lock);

// Equal for files that differ only in line endings and a byte order mark.
Hash hash_source(std::string_view text);

}  // namespace hone
