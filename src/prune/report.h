// Tells what became of each check, in remarks and in the trace.
#pragma once

#include "prune/verdict.h"

namespace hone::prune {

class Report {
 public:
  Report(llvm::Function& function, bool traces);

  // Finding the facts behind a proof takes longer than the proof.
  bool wants_facts() const;

  void show(const Knowledge& known) const;
  // Before the function changes.
  void note(const Test& test, const Verdict& verdict);
  void note_copy(const Test& test, std::string_view what) const;
  // After all changes.
  void note_survivors() const;

 private:
  bool is_wanted() const { return traces_ || has_remarks_; }

  template <class Remark>
  void emit(llvm::StringRef name, const llvm::Instruction& place, const std::string& text) const;

  llvm::Function& function_;
  bool traces_;
  bool has_remarks_;
  llvm::DenseMap<const llvm::DILocation*, std::string_view> reasons_;
};

}  // namespace hone::prune
