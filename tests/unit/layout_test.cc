// Which folders of src/ may include which.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <regex>
#include <set>

#include "helpers.h"

namespace hone::test {
namespace {

using Folders = std::set<std::string>;

// A folder may also include whatever its arrows lead on to.
const std::map<std::string, Folders>& arrows() {
  static const std::map<std::string, Folders> table = {
      {"support", {}},
      {"search", {"support"}},
      {"recipe", {"support"}},
      {"loops", {}},
      {"term", {"support"}},
      {"smt", {"term"}},
      {"algebra", {"term"}},
      {"decide", {"algebra", "smt"}},
      {"machine", {"term"}},
      {"assembly", {"machine"}},
      {"prove", {"decide", "machine"}},
      {"prune", {"loops", "recipe", "smt"}},
      {"superopt", {"assembly", "prove"}},
      {"simulate", {"machine"}},
      {"backend", {"decide", "machine"}},
      {"expand", {"assembly", "backend"}},
      {"emulate", {"compile"}},
      {"train", {"emulate", "search", "simulate"}},
      {"compile", {"expand", "prune", "superopt"}},
      {"tune", {"emulate", "search"}},
      {"link", {"compile"}},
      {"report", {"tune"}},
      {"cli", {"link", "report", "train"}},
  };
  return table;
}

bool may_include(const std::string& from, const std::string& to) {
  return from == to || std::ranges::any_of(arrows().at(from), [&](const std::string& next) {
           return may_include(next, to);
         });
}

struct Include {
  std::string file;  // Relative to the root.
  std::string header;
  bool is_library = false;
};

std::string folder_of(const std::string& path) { return path.substr(0, path.find('/')); }

std::vector<Include> includes_under(const fs::path& root) {
  const std::regex directive(R"(^\s*#\s*include\s*([<"])([^>"]+))");
  std::vector<Include> includes;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      std::smatch match;
      if (!line.contains('#') || !std::regex_search(line, match, directive)) {
        continue;
      }
      includes.push_back({.file = entry.path().lexically_relative(root),
                          .header = fs::path(match.str(2)).lexically_normal(),
                          .is_library = match[1] == "<" && !is_file(root / match.str(2))});
    }
  }
  return includes;
}

// Whether a header is LLVM's or clang's, or brings one of those in.
bool needs_llvm(const std::string& header, const std::vector<Include>& includes,
                std::set<std::string>& seen) {
  if (Folders{"llvm", "llvm-c", "clang", "clang-c", "lld"}.contains(folder_of(header))) return true;
  return seen.insert(header).second && std::ranges::any_of(includes, [&](const Include& include) {
           return include.file == header && needs_llvm(include.header, includes, seen);
         });
}

std::vector<std::string> violations(const fs::path& root) {
  const std::vector<Include> includes = includes_under(root);
  std::vector<std::string> found;
  for (const auto& [file, header, is_library] : includes) {
    const std::string folder = folder_of(file);
    std::set<std::string> seen;
    if (!arrows().contains(folder)) {
      found.push_back(formatted("{} is in a folder that has no arrows", file));
    } else if (!Folders{"assembly", "compile", "emulate", "expand", "link", "loops", "prune",
                        "report"}
                    .contains(folder) &&
               needs_llvm(header, includes, seen)) {
      found.push_back(formatted("{} includes LLVM through {}", file, header));
    } else if (header.starts_with("z3") && folder != "smt") {
      found.push_back(formatted("{} includes Z3", file));
    } else if (!is_library && !may_include(folder, folder_of(header))) {
      found.push_back(formatted("{} may not include {}", file, header));
    }
  }
  return found;
}

TEST(Layout, IncludesFollowTheArrowsAndFewFoldersSeeLlvmOrZ3) {
  ASSERT_FALSE(includes_under(HONE_SOURCE_DIR).empty());
  EXPECT_THAT(violations(HONE_SOURCE_DIR), testing::IsEmpty());
}

TEST(Layout, TheCheckSaysNo) {
  const Scratch scratch;
  for (const char* folder : {"search", "compile", "tune", "other"}) {
    fs::create_directory(scratch.folder() / folder);
  }
  scratch.write("compile/ir.h", "#include <llvm/IR/Module.h>\n#include \"support/text.h\"\n");
  scratch.write("search/a.cc", "#include <vector>\n#include \"recipe/lock.h\"\n");
  scratch.write("search/b.cc", "#include \"../tune/build.h\"\n");
  scratch.write("tune/c.cc", "#include \"compile/ir.h\"\n");
  scratch.write("other/d.cc", "#include <vector>\n");
  scratch.write("tune/e.cc", "#include <z3++.h>\n");
  EXPECT_THAT(violations(scratch.folder()),
              testing::UnorderedElementsAre("search/a.cc may not include recipe/lock.h",
                                            "search/b.cc may not include ../tune/build.h",
                                            "tune/c.cc includes LLVM through compile/ir.h",
                                            "tune/e.cc includes Z3",
                                            "other/d.cc is in a folder that has no arrows"));
}

}  // namespace
}  // namespace hone::test
