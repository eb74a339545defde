// Rules from earlier searches: a starter set that is built in, and a cache that projects share.
// Neither is trusted, since a rule is proved in each run that takes it into a lock file.
#pragma once

#include "superopt/rules/rule.h"

namespace hone::superopt {

// One on each line that is not a comment.
Rules rules_in(std::string_view text);

class Library {
 public:
  // Without a folder there is no cache.
  Library(const machine::Description& description, const std::string& goal, const fs::path& folder);

  Rules read() const;

  // A cache that cannot be written is no loss.
  void add(const Rules& rules) const;

 private:
  std::string starters_;
  fs::path cache_;
};

}  // namespace hone::superopt
