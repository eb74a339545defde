#include "tune/speed/outputs.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace hone {
namespace {

// With its mode and its date.
bool copy_whole(const std::string& from, const std::string& to) {
  const Descriptor source(open(from.c_str(), O_RDONLY | O_CLOEXEC));
  unlink(to.c_str());
  const Descriptor target(open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  struct stat status{};
  if (!source || !target || fstat(source.get(), &status) != 0) return false;
  for (off_t done = 0; done < status.st_size;) {
    if (sendfile(target.get(), source.get(), &done, status.st_size - done) <= 0) return false;
  }
  const std::array<timespec, 2> times = {status.st_atim, status.st_mtim};
  return fchmod(target.get(), status.st_mode & 07777) == 0 &&
         futimens(target.get(), times.data()) == 0;
}

bool put_back(const Snapshot::File& file) {
  if (copy_whole(file.copy, file.draft) && rename(file.draft.c_str(), file.path.c_str()) == 0) {
    return true;
  }
  const int cause = errno;
  unlink(file.draft.c_str());
  errno = cause;
  return false;
}

}  // namespace

Result<Version> Snapshot::take(const Paths& paths, const fs::path& folder) {
  auto snapshot = std::make_shared<Snapshot>();
  for (const fs::path& path : paths) {
    const File& file = snapshot->files_.emplace_back(
        path,
        folder /
            formatted("{}.{}.copy", static_cast<void*>(snapshot.get()), snapshot->files_.size()),
        path.parent_path() / formatted(".hone.{}.tmp", getpid()));
    if (!copy_whole(file.path, file.copy)) {
      return failure("{}: cannot keep a copy: {}", file.path, std::strerror(errno));
    }
    snapshot->hash_ = combine(snapshot->hash_, hash_text(read_file(file.copy).value_or("")));
  }
  return snapshot;
}

Snapshot::~Snapshot() {
  for (const File& file : files_) unlink(file.copy.c_str());
}

Result<> Snapshot::install() const {
  for (const File& file : files_) {
    if (!put_back(file)) return failure("{}: cannot write: {}", file.path, std::strerror(errno));
  }
  return {};
}

void Snapshot::install_outdated() const {
  for (const File& file : files_) {
    put_back(file);
    outdate(file.path.c_str());
  }
}

// A build that was running is killed too, which takes a moment.
Restorer::Restorer(Version original)
    : original_(std::move(original)), watchdog_([this] {
        original_->install_outdated();
        usleep(50'000);
        original_->install_outdated();
      }) {}

Restorer::~Restorer() {
  if (original_) original_->install_outdated();
}

}  // namespace hone
