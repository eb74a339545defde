// Files, read and written whole.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "support/result.h"

namespace hone {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;

// Refuses devices and pipes, and files above kMaxFileBytes.
Result<std::string> read_file(const fs::path& path);

// A temporary file need not outlive the machine's crash, and waiting for the disk is slow.
enum class Durability : uint8_t { Synced, None };

// After a crash or a full disk the file is the old one or the new one. A symbolic link is
// replaced, not followed.
Result<> write_atomically(const fs::path& path, std::string_view content,
                          Durability durability = Durability::Synced);

// Waits until no other process holds the folder. Closing the descriptor releases it.
Result<Descriptor> lock_folder(const fs::path& folder);

// Absolute, with links and dots resolved as far as the path exists.
fs::path resolved(const fs::path& path);

bool is_file(const fs::path& path);

// Makes a file as new as if it had just been written.
void touch(const fs::path& path);

// Build tools take an old output for one that needs making. It makes system calls alone.
void outdate(const char* path);
bool is_outdated(const char* path);

// A private folder that is removed with this object. Those that killed runs left behind are
// removed when the next one is made.
class TemporaryFolder {
 public:
  static Result<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder&&) = default;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  TemporaryFolder(fs::path path, Descriptor held)
      : path_(std::move(path)), held_(std::move(held)) {}

  fs::path path_;
  Descriptor held_;
};

}  // namespace hone
