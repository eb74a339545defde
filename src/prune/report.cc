#include "prune/report.h"

#include <llvm/IR/LLVMRemarkStreamer.h>

#include "prune/checks.h"
#include "prune/describe.h"
#include "prune/version.h"
#include "support/format.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr const char* kPass = "hone-prune";

std::string_view subject(const Test& test) {
  if (test.role == Test::Role::Case) return "case of a switch";
  if (test.role == Test::Role::Select) return "select";
  const bool is_check = failing_outcome(*llvm::cast<BranchInst>(test.user)).has_value();
  if (test.role == Test::Role::Part && !test.fails_if)
    return is_check ? "part of a check" : "part of a branch";
  return is_check ? "check" : "branch";
}

// A part of a merged condition has a line of its own.
const Instruction& place_of(const Test& test) {
  const auto* part =
      test.role == Test::Role::Part ? dyn_cast<Instruction>(test.use->get()) : nullptr;
  return part && part->getDebugLoc() && part->getDebugLoc().getLine() != 0 ? *part : *test.user;
}

}  // namespace

Report::Report(Function& function, bool traces)
    : function_(function),
      traces_(traces),
      has_remarks_(OptimizationRemarkEmitter::allowExtraAnalysis(function, kPass)) {}

template <class Remark>
void Report::emit(StringRef name, const Instruction& place, const std::string& text) const {
  if (traces_) {
    errs() << function_.getName() << ": ";
    if (place.getDebugLoc()) errs() << "line " << place.getDebugLoc().getLine() << ": ";
    errs() << text << '\n';
  }
  if (has_remarks_) function_.getContext().diagnose(Remark(kPass, name, &place) << text);
}

bool Report::wants_facts() const {
  LLVMContext& context = function_.getContext();
  return traces_ || context.getLLVMRemarkStreamer() != nullptr ||
         context.getDiagHandlerPtr()->isPassedOptRemarkEnabled(kPass);
}

void Report::show(const Knowledge& known) const {
  if (!traces_) return;
  errs() << "function " << function_.getName() << '\n';
  print(known.form, known.ranges, errs());
}

void Report::note(const Test& test, const Verdict& verdict) {
  if (!is_wanted()) return;
  if (!verdict.outcome) {
    if (test.fails_if && !verdict.reason.empty())
      reasons_[test.user->getDebugLoc().get()] = verdict.reason;
    return;
  }
  std::string text = formatted("removed a {}, by {}", subject(test), verdict.reason);
  if (verdict.outcome == test.fails_if)
    text = formatted("a check always fails, by {}", verdict.reason);
  if (!verdict.facts.empty()) text += formatted(": {}", join(verdict.facts, "; "));
  emit<OptimizationRemark>("Removed", place_of(test), text);
}

void Report::note_copy(const Test& test, std::string_view what) const {
  if (is_wanted())
    emit<OptimizationRemark>("Copied", place_of(test),
                             formatted("removed a {} {}", subject(test), what));
}

void Report::note_survivors() const {
  if (!is_wanted()) return;
  for (const BasicBlock& block : function_) {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch == nullptr || !failing_outcome(*branch)) continue;
    std::string_view reason = reasons_.lookup_or(branch->getDebugLoc().get(), "no proof was found");
    if (is_fallback(*branch))
      reason = "this copy of its loop runs when the test before the loop fails";
    emit<OptimizationRemarkMissed>("Kept", *branch, formatted("kept a check: {}", reason));
  }
}

}  // namespace hone::prune
