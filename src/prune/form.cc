#include "prune/form.h"

#include "prune/checks.h"
#include "prune/translate.h"
#include "term/term.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr int kMaxJunctionDepth = 32;

// The values that lead to each of the switch's targets.
MapVector<BasicBlock*, Spans> values_by_target(SwitchInst& branch) {
  MapVector<BasicBlock*, Spans> spans;
  SmallVector<uint64_t> listed;
  for (const auto& each : branch.cases()) {
    listed.push_back(each.getCaseValue()->getZExtValue());
    spans[each.getCaseSuccessor()].push_back({listed.back(), listed.back()});
  }
  std::ranges::sort(listed);
  Spans& others = spans[branch.getDefaultDest()];
  uint64_t next = 0;
  for (const uint64_t value : listed) {
    if (value > next) others.push_back({next, value - 1});
    next = value + 1;
  }
  const uint64_t last = term::ones(branch.getCondition()->getType()->getIntegerBitWidth());
  if (listed.back() != last) others.push_back({next, last});
  return spans;
}

class Builder {
 public:
  Builder(Form& form, const DataLayout& layout)
      : form_(form), names_(form), translator_(form, names_, layout) {}

  void run() {
    names_.enter(0);
    for (const Block& block : form_.blocks) {
      if (block.target) continue;
      for (Instruction& instruction : *block.origin) {
        if (Value* condition = condition_of(instruction)) translator_.want(*condition);
      }
    }
    for (; block_ < form_.blocks.size(); ++block_) {
      if (block_ != 0) names_.enter(block_);
      if (!form_.blocks[block_].target) {
        for (Instruction& instruction : *form_.blocks[block_].origin) visit(instruction);
      } else if (const auto known = outcomes_.find(block_); known != outcomes_.end()) {
        form_.blocks[block_].facts = {names_.learn(known->second.first, known->second.second)};
      }
    }
    for (Id block = 0; block < form_.blocks.size(); ++block) fill_phis(block);
  }

 private:
  Value* condition_of(Instruction& instruction) const {
    const bool has_one = isa<SelectInst, AssumeInst, SwitchInst>(instruction) ||
                         (isa<BranchInst>(instruction) && instruction.getNumOperands() > 1);
    if (!has_one || translator_.width_of(instruction.getOperand(0)->getType()) == 0) return nullptr;
    // A select of truth values is part of another condition.
    if (isa<SelectInst>(instruction) && instruction.getType()->isIntegerTy(1)) return nullptr;
    return isa<Constant>(instruction.getOperand(0)) ? nullptr : instruction.getOperand(0);
  }

  void visit(Instruction& instruction) {
    Value* condition = condition_of(instruction);
    if (condition && isa<AssumeInst>(instruction)) {
      form_.blocks[block_].facts.push_back(names_.learn(translator_.name(*condition), true));
    } else if (condition && isa<SelectInst>(instruction)) {
      form_.tests.push_back({Test::Role::Select, names_.refresh(translator_.name(*condition)),
                             block_, &instruction, &instruction.getOperandUse(0)});
    } else if (condition && !instruction.getParent()->getUniqueSuccessor()) {
      if (auto* branch = dyn_cast<BranchInst>(&instruction)) add_branch(*branch);
      if (auto* branch = dyn_cast<SwitchInst>(&instruction)) add_switch(*branch);
    }
    translator_.translate(instruction);
  }

  // Parts come first, so that the whole is refreshed from them.
  void add_tests(BranchInst& branch, Use& use, std::optional<bool> fails_if, int depth) {
    if (isa<Constant>(use)) return;
    const auto junction =
        use->hasOneUse() && depth < kMaxJunctionDepth ? as_junction(*use) : std::nullopt;
    const bool parts_fail = junction && fails_if == junction->is_or;
    if (junction) {
      for (Use* part : junction->parts)
        add_tests(branch, *part, parts_fail ? fails_if : std::nullopt, depth + 1);
    }
    form_.tests.push_back({depth == 0 ? Test::Role::Branch : Test::Role::Part,
                           names_.refresh(translator_.name(*use)), block_, &branch, &use,
                           parts_fail ? std::nullopt : fails_if});
  }

  void add_branch(BranchInst& branch) {
    const auto fails_if = failing_outcome(branch);
    add_tests(branch, branch.getOperandUse(0), fails_if, 0);
    Test& test = form_.tests.back();
    for (const Id edge : form_.blocks[block_].successors) {
      const bool holds = form_.blocks[edge].target == branch.getSuccessor(0);
      test.edges[holds ? 1 : 0] = edge;
      outcomes_[edge] = {test.condition, holds};
      form_.blocks[edge].passes_check = fails_if == !holds;
    }
  }

  void add_switch(SwitchInst& branch) {
    const Id value = names_.refresh(translator_.name(*branch.getCondition()));
    const unsigned width = form_[value].width;
    auto spans = values_by_target(branch);
    for (const Id edge : form_.blocks[block_].successors) {
      const Values cases = Values::of(width, std::move(spans[form_.blocks[edge].target]));
      const auto single = cases.single();
      const Id condition = names_.compare(
          CmpInst::ICMP_EQ, value, single ? names_.constant(width, *single) : names_.given(cases));
      form_.tests.push_back({.role = Test::Role::Case,
                             .condition = condition,
                             .block = block_,
                             .user = &branch,
                             .edges = {0, edge}});
      outcomes_[edge] = {condition, true};
    }
  }

  void fill_phis(Id block) {
    for (const Id node : form_.phis_in(block)) {
      const auto& phi = *llvm::cast<PHINode>(form_[node].origin);
      SmallDenseMap<BasicBlock*, Value*, 8> incoming;
      for (const Use& use : phi.incoming_values()) incoming[phi.getIncomingBlock(use)] = use;
      for (const Id from : form_.blocks[block].predecessors) {
        const Id name = form_.name_at(translator_.name(*incoming[form_.blocks[from].origin]), from);
        form_.nodes[node].operands.push_back(name);
      }
    }
  }

  Form& form_;
  Names names_;
  Translator translator_;
  Id block_ = 0;
  DenseMap<Id, std::pair<Id, bool>> outcomes_;
};

}  // namespace

Form::Form(Function& function, const DominatorTree& tree, const LoopInfo& loops)
    : blocks(split_edges(function, tree, loops)) {
  nodes.reserve(4 * blocks.size());
  Builder(*this, function.getDataLayout()).run();
}

SmallVector<Id> Form::phis_in(Id block) const {
  SmallVector<Id> phis;
  for (const Id node : nodes_in(block)) {
    if (nodes[node].kind != Kind::Phi) break;
    phis.push_back(node);
  }
  return phis;
}

Id Form::name_at(Id node, Id block) const {
  const auto history = history_.find(nodes[node].root);
  if (history == history_.end()) return nodes[node].root;
  const auto* later =
      std::ranges::upper_bound(history->second, block, {}, &std::pair<Id, Id>::first);
  return later == history->second.begin() ? nodes[node].root : std::prev(later)->second;
}

}  // namespace hone::prune
