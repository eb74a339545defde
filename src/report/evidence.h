// What only compiling a unit again can show.
#pragma once

#include "report/report.h"
#include "tune/allowance.h"
#include "tune/kept.h"

namespace hone {

struct Listings {
  std::map<std::string, std::string> functions;  // Assembly, by symbol.
  std::vector<std::string> remarks;              // Of pruning.
};

// Nothing if clang fails, or time runs out.
std::optional<Listings> listings_of(const Record& unit, const Recipe& recipe, const fs::path& lock,
                                    const Allowance& allowance);

// A step of a recipe, and by how many bytes the code grows without it.
struct Worth {
  std::string kind;
  std::string name;
  int64_t bytes = 0;
};

// By symbol; the file's own steps are under the empty one. It goes through the functions in order,
// for as long as it is allowed to.
std::map<std::string, std::vector<Worth>> worth_of_steps(const Record& unit, const FileRow& file,
                                                         size_t workers,
                                                         const Allowance& allowance);

}  // namespace hone
