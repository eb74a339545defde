// The two provers that need no solver.

#include "prune/describe.h"
#include "prune/verdict.h"
#include "support/format.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr size_t kNodesExplained = 24;

class Explainer {
 public:
  explicit Explainer(const Knowledge& known) : form_(known.form), ranges_(known.ranges) {}

  void add_facts(ArrayRef<Id> pis, const Test& test, Verdict& verdict) {
    for (const Id pi : pis) {
      if (form_[form_[pi].operands[1]].root == form_[pi].root) continue;
      std::string fact =
          located(form_, form_[pi].block, describe(form_, encoding(), encoding().claim(pi)));
      if (form_[pi].block > test.block) fact += " on the round before";
      add(std::move(fact), verdict);
    }
  }

  // The values that were compared, and the pi-nodes that narrowed them.
  void add_values(const Test& test, Verdict& verdict) {
    SmallSetVector<Id, kNodesExplained> seen;
    seen.insert(test.condition);
    for (size_t at = 0; at < std::min(seen.size(), kNodesExplained); ++at) {
      const Node& node = form_[seen[at]];
      if (node.kind == Kind::Pi && ranges_[seen[at]] != ranges_[node.operands[0]])
        add_facts(seen[at], test, verdict);
      for (const Id operand :
           ArrayRef(node.operands).take_front(node.kind == Kind::Overflows ? 2 : 4)) {
        if (form_[operand].kind == Kind::Constant ||
            (ranges_[operand].is_all() && form_[operand].width > 1))
          continue;
        if (seen.insert(operand) && node.kind >= Kind::Compare)
          add(formatted("{} is in {}", describe(form_, encoding(), encoding().value(operand)),
                        ranges_[operand].text()),
              verdict);
      }
    }
  }

 private:
  static void add(std::string fact, Verdict& verdict) {
    if (!is_contained(verdict.facts, fact)) verdict.facts.push_back(std::move(fact));
  }

  Encoding& encoding() { return encoding_ ? *encoding_ : encoding_.emplace(form_, ranges_); }

  const Form& form_;
  const Ranges& ranges_;
  std::optional<Encoding> encoding_;
};

}  // namespace

void prove_by_ranges(const Knowledge& known, bool explains, Verdicts& verdicts) {
  Explainer explainer(known);
  for (const auto& [test, verdict] : zip(known.form.tests, verdicts)) {
    const auto outcome = known.ranges.decide(test);
    if (verdict.outcome || !outcome) continue;
    verdict = {outcome, "ranges"};
    if (explains) explainer.add_values(test, verdict);
  }
}

void prove_by_inequalities(Knowledge& known, bool explains, Verdicts& verdicts) {
  Explainer explainer(known);
  for (const auto& [test, verdict] : zip(known.form.tests, verdicts)) {
    if (verdict.outcome || test.role == Test::Role::Case || !known.ranges.reaches(test.block))
      continue;
    const auto outcome = known.inequalities.decide(test.condition);
    if (!outcome) continue;
    verdict = {outcome, "inequalities"};
    if (explains) explainer.add_facts(known.inequalities.facts(), test, verdict);
  }
}

}  // namespace hone::prune
