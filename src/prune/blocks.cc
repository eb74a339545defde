// The blocks of the form: LLVM's that can be reached, and one for each edge that leaves a branch.
#include "prune/form.h"

namespace hone::prune {

using namespace llvm;

namespace {

SmallSetVector<BasicBlock*, 4> targets_of(BasicBlock* block) {
  return {succ_begin(block), succ_end(block)};
}

// Places in reverse postorder, with a loop's exits after its body.
DenseMap<BasicBlock*, unsigned> places_of(Function& function, const LoopInfo& loops) {
  DenseMap<BasicBlock*, unsigned> places(function.size());
  SmallVector<std::pair<BasicBlock*, bool>> waiting = {{&function.getEntryBlock(), false}};
  for (unsigned place = function.size(); !waiting.empty();) {
    const auto [block, is_done] = waiting.pop_back_val();
    if (is_done) {
      places[block] = place--;
    } else if (places.try_emplace(block).second) {
      waiting.emplace_back(block, true);
      const Loop* loop = loops.getLoopFor(block);
      for (const bool leaves : {false, true}) {
        for (BasicBlock* next : successors(block)) {
          if (leaves == (loop != nullptr && !loop->contains(next)))
            waiting.emplace_back(next, false);
        }
      }
    }
  }
  return places;
}

bool branches(const BasicBlock& block) {
  return isa<BranchInst, SwitchInst>(block.getTerminator()) &&
         block.getUniqueSuccessor() == nullptr;
}

class Splitter {
 public:
  Splitter(Function& function, const DominatorTree& tree, const LoopInfo& loops)
      : tree_(tree), places_(places_of(function, loops)), waiting_{{&function.getEntryBlock()}} {
    blocks_.reserve(3 * places_.size());
  }

  std::vector<Block> run() {
    while (!waiting_.empty()) {
      blocks_.push_back(waiting_.pop_back_val());
      const Id id = blocks_.size() - 1;
      blocks_[id].last_dominated = id;
      if (BasicBlock* target = blocks_[id].target) {
        if (is_only_way(blocks_[id].origin, target)) waiting_.push_back({target, nullptr, id});
      } else {
        ids_[blocks_[id].origin] = id;
        add_children(id);
      }
    }
    for (Id id = blocks_.size(); id-- > 1;) {
      Id& last = blocks_[blocks_[id].dominator].last_dominated;
      last = std::max(last, blocks_[id].last_dominated);
    }
    for (Id id = 0; id < blocks_.size(); ++id) link(id);
    return std::move(blocks_);
  }

 private:
  bool is_only_way(BasicBlock* from, BasicBlock* to) const {
    const DomTreeNode* parent = tree_.getNode(to)->getIDom();
    return parent != nullptr && parent->getBlock() == from &&
           all_of(predecessors(to),
                  [&](BasicBlock* other) { return other == from || tree_.dominates(to, other); });
  }

  void add_children(Id id) {
    BasicBlock* block = blocks_[id].origin;
    const size_t first = waiting_.size();
    for (const DomTreeNode* child : *tree_.getNode(block)) {
      if (!branches(*block) || !is_only_way(block, child->getBlock()))
        waiting_.push_back({child->getBlock(), nullptr, id});
    }
    if (branches(*block)) {
      for (BasicBlock* target : targets_of(block)) waiting_.push_back({block, target, id});
    }
    std::ranges::sort(drop_begin(waiting_, first), std::greater(), [&](const Block& child) {
      return std::pair(places_.at(child.target ? child.target : child.origin), !child.target);
    });
  }

  void link(Id id) {
    const auto add = [&](Id from, Id to) {
      blocks_[from].successors.push_back(to);
      blocks_[to].predecessors.push_back(from);
      blocks_[to].is_header = from >= to;
    };
    if (const BasicBlock* target = blocks_[id].target) {
      add(blocks_[id].dominator, id);
      add(id, ids_.at(target));
    } else if (!branches(*blocks_[id].origin)) {
      for (const BasicBlock* next : targets_of(blocks_[id].origin)) add(id, ids_.at(next));
    }
  }

  const DominatorTree& tree_;
  DenseMap<BasicBlock*, unsigned> places_;
  DenseMap<BasicBlock*, Id> ids_;
  SmallVector<Block, 8> waiting_;
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> split_edges(Function& function, const DominatorTree& tree,
                               const LoopInfo& loops) {
  return Splitter(function, tree, loops).run();
}

}  // namespace hone::prune
