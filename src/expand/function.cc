// Blocks and edges.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "expand/switches.h"

namespace hone::expand {

using namespace llvm;

namespace {

constexpr unsigned kMostSplits = 4;
// A phi with more than this gets an index of its blocks.
constexpr unsigned kFewEdges = 8;

class Walker {
 public:
  explicit Walker(Expansion& made)
      : made_(made),
        builder_(made.builder),
        function_(made.builder.function),
        tree_(made.source),
        loops_(tree_),
        odds_(made.source, loops_, nullptr, &tree_),
        frequencies_(made.source, odds_, loops_),
        blocks_(made.source.getMaxBlockNumber(), backend::kNone) {}

  void run() {
    const ReversePostOrderTraversal<Function*> order(&made_.source);
    const size_t count = made_.source.getInstructionCount();
    made_.values.reserve(count);
    function_.transfers.reserve(2 * count);
    for (BasicBlock* block : order) add_block(*block);
    for (BasicBlock* block : order) {
      builder_.enter(number_of(block));
      if (block->isEntryBlock()) enter_function(made_);
      fill(*block);
    }
    // The address of a block that no indirect jump reaches may still be compared.
    for (BasicBlock& block : made_.source) {
      if (!block.hasAddressTaken() || landed_.contains(&block)) continue;
      const Index own = number_of(&block);
      function_.blocks[own == backend::kNone ? 0 : own].labels.push_back(address_of(made_, block));
    }
  }

 private:
  Index number_of(const BasicBlock* block) const { return blocks_[block->getNumber()]; }

  void add_block(BasicBlock& block) {
    const Index number = blocks_[block.getNumber()] = function_.blocks.size();
    const Loop* loop = loops_.getLoopFor(&block);
    if (loop != nullptr && loop->getHeader() == &block) {
      const Loop* outer = loop->getParentLoop();
      function_.loops.push_back(
          {number,
           outer == nullptr ? backend::kNone : function_.blocks[number_of(outer->getHeader())].loop,
           loop->getLoopDepth()});
    }
    backend::Block& made = function_.blocks.emplace_back();
    made.frequency = static_cast<float>(frequencies_.getBlockFreq(&block).getFrequency()) /
                     static_cast<float>(frequencies_.getEntryFreq().getFrequency());
    if (loop != nullptr)
      made.loop = loop->getHeader() == &block ? function_.loops.size() - 1
                                              : function_.blocks[number_of(loop->getHeader())].loop;
    for (const PHINode& phi : block.phis()) {
      SmallVector<Kind> kinds;
      add_kinds(made_, phi.getType(), kinds);
      Parts& parts = made_.values[&phi];
      for (const Kind kind : kinds) parts.push_back(builder_.parameter(number, kind));
    }
  }

  void note_place(const Instruction& instruction) {
    const DILocation* location = instruction.getDebugLoc();
    if (location == nullptr || location->getLine() == 0) return;
    const backend::Place place = {location->getFile(), location->getLine(), location->getColumn()};
    if (function_.places.back() != place) function_.places.push_back(place);
    builder_.place = function_.places.size() - 1;
  }

  Parts expand(Instruction& instruction) {
    if (auto* own = dyn_cast<IntrinsicInst>(&instruction)) return intrinsic(made_, *own);
    if (auto* own = dyn_cast<CallInst>(&instruction))
      return own->isInlineAsm() ? empty_assembly(made_, *own) : call(made_, *own);
    if (isa<LoadInst, StoreInst, AllocaInst, AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(
            instruction))
      return access(made_, instruction);
    return compute(made_, cast<Operator>(instruction));
  }

  static const Instruction* next_code(const Instruction* instruction) {
    while (instruction->isLifetimeStartOrEnd()) instruction = instruction->getNextNode();
    return instruction;
  }

  // Whether the function then returns what the call gives, here or in a block that does nothing
  // else.
  bool ends_with(const CallInst& call) const {
    const bool is_wanted = call.isTailCall() &&
                           !made_.source.getFnAttribute("disable-tail-calls").getValueAsBool() &&
                           !made_.source.hasOptNone();
    if (isa<IntrinsicInst>(call) || call.isInlineAsm() || !(is_wanted || call.isMustTailCall()))
      return false;
    const Instruction* next = next_code(call.getNextNode());
    if (const auto* jump = dyn_cast<BranchInst>(next); jump != nullptr && jump->isUnconditional())
      next = next_code(&*jump->getSuccessor(0)->getFirstNonPHIIt());
    const auto* exit = dyn_cast<ReturnInst>(next);
    if (exit == nullptr) return false;
    const Value* result = exit->getReturnValue();
    return result == nullptr ||
           (exit->getParent() == call.getParent()
                ? result
                : result->DoPHITranslation(exit->getParent(), call.getParent())) == &call;
  }

  void fill(BasicBlock& block) {
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      note_place(instruction);
      if (auto* own = dyn_cast<CallInst>(&instruction);
          own != nullptr && ends_with(*own) && tail_call(made_, *own))
        return;
      if (instruction.isTerminator()) {
        finish(instruction);
      } else if (const Parts parts = expand(instruction); !instruction.use_empty()) {
        made_.values[&instruction] = parts;
      }
    }
  }

  Destination destination(BasicBlock* from, BasicBlock* to) {
    Destination made = {number_of(to), {}};
    unsigned index = 0;
    if (const auto* first = dyn_cast<PHINode>(to->begin());
        first != nullptr && first->getNumIncomingValues() > kFewEdges) {
      if (!places_.contains({from, to})) {
        for (const auto [place, each] : enumerate(first->blocks())) places_[{each, to}] = place;
      }
      index = places_.lookup({from, to});
    }
    for (const PHINode& phi : to->phis()) {
      Value* value = phi.getIncomingBlock(index) == from ? phi.getIncomingValue(index)
                                                         : phi.getIncomingValueForBlock(from);
      const Typed own = typed(made_, value);
      const bool is_any = isa<UndefValue>(value) && own.parts.size() == 1 &&
                          own.bits() == width_of(builder_.type(own.parts[0]));
      for (const Ref part : own.parts) made.arguments.push_back(is_any ? 0 : part);
    }
    return made;
  }

  // A conjunction or a disjunction of comparisons is two branches.
  void branch_on(Value* condition, const Destination* if_true, const Destination* if_false,
                 double share, unsigned splits) {
    using namespace PatternMatch;
    Value* first = nullptr;
    Value* second = nullptr;
    const bool is_both = match(condition, m_LogicalAnd(m_Value(first), m_Value(second)));
    const auto is_here = [&](Value* value) {
      const auto* own = dyn_cast<Instruction>(value);
      return own != nullptr && own->hasOneUse() && own->getParent() == current_;
    };
    if (splits == 0 || !is_here(condition) ||
        !(is_both || match(condition, m_LogicalOr(m_Value(first), m_Value(second))))) {
      branch(builder_, builder_.is_set(single(made_, condition)), if_true, if_false, share);
      return;
    }
    const double going_on = is_both ? (1 + share) / 2 : 1 - (share / 2);
    const Destination rest = {builder_.new_block(going_on), {}};
    branch_on(first, is_both ? &rest : if_true, is_both ? if_false : &rest,
              is_both ? going_on : 1 - going_on, splits - 1);
    builder_.enter(rest.block);
    branch_on(second, if_true, if_false, (is_both ? share : share / 2) / going_on, splits - 1);
  }

  void jump_indirectly(Instruction& instruction,
                       const MapVector<BasicBlock*, Destination>& destinations) {
    builder_.effect({Op::Jump, Kind::None, {single(made_, instruction.getOperand(0))}});
    for (const auto& [block, to] : destinations) {
      if (!landed_.insert(block).second) throw Unsupported("two indirect jumps have one target");
      const Index edge =
          builder_.edge(to.block, 1.0 / static_cast<double>(destinations.size()), to.arguments);
      function_.edges[edge].labels = {address_of(made_, *block)};
    }
  }

  void finish(Instruction& instruction) {
    current_ = instruction.getParent();
    if (auto* exit = dyn_cast<ReturnInst>(&instruction)) {
      leave_function(made_, exit->getReturnValue());
      return;
    }
    if (isa<UnreachableInst>(instruction)) {
      if (made_.machine.Options.TrapUnreachable) builder_.effect({Op::Trap});
      return;
    }
    if (!isa<BranchInst, SwitchInst, IndirectBrInst>(instruction))
      throw Unsupported(isa<CallBrInst>(instruction) ? "it has inline assembly"
                                                     : "it handles exceptions");
    MapVector<BasicBlock*, Destination> distinct;
    for (BasicBlock* next : successors(current_)) {
      if (!distinct.contains(next)) distinct.insert({next, destination(current_, next)});
    }
    if (isa<IndirectBrInst>(instruction)) {
      jump_indirectly(instruction, distinct);
      return;
    }
    if (distinct.size() == 1) {
      builder_.edge(distinct.front().second.block, 1, std::move(distinct.front().second.arguments));
      return;
    }
    SmallVector<const Destination*> destinations;
    SmallVector<double> shares;
    for (unsigned at = 0; at < instruction.getNumSuccessors(); ++at) {
      destinations.push_back(&distinct.find(instruction.getSuccessor(at))->second);
      shares.push_back(odds_.getEdgeProbability(current_, at).toDouble());
    }
    if (auto* own = dyn_cast<SwitchInst>(&instruction)) {
      expand_switch(made_, *own, destinations, shares);
    } else {
      branch_on(cast<BranchInst>(instruction).getCondition(), destinations[0], destinations[1],
                shares[0],
                instruction.hasMetadata(LLVMContext::MD_unpredictable) ? 0 : kMostSplits);
    }
  }

  Expansion& made_;
  Builder& builder_;
  backend::Function& function_;
  DominatorTree tree_;
  LoopInfo loops_;
  BranchProbabilityInfo odds_;
  BlockFrequencyInfo frequencies_;
  std::vector<Index> blocks_;  // By LLVM's number.
  BasicBlock* current_ = nullptr;
  DenseMap<std::pair<BasicBlock*, BasicBlock*>, unsigned> places_;
  SmallPtrSet<BasicBlock*, 8> landed_;
};

// A block that tail calls have left without a way in.
void drop_unreached(backend::Function& function) {
  std::erase_if(function.order, [&](Index block) {
    backend::Block& own = function.blocks[block];
    if (block == 0 || !own.in.empty()) return false;
    for (const Ref ref : own.transfers) function[ref].is_effect = false;
    function.blocks[0].labels.append_range(own.labels);
    own = {};
    return true;
  });
}

}  // namespace

void expand_body(Expansion& made) {
  Walker(made).run();
  drop_unreached(made.builder.function);
}

}  // namespace hone::expand
