#include "tune/tune.h"

#include "support/process.h"
#include "tune/size.h"
#include "tune/speed/speed.h"

namespace hone {

Result<TuneResult> tune(const TuneOptions& options) {
  const std::string named = environment("HONE_LOCK");
  const fs::path lock = named.empty() ? resolved(".") / kLockName : resolved(named);
  // The file must be there for the build to list it among its dependencies.
  const bool existed = is_file(lock);
  HONE_CHECK(update_lock(lock, [](Lock&) {}));
  auto result =
      options.goal == Goal::Size ? tune_for_size(options, lock) : tune_for_speed(options, lock);
  if (!result && !existed) {
    const auto turn = lock_folder(lock.parent_path());
    std::error_code ignored;
    if (read_lock(lock) == Lock{}) fs::remove(lock, ignored);
  }
  return result;
}

}  // namespace hone
