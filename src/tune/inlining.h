// The search over which calls to inline.
#pragma once

#include <deque>

#include "tune/workbench.h"

namespace hone {

class InliningSearch {
 public:
  // Calls to `pinned` functions stay as LLVM would leave them: other units share their one copy,
  // so what this unit saves by dropping its own is no saving in the program.
  InliningSearch(const Survey& survey, const std::set<std::string>& pinned);

  // Inlines what LLVM would.
  void advise(Draft& draft) const;

  // Tries the changes that are left, the most promising first, and keeps those that gain.
  void improve(const Workbench& bench, const Allowance& allowance, const Allowance& outer);

 private:
  // Sites that are all to be inlined, or all not.
  struct Change {
    std::vector<SiteId> sites;
    bool inlined = true;
    double promise = 0;
  };

  std::vector<double> work_for(const Draft& draft) const;
  void list_changes(const Draft& draft);
  static std::vector<SiteId> toggles(const Draft& draft, const Change& change);

  std::vector<std::vector<SiteId>> calls_to_;
  std::vector<bool> pinned_;
  std::deque<Change> changes_;
  bool gained_ = true;  // Since the changes were listed.
};

}  // namespace hone
