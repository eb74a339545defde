#include "superopt/rules/library.h"

#include "support/text.h"

namespace hone::superopt {
namespace {

// Reading and trying more would take longer than it saves.
constexpr size_t kMaxCached = 5000;

}  // namespace

Rules rules_in(std::string_view text) {
  Rules rules;
  for (const std::string_view line : words(text, '\n')) {
    if (!line.starts_with('#')) rules.emplace(line);
  }
  return rules;
}

Library::Library(const machine::Description& description, const std::string& goal,
                 const fs::path& folder) {
  const std::string architecture = description.triple.substr(0, description.triple.find('-'));
  starters_ = machine::built_in_file(architecture, goal + ".rules").value_or("");
  if (!folder.empty()) cache_ = folder / formatted("{}-{}.rules", architecture, goal);
}

Rules Library::read() const { return rules_in(starters_ + '\n' + read_file(cache_).value_or("")); }

// Those that were used last come first, and stay longest.
void Library::add(const Rules& rules) const {
  std::error_code ignored;
  if (cache_.empty() || rules.empty()) return;
  fs::create_directories(cache_.parent_path(), ignored);
  const auto turn = lock_folder(cache_.parent_path());
  std::vector<std::string_view> lines(rules.begin(), rules.end());
  const std::string old = read_file(cache_).value_or("");
  std::ranges::copy_if(words(old, '\n'), std::back_inserter(lines),
                       [&](std::string_view line) { return !rules.contains(std::string(line)); });
  lines.resize(std::min(lines.size(), kMaxCached));
  std::ignore = write_atomically(cache_, join(lines, "\n") + '\n');
}

}  // namespace hone::superopt
