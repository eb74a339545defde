#include "tune/outdating.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>
#include <ranges>
#include <set>

namespace hone {
namespace {

// Past this many, the folder is not one project.
constexpr size_t kMostFiles = 500'000;

bool is_of_kind(const fs::directory_entry& file, Outdating::Kind kind) {
  std::error_code ignored;
  if (file.is_symlink(ignored) || !file.is_regular_file(ignored)) return false;
  if (kind == Outdating::Kind::Objects)
    return std::ranges::contains(std::array{".o", ".obj", ".lo"}, file.path().extension());
  std::string magic(4, '\0');
  return (file.status(ignored).permissions() & fs::perms::owner_exec) != fs::perms::none &&
         std::ifstream(file.path()).read(magic.data(), 4) && magic == "\177ELF";
}

auto files_for(const std::vector<std::string>& command, Outdating::Kind kind) {
  std::set<fs::path> folders = {resolved(".")};
  for (const auto& [flag, folder] : std::views::pairwise(command)) {
    if (flag == "-C" || flag == "--build") folders.insert(resolved(folder));
  }
  std::map<std::string, timespec> files;
  size_t seen = 0;
  for (const fs::path& folder : folders) {
    std::error_code error;
    fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                        error);
    for (; !error && at != end(at) && ++seen < kMostFiles; at.increment(error)) {
      if (at->path().filename().string().starts_with('.')) at.disable_recursion_pending();
      if (struct stat status{}; is_of_kind(*at, kind) && stat(at->path().c_str(), &status) == 0)
        files[at->path()] = status.st_mtim;
    }
  }
  return std::vector<std::pair<std::string, timespec>>(std::from_range, files);
}

}  // namespace

Outdating::Outdating(const std::vector<std::string>& command, Kind kind)
    : files_(files_for(command, kind)) {
  for (const auto& [path, time] : files_) outdate(path.c_str());
}

void Outdating::restore() const {
  for (const auto& [path, time] : files_) {
    const std::array<timespec, 2> times = {timespec{.tv_sec = 0, .tv_nsec = UTIME_OMIT}, time};
    if (is_outdated(path.c_str())) utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
  }
}

}  // namespace hone
