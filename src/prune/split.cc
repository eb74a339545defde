#include "prune/split.h"

#include "prune/rewrite.h"

namespace hone::prune {

using namespace llvm;

namespace {

// In instructions.
constexpr size_t kMaxCopyForBranch = 16;
constexpr size_t kMaxCopyForCheck = 48;
constexpr size_t kGrowthDivisor = 16;

constexpr size_t kMaxBlocks = 24;
constexpr int kMaxDominators = 12;
constexpr size_t kMaxWays = 8;
constexpr int kMaxDepth = 4;

// What holds after one way into a merge.
class Way {
 public:
  Way(Knowledge& known, Id merge, size_t index)
      : known_(known), form_(known.form), merge_(merge), index_(index) {}

  std::optional<bool> decide(Id condition) {
    if (!has_news(condition, kMaxDepth)) return {};
    if (const auto outcome = values_of(condition, kMaxDepth).single()) return *outcome != 0;
    const Node& node = form_.root(condition);
    if (node.kind != Kind::Compare) return {};
    const auto left = name_of(node.operands[0]);
    const auto right = name_of(node.operands[1]);
    return left && right ? known_.inequalities.decide(node.predicate(), *left, *right)
                         : std::nullopt;
  }

 private:
  // None for a value that is computed after the merge.
  std::optional<Id> name_of(Id node) const {
    const Node& root = form_.root(node);
    if (root.block == merge_ && root.kind == Kind::Phi) return root.operands[index_];
    if (root.block >= merge_) return {};
    return form_.name_at(node, form_.blocks[merge_].predecessors[index_]);
  }

  bool has_news(Id node, int depth) const {
    const Node& root = form_.root(node);
    const auto name = name_of(node);
    if (name && (root.block == merge_ || !form_.dominates(form_[*name].block, merge_))) return true;
    return depth > 0 && root.kind >= Kind::Select &&
           any_of(root.operands, [&](Id operand) { return has_news(operand, depth - 1); });
  }

  Values values_of(Id node, int depth) const {
    Values values = known_.ranges[node];
    if (const auto name = name_of(node)) values = values.meet(known_.ranges[*name]);
    const Node& root = form_.root(node);
    if (depth == 0 || root.kind < Kind::Select) return values;
    SmallVector<Values, 3> operands;
    for (const Id operand : root.operands) operands.push_back(values_of(operand, depth - 1));
    return values.meet(evaluate(form_, root, [&](Id operand) -> auto& {
      return operands[find(root.operands, operand) - root.operands.begin()];
    }));
  }

  Knowledge& known_;
  const Form& form_;
  Id merge_;
  size_t index_;
};

struct Split {
  const Test* test;
  SmallVector<BasicBlock*> region;
  SmallVector<BasicBlock*> entries;
  bool outcome;
  bool decides_both;  // The other ways all give the other outcome.
};

// Whether a copy would hold nothing once its branch is gone.
bool is_only_test(ArrayRef<BasicBlock*> region) {
  const Instruction* branch = region.front()->getTerminator();
  return region.size() == 1 && all_of(*region.front(), [&](const Instruction& each) {
           const auto is_for_test = [&](const User* user) {
             return user == branch || user == branch->getOperand(0);
           };
           return &each == branch ||
                  (isa<PHINode, CmpInst>(each) && all_of(each.users(), is_for_test));
         });
}

class Planner {
 public:
  Planner(Function& function, Knowledge& known)
      : known_(known),
        form_(known.form),
        saves_size_(function.hasOptSize()),
        budget_(kMaxCopyForCheck + (function.getInstructionCount() / kGrowthDivisor)) {}

  std::optional<Split> plan(const Test& test) {
    Id merge = test.block;
    for (int count = 0; count < kMaxDominators && merge != 0; ++count) {
      const Block& block = form_.blocks[merge];
      if (!block.is_header && block.predecessors.size() > 1 &&
          block.predecessors.size() <= kMaxWays) {
        if (auto split = plan_at(test, merge); split && admit(*split, merge)) return split;
      }
      merge = block.dominator;
    }
    return {};
  }

 private:
  std::optional<Split> plan_at(const Test& test, Id merge) {
    std::array<SmallVector<BasicBlock*>, 2> entries;
    const auto& predecessors = form_.blocks[merge].predecessors;
    for (const auto [index, from] : enumerate(predecessors)) {
      BasicBlock* entry = form_.blocks[from].origin;
      if (!known_.ranges.reaches(from) || !isa<BranchInst, SwitchInst>(entry->getTerminator()))
        continue;
      if (const auto outcome = Way(known_, merge, index).decide(test.condition))
        entries[*outcome ? 1 : 0].push_back(entry);
    }
    const bool outcome = test.fails_if ? !*test.fails_if : entries[1].size() > entries[0].size();
    const auto& chosen = entries[outcome ? 1 : 0];
    if (chosen.empty() || chosen.size() == predecessors.size()) return {};
    return Split{
        &test, {}, chosen, outcome, entries[0].size() + entries[1].size() == predecessors.size()};
  }

  // Empty if it is too large, or if a copy would give a loop another latch.
  SmallVector<BasicBlock*> region_between(Id merge, Id end) const {
    SmallSetVector<Id, kMaxBlocks> blocks;
    blocks.insert(merge);
    blocks.insert(end);
    for (size_t at = 1; at < blocks.size(); ++at) {
      if (blocks.size() > kMaxBlocks) return {};
      blocks.insert_range(form_.blocks[blocks[at]].predecessors);
    }
    const auto leaves_for_header = [&](Id next) {
      if (form_.blocks[next].target) next = form_.blocks[next].successors[0];
      return form_.blocks[next].is_header && !blocks.contains(next);
    };
    SmallVector<BasicBlock*> region;
    for (const Id block : blocks) {
      if (any_of(form_.blocks[block].successors, leaves_for_header)) return {};
      if (!form_.blocks[block].target) region.push_back(form_.blocks[block].origin);
    }
    return region;
  }

  bool admit(Split& split, Id merge) {
    split.region = region_between(merge, split.test->block);
    const auto is_taken = [&](BasicBlock* block) { return taken_.contains(block); };
    if (split.region.empty() || any_of(split.region, is_taken) || split.region.front()->isEHPad())
      return false;
    const auto cost = cost_of_copy(split.region);
    const size_t most = split.test->fails_if ? kMaxCopyForCheck : kMaxCopyForBranch;
    if (!cost || *cost > std::min(most, budget_)) return false;
    if (saves_size_ && !(split.decides_both && is_only_test(split.region))) return false;
    budget_ -= *cost;
    taken_.insert_range(split.region);
    taken_.insert_range(split.entries);
    return true;
  }

  Knowledge& known_;
  const Form& form_;
  bool saves_size_;
  size_t budget_;
  DenseSet<BasicBlock*> taken_;
};

}  // namespace

bool split_paths(Function& function, Knowledge& known, const Report& report) {
  Planner planner(function, known);
  std::vector<Split> splits;
  for (const Test& test : known.form.tests) {
    if (test.role != Test::Role::Branch || !known.ranges.reaches(test.block)) continue;
    if (auto split = planner.plan(test)) splits.push_back(std::move(*split));
  }
  Rewriter rewriter(function);
  // Later ones first: a copy adds a way into the merges after it, which nothing was proved of.
  for (const Split& split : reverse(splits)) {
    report.note_copy(*split.test, "from a copy of the path that decides it");
    ValueToValueMapTy copies;
    copy_region(split.region, split.entries, copies);
    rewriter.settle(known.form, *split.test, split.outcome, &copies);
    if (split.decides_both) rewriter.settle(known.form, *split.test, !split.outcome);
  }
  return rewriter.finish();
}

}  // namespace hone::prune
