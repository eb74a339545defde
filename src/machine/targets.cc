// The descriptions that are built in, and those that users bring.
#include "support/targets.h"

#include "machine/description.h"

namespace hone::machine {
namespace {

using File = std::pair<std::string_view, std::string_view>;

constexpr File kFiles[] = {
#include <descriptions.inc>
};

Result<fs::path> folder_of(std::string_view architecture) {
  const targets::Entry* target = targets::find(architecture);
  if (target == nullptr) return bad_input("Hone has no description of {}", architecture);
  return fs::path("targets") / target->name;
}

Result<std::string> read_any(const fs::path& folder, const fs::path& path) {
  if (is_file(path)) return read_file(path);
  // A copy of a target's folder names the shared files as being above it.
  for (const char* from : {"targets", "targets/copy"}) {
    if (auto built_in = read_built_in(from / path.lexically_relative(folder))) return built_in;
  }
  return read_file(path);
}

}  // namespace

Result<std::string> read_built_in(const fs::path& path) {
  const auto* file = std::ranges::find(kFiles, path.lexically_normal().string(), &File::first);
  if (file == std::end(kFiles)) return failure("{} is not built in", path.string());
  return std::string(file->second);
}

Result<std::string> built_in_file(std::string_view architecture, const std::string& name) {
  return read_built_in(HONE_TRY(folder_of(architecture)) / name);
}

Result<std::unique_ptr<Description>> load_file(std::string_view architecture,
                                               const fs::path& file) {
  const fs::path path = file.has_parent_path() ? file : "." / file;
  auto description =
      HONE_TRY(Description::load(path, std::bind_front(read_any, path.parent_path())));
  const targets::Entry* target = targets::find(architecture);
  if (description->convention.stack.view == nullptr ||
      (target == nullptr ? !description->triple.starts_with(architecture)
                         : targets::find(description->triple) != target))
    return bad_input(
        "{}: this must set 'stack', and a 'triple' for {}; if it is for another machine, name that "
        "with --target",
        file.string(), target == nullptr ? architecture : target->architecture);
  return description;
}

Result<std::unique_ptr<Description>> load_target(std::string_view architecture,
                                                 const fs::path& file) {
  if (file.empty())
    return Description::load(HONE_TRY(folder_of(architecture)) / "machine.hone", read_built_in);
  auto description = HONE_TRY(load_file(architecture, file));
  HONE_CHECK(description->check());
  return description;
}

}  // namespace hone::machine
