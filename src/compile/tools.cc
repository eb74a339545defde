#include "compile/tools.h"

#include "support/format.h"
#include "support/process.h"

namespace hone {

std::string clang_path(Language language) {
  return language == Language::C ? HONE_LLVM_BIN "/clang" : HONE_LLVM_BIN "/clang++";
}

std::string llvm_tool(std::string_view name) { return formatted("{}/{}", HONE_LLVM_BIN, name); }

std::string llvm_version() { return HONE_LLVM_VERSION; }

Result<fs::path> companion(const char* name) {
  const fs::path folder = resolved("/proc/self/exe").parent_path();
  for (const fs::path& path : {folder / name, folder.parent_path() / "lib/hone" / name}) {
    if (is_file(path)) return path;
  }
  return failure("{} is missing; it belongs beside hone", (folder / name).string());
}

Result<std::string> plugin_flag(const char* plugin) {
  return "-fpass-plugin=" + HONE_TRY(companion(plugin)).string();
}

Error hand_over(std::vector<std::string> first, const std::vector<std::string>& rest) {
  const auto program = companion("hone-machine");
  if (!program) return program.error();
  first.insert(first.begin(), *program);
  first.append_range(rest);
  return replace_process(first);
}

}  // namespace hone
