#include "prune/version.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "prune/bounds.h"
#include "prune/checks.h"
#include "prune/rewrite.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr StringLiteral kFallback = "hone.fallback";

// In instructions.
constexpr size_t kMaxCopy = 1200;
constexpr size_t kMaxCopyPerCheck = 120;

// Rounds that a loop is taken to make, if nothing but a counter ends it, and otherwise.
constexpr double kCountedRounds = 8;
constexpr double kSearchRounds = 1.5;
// Checks saved for each comparison before the loop.
constexpr double kLeastGain = 1.4;

bool is_open_check(const BasicBlock& block) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch != nullptr && failing_outcome(*branch) && !is_fallback(*branch);
}

struct Version {
  Loop* loop;
  SmallVector<const Test*> checks;
  Instruction* passes = nullptr;
};

double expected_rounds(Loop& loop, ScalarEvolution& evolution) {
  if (loop.getHeader()->getParent()->hasProfileData()) {
    if (const auto measured = getLoopEstimatedTripCount(&loop)) return *measured;
  }
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  const bool is_counted = all_of(exiting, [&](BasicBlock* block) {
    return isa<InvokeInst>(block->getTerminator()) || is_open_check(*block) ||
           !isa<SCEVCouldNotCompute>(evolution.getExitCount(&loop, block));
  });
  const double rounds = is_counted ? kCountedRounds : kSearchRounds;
  const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  return most == 0 ? rounds : std::min<double>(rounds, most);
}

// Leaves the test in the preheader.
bool plan(Version& version, Knowledge& known, FunctionAnalysisManager& analyses, size_t& budget) {
  const auto cost = cost_of_copy(version.loop->getBlocks());
  if (!cost || *cost > std::min(kMaxCopy, budget) || !version.loop->getLoopPreheader())
    return false;
  Function& function = *version.loop->getHeader()->getParent();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const auto& frequencies = analyses.getResult<BlockFrequencyAnalysis>(function);
  const auto frequency = [&](const BasicBlock* block) {
    return static_cast<double>(frequencies.getBlockFreq(block).getFrequency());
  };
  Bounds bounds(known, *version.loop, evolution);
  Needs all;
  double saved = 0;
  erase_if(version.checks, [&](const Test* check) {
    const auto needs = bounds.needs_for(check->condition, check->fails_if == false);
    if (!needs) return true;
    append_range(all, *needs);
    saved += frequency(check->user->getParent());
    return false;
  });
  saved *= expected_rounds(*version.loop, evolution) /
           std::max(frequency(version.loop->getHeader()), 1.0);
  if (*cost > kMaxCopyPerCheck * version.checks.size() ||
      saved < kLeastGain * static_cast<double>(Symbols::cost(all)))
    return false;
  budget -= *cost;
  version.passes = new FreezeInst(bounds.symbols().test(all), "",
                                  version.loop->getLoopPreheader()->getTerminator()->getIterator());
  return true;
}

void carry_out(const Version& version, const Form& form, Rewriter& rewriter) {
  BasicBlock* before = version.loop->getLoopPreheader();
  BasicBlock* entry = before->splitBasicBlock(before->getTerminator());
  BranchInst* fork = BranchInst::Create(entry, entry, version.passes);
  for (const unsigned way : {0, 1}) {
    BasicBlock* block = BasicBlock::Create(before->getContext(), "", before->getParent(), entry);
    BranchInst::Create(entry, block);
    fork->setSuccessor(way, block);
  }
  ReplaceInstWithInst(before->getTerminator(), fork);
  MDBuilder metadata(before->getContext());
  fork->setMetadata(LLVMContext::MD_prof, metadata.createBranchWeights(kVersionWeights));
  SmallVector<BasicBlock*> region = {entry};
  append_range(region, version.loop->getBlocks());
  ValueToValueMapTy copies;
  copy_region(region, fork->getSuccessor(0), copies);
  for (const Test* check : version.checks)
    rewriter.settle(form, *check, check->fails_if == false, &copies);
  for (BasicBlock* block : region) {
    if (is_open_check(*block))
      block->getTerminator()->setMetadata(kFallback, MDNode::get(before->getContext(), {}));
  }
}

}  // namespace

bool is_fallback(const BranchInst& branch) { return branch.hasMetadata(kFallback); }

bool prepare_loops(Function& function, FunctionAnalysisManager& analyses) {
  auto& loops = analyses.getResult<LoopAnalysis>(function);
  SmallSetVector<Loop*, 8> checked;
  for (const BasicBlock& block : function) {
    if (loops.getLoopFor(&block) && is_open_check(block)) checked.insert(loops.getLoopFor(&block));
  }
  for (Loop* loop : checked) {
    if (!loop->getLoopPreheader())
      InsertPreheaderForLoop(loop, &analyses.getResult<DominatorTreeAnalysis>(function), &loops,
                             nullptr, false);
  }
  return !checked.empty();
}

bool version_loops(Function& function, FunctionAnalysisManager& analyses, Knowledge& known,
                   size_t& budget, const Report& report) {
  auto& loops = analyses.getResult<LoopAnalysis>(function);
  MapVector<Loop*, SmallVector<const Test*>> checks;
  for (const Test& test : known.form.tests) {
    const Loop* loop = loops.getLoopFor(test.user->getParent());
    if (loop && test.fails_if && is_open_check(*test.user->getParent()) &&
        known.ranges.reaches(test.block) &&
        loop->contains(llvm::cast<Instruction>(test.use->getUser()))) {
      checks[loops.getLoopFor(test.user->getParent())].push_back(&test);
    }
  }
  auto candidates = checks.takeVector();
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const auto& each) { return each.first->getLoopDepth(); });
  std::vector<Version> versions;
  SmallPtrSet<Loop*, 8> changing;
  for (auto& [loop, own] : candidates) {
    Version version = {loop, std::move(own)};
    if (changing.contains(loop) || !plan(version, known, analyses, budget)) continue;
    for (Loop* outer = loop; outer; outer = outer->getParentLoop()) changing.insert(outer);
    for (const Test* check : version.checks)
      report.note_copy(*check, "from a copy of its loop, by a test before the loop");
    versions.push_back(std::move(version));
  }
  Rewriter rewriter(function);
  for (const Version& version : versions) carry_out(version, known.form, rewriter);
  return rewriter.finish();
}

}  // namespace hone::prune
