// The registry: the only code that names a target.
#include "machine/description.h"

namespace hone::machine {
namespace {

using Entry = std::pair<std::string_view, std::string_view>;

// By LLVM's name for the architecture.
constexpr Entry kTargets[] = {{"x86_64", "targets/x86-64/machine.hone"}};

constexpr Entry kFiles[] = {
#include <descriptions.inc>
};

Result<fs::path> description_of(std::string_view architecture) {
  const auto* target = std::ranges::find(kTargets, architecture, &Entry::first);
  if (target == std::end(kTargets)) return bad_input("Hone has no description of {}", architecture);
  return target->second;
}

}  // namespace

Result<std::string> read_built_in(const fs::path& path) {
  const auto* file = std::ranges::find(kFiles, path.lexically_normal().string(), &Entry::first);
  if (file == std::end(kFiles)) return failure("{} is not built in", path.string());
  return std::string(file->second);
}

Result<std::string> built_in_file(std::string_view architecture, const std::string& name) {
  return read_built_in(HONE_TRY(description_of(architecture)).replace_filename(name));
}

Result<std::unique_ptr<Description>> load_target(std::string_view architecture,
                                                 const fs::path& file) {
  if (file.empty()) return Description::load(HONE_TRY(description_of(architecture)), read_built_in);
  auto description = HONE_TRY(Description::load(file, read_file));
  HONE_CHECK(description->check());
  if (description->convention.stack.view == nullptr ||
      !description->triple.starts_with(architecture))
    return bad_input("{}: this must set 'stack', and a 'triple' for {}", file.string(),
                     architecture);
  return description;
}

}  // namespace hone::machine
