// The pass `hone-paths`, the baseline for Hone's provers: it walks every path through a function
// with a range for each value, and removes the edges that no path takes. It leaves a function with
// a loop alone, since that has no end of paths.
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace {

using namespace llvm;

using Edge = std::pair<const BasicBlock*, const BasicBlock*>;

// What holds on one path. Changes can be taken back, so that a fork copies nothing.
class Path {
 public:
  ConstantRange range(const Value* value) const {
    if (const auto* constant = dyn_cast<ConstantInt>(value)) return {constant->getValue()};
    const auto found = ranges_.find(value);
    if (found != ranges_.end()) return found->second;
    return ConstantRange::getFull(value->getType()->getIntegerBitWidth());
  }

  void set(const Value* value, const ConstantRange& range) {
    changes_.emplace_back(value, this->range(value));
    ranges_.insert_or_assign(value, range);
  }

  size_t length() const { return changes_.size(); }

  void go_back(size_t length) {
    for (; changes_.size() > length; changes_.pop_back())
      ranges_.insert_or_assign(changes_.back().first, changes_.back().second);
  }

 private:
  DenseMap<const Value*, ConstantRange> ranges_;
  std::vector<std::pair<const Value*, ConstantRange>> changes_;
};

// False if this path cannot take the edge.
bool assume(Edge edge, Path& path) {
  const auto* branch = dyn_cast<BranchInst>(edge.first->getTerminator());
  if (!branch || !branch->isConditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
    return true;
  const auto* test = dyn_cast<ICmpInst>(branch->getCondition());
  if (!test || !test->getOperand(0)->getType()->isIntegerTy()) return true;
  CmpInst::Predicate predicate =
      edge.second == branch->getSuccessor(0) ? test->getPredicate() : test->getInversePredicate();
  for (const unsigned side : {0, 1}) {
    const Value* value = test->getOperand(side);
    const ConstantRange narrowed = path.range(value).intersectWith(
        ConstantRange::makeAllowedICmpRegion(predicate, path.range(test->getOperand(1 - side))));
    if (narrowed.isEmptySet()) return false;
    if (!isa<Constant>(value)) path.set(value, narrowed);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  return true;
}

void evaluate(Edge edge, Path& path) {
  for (const Instruction& instruction : *edge.second) {
    if (!instruction.getType()->isIntegerTy()) continue;
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      path.set(phi, path.range(phi->getIncomingValueForBlock(edge.first)));
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
      const ConstantRange left = path.range(binary->getOperand(0));
      path.set(binary, left.binaryOp(binary->getOpcode(), path.range(binary->getOperand(1))));
    }
  }
}

DenseSet<Edge> edges_taken(const Function& function) {
  DenseSet<Edge> taken;
  Path path;
  // Each with the length of the path that leads to it.
  SmallVector<std::pair<Edge, size_t>> waiting = {{{nullptr, &function.getEntryBlock()}, 0}};
  while (!waiting.empty()) {
    const auto [edge, length] = waiting.pop_back_val();
    path.go_back(length);
    if (edge.first && !assume(edge, path)) continue;
    taken.insert(edge);
    evaluate(edge, path);
    for (const BasicBlock* next : successors(edge.second))
      waiting.push_back({{edge.second, next}, path.length()});
  }
  return taken;
}

struct PathsPass : PassInfoMixin<PathsPass> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    SmallVector<Edge> back_edges;
    FindFunctionBackedges(function, back_edges);
    if (!back_edges.empty()) return PreservedAnalyses::all();
    const DenseSet<Edge> taken = edges_taken(function);
    for (BasicBlock& block : function) {
      auto* branch = dyn_cast<BranchInst>(block.getTerminator());
      if (!branch || !branch->isConditional()) continue;
      const bool if_true = taken.contains({&block, branch->getSuccessor(0)});
      if (if_true == taken.contains({&block, branch->getSuccessor(1)})) continue;
      branch->setCondition(ConstantInt::getBool(block.getContext(), if_true));
      ConstantFoldTerminator(&block);
    }
    EliminateUnreachableBlocks(function);
    return PreservedAnalyses::none();
  }
};

void register_pass(PassBuilder& builder) {
  builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager& pipeline, auto) {
    if (name != "hone-paths") return false;
    pipeline.addPass(PathsPass());
    return true;
  });
}

}  // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "hone-paths",
          .PluginVersion = "",
          .RegisterPassBuilderCallbacks = register_pass};
}
