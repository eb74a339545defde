// Copies of files that the build has made. Putting them back switches between two builds at once.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "support/files.h"
#include "support/hash.h"
#include "support/watchdog.h"

namespace hone {

using Paths = std::set<fs::path>;

class Snapshot {
 public:
  struct File {
    std::string path;
    std::string copy;
    std::string draft;  // Beside the path.
  };

  // The copies go in `folder`, and are removed with the object.
  static Result<std::shared_ptr<const Snapshot>> take(const Paths& paths, const fs::path& folder);
  Snapshot() = default;
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  // Each file is written anew, since where its pages lie can change its speed by a percent or two.
  Result<> install() const;

  // Dated so that the next build makes them again. It makes system calls alone.
  void install_outdated() const;

  const std::vector<File>& files() const { return files_; }
  Hash hash() const { return hash_; }

 private:
  std::vector<File> files_;
  Hash hash_ = 0;
};

using Version = std::shared_ptr<const Snapshot>;

// Puts the original files back when it ends or the process is killed, unless it has been released.
class Restorer {
 public:
  explicit Restorer(Version original);
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;
  ~Restorer();

  void release() { original_ = nullptr; }

 private:
  Version original_;
  Watchdog watchdog_;
};

}  // namespace hone
