#include "compile/ccache.h"

#include <sys/mman.h>
#include <unistd.h>

#include "recipe/lookup.h"

namespace hone {

Result<std::vector<std::string>> flags_for_ccache(const std::vector<fs::path>& sources,
                                                  const std::vector<fs::path>& files) {
  if (resolved(formatted("/proc/{}/exe", getppid())).filename() != "ccache") return {};
  std::string text;
  for (const fs::path& file : files) text += read_file(file).value_or("");
  for (const fs::path& source : sources) {
    for (const fs::path& lock : locks_for(source))
      text += lock.string() + format_lock(HONE_TRY(entries_for(lock, source)));
  }
  // Ccache hashes the header's name too, so its descriptor is always the same.
  constexpr int kHeader = 99;
  const std::string line = formatted("#line 1 \"/dev/null/hone-{:016x}\"\n", hash_text(text));
  const Descriptor header(memfd_create("hone", 0));
  if (write(header.get(), line.data(), line.size()) < 0 || dup2(header.get(), kHeader) < 0)
    return failure("cannot tell ccache of {}", kLockName);
  return std::vector<std::string>{"-include", formatted("/dev/fd/{}", kHeader)};
}

}  // namespace hone
