#include "support/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace hone {
namespace {

constexpr std::string_view kTemporaryPrefix = "hone-tune-";
constexpr time_t kOutdatedSecond = 2;

bool write_all(const Descriptor& file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

constexpr const char* kMark = "held";

// A folder that nobody holds belongs to a run that was killed, or to one that will make another.
// Without the mark it may be the user's own, and goes only if it is empty.
void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(kTemporaryPrefix)) continue;
    const Descriptor folder(open(entry.path().c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (folder && fstat(folder.get(), &status) == 0 && status.st_uid == getuid() &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
      if (is_file(entry.path() / kMark)) fs::remove_all(entry.path(), ignored);
      rmdir(entry.path().c_str());
    }
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Result<std::string> read_file(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    return bad_input("{}: {}", path.string(), std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) return bad_input("{}: not a regular file", path.string());
  if (std::cmp_greater(status.st_size, kMaxFileBytes)) {
    return bad_input("{}: larger than the limit of 1 GiB", path.string());
  }
  // Files under /proc state a size of zero.
  std::string content(status.st_size + 4096, '\0');
  size_t size = 0;
  while (const ssize_t got = read(file.get(), content.data() + size, content.size() - size)) {
    if (got < 0) return bad_input("{}: {}", path.string(), std::strerror(errno));
    size += got;
    if (size > kMaxFileBytes) return bad_input("{}: larger than the limit of 1 GiB", path.string());
    if (size == content.size()) content.resize(2 * size);
  }
  content.resize(size);
  return content;
}

Result<> write_atomically(const fs::path& path, std::string_view content, Durability durability) {
  const fs::path draft =
      path.parent_path() / formatted(".{}.{}.tmp", path.filename().string(), gettid());
  unlink(draft.c_str());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (struct stat old{}; file && stat(path.c_str(), &old) == 0) {
    fchmod(file.get(), old.st_mode & 0666);
  }
  if (file && write_all(file, content) &&
      (durability == Durability::None || fsync(file.get()) == 0) &&
      rename(draft.c_str(), path.c_str()) == 0) {
    return {};
  }
  const int cause = errno;
  unlink(draft.c_str());
  return failure("{}: cannot write: {}", path.string(), std::strerror(cause));
}

Result<Descriptor> lock_folder(const fs::path& folder) {
  Descriptor held(open(folder.c_str(), O_DIRECTORY | O_CLOEXEC));
  while (!held || flock(held.get(), LOCK_EX) != 0) {
    if (errno != EINTR) return failure("{}: {}", folder.string(), std::strerror(errno));
  }
  return held;
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path canonical = fs::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : canonical;
}

void touch(const fs::path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

void outdate(const char* path) {
  const std::array<timespec, 2> times = {timespec{.tv_sec = 0, .tv_nsec = UTIME_OMIT},
                                         timespec{.tv_sec = kOutdatedSecond, .tv_nsec = 0}};
  utimensat(AT_FDCWD, path, times.data(), 0);
}

bool is_outdated(const char* path) {
  struct stat status{};
  return stat(path, &status) == 0 && status.st_mtime == kOutdatedSecond;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

Result<TemporaryFolder> TemporaryFolder::create() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) return failure("no folder for temporary files (see TMPDIR): {}", error.message());
  remove_abandoned(parent);
  // Another run may take it for abandoned before it is held.
  for (;;) {
    std::string name = resolved(parent / kTemporaryPrefix).string() + "XXXXXX";
    if (mkdtemp(name.data()) == nullptr) return failure("{}: {}", name, std::strerror(errno));
    auto held = lock_folder(name);
    if (!fs::exists(name, error)) continue;
    TemporaryFolder folder(name, HONE_TRY(std::move(held)));
    if (!Descriptor(open((folder.path() / kMark).c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600)))
      return failure("{}: {}", name, std::strerror(errno));
    return folder;
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (held_) fs::remove_all(path_, ignored);
}

}  // namespace hone
