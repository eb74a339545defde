#include "tune/tune.h"

#include <unistd.h>

#include <cstring>

#include "recipe/lookup.h"
#include "tune/size.h"
#include "tune/speed/speed.h"

namespace hone {
namespace {

void note_other_goal(const Lock& earlier, TuneResult& result) {
  for (const Entry& entry : result.entries) {
    const auto is_replaced = [&](const Entry& old) {
      return old.input == entry.input && old.file == entry.file && !old.recipe.empty() &&
             old.recipe.goal != entry.recipe.goal;
    };
    if (const auto old = std::ranges::find_if(earlier, is_replaced); old != earlier.end()) {
      result.notes.push_back(
          formatted("{}: this replaces its recipe for {}", entry.file, name_of(old->recipe.goal)));
    }
  }
}

}  // namespace

Result<TuneResult> tune(const TuneOptions& options) {
  const fs::path lock = named_lock().value_or(resolved(".") / kLockName);
  if (access(lock.parent_path().c_str(), W_OK) != 0)
    return failure("{}: cannot write: {}", lock.string(), std::strerror(errno));
  // The file must be there for the build to list it among its dependencies.
  const bool existed = is_file(lock);
  Lock earlier;
  HONE_CHECK(update_lock(lock, [&](Lock& stored) { earlier = stored; }));
  auto result =
      options.goal == Goal::Size ? tune_for_size(options, lock) : tune_for_speed(options, lock);
  if (result) note_other_goal(earlier, *result);
  if (!result && !existed) {
    const auto turn = lock_folder(lock.parent_path());
    std::error_code ignored;
    if (read_lock(lock) == Lock{}) fs::remove(lock, ignored);
  }
  return result;
}

}  // namespace hone
