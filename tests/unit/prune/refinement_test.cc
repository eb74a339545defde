// On every input on which a random function has a meaning, the pruned one does the same.
// HONE_SEEDS="FIRST COUNT" runs others, or more.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/IR/Verifier.h>

#include "interpreter.h"
#include "programs.h"
#include "prune/prune.h"
#include "support/process.h"

namespace hone::test {
namespace {

using namespace llvm;

constexpr int kBlocksRun = 250;

// Each gives the passes functions of another shape.
constexpr const char* kPreparations[] = {
    "mem2reg,simplifycfg<no-speculate-blocks;no-simplify-cond-branch>",
    "mem2reg,early-cse,simplifycfg",
    "mem2reg,simplifycfg,early-cse,loop-mssa(loop-rotate,licm),gvn,simplifycfg",
    "mem2reg,simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-rotate),gvn,loop(indvars)"};

class Counter : public DiagnosticHandler {
 public:
  explicit Counter(std::map<std::string, int>& counts) : counts_(counts) {}

  bool isPassedOptRemarkEnabled(StringRef pass) const override { return pass == "hone-prune"; }

  bool handleDiagnostics(const DiagnosticInfo& info) override {
    const auto* remark = dyn_cast<OptimizationRemark>(&info);
    if (remark && remark->getPassName() == "hone-prune") {
      const std::string text = remark->getMsg();
      for (const char* means :
           {"by ranges", "by inequalities", "by the solver", "of the path", "of its loop"})
        counts_[means] += text.contains(means) ? 1 : 0;
    }
    return true;
  }

 private:
  std::map<std::string, int>& counts_;
};

// LLVM's own passes may give a freeze another value, so none runs within Hone's.
void run_passes(Function& function, StringRef pipeline) {
  PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback([&](StringRef pass, const Any&) {
    return !pipeline.starts_with("hone") || pass.contains("PrunePass");
  });
  PassBuilder builder(nullptr, PipelineTuningOptions(), {}, &callbacks);
  prune::register_passes(builder);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  FunctionPassManager manager;
  cantFail(builder.parsePassPipeline(manager, pipeline));
  manager.run(function, functions);
}

std::optional<uint64_t> differing_input(Function& original, Function& changed) {
  Interpreter before(original);
  Interpreter after(changed);
  for (uint64_t input = 0; input < uint64_t{1} << kInputBits; ++input) {
    const Behaviour expected = before.run(input, kBlocksRun);
    if (expected.end == Behaviour::End::Normal && after.run(input, 8 * kBlocksRun) != expected)
      return input;
  }
  return {};
}

struct Subject {
  explicit Subject(uint64_t seed) : original(write_program(module, seed)) {
    run_passes(original, kPreparations[seed % std::size(kPreparations)]);
    ValueToValueMapTy copies;
    changed = CloneFunction(&original, copies);
  }

  LLVMContext context;
  Module module{"test", context};
  Function& original;
  Function* changed;
};

TEST(Refinement, PruningKeepsTheMeaningOnAllInputs) {
  uint64_t first = 0;
  uint64_t count = 400;
  std::istringstream(environment("HONE_SEEDS")) >> first >> count;
  std::map<std::string, int> removals;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    Subject subject(seed);
    subject.context.setDiagnosticHandler(std::make_unique<Counter>(removals));
    run_passes(*subject.changed, seed % 5 == 0 ? "hone-prune<split;version>" : "hone-prune");
    ASSERT_FALSE(verifyModule(subject.module, &errs())) << "seed " << seed;
    const auto input = differing_input(subject.original, *subject.changed);
    if (input && count == 1) subject.module.print(errs(), nullptr);
    EXPECT_EQ(input, std::nullopt) << "seed " << seed;
  }
  for (const auto& [means, number] : removals) {
    RecordProperty(means, number);
    EXPECT_GE(number, count / 20) << means;
  }
  EXPECT_THAT(removals, testing::SizeIs(5));
}

TEST(Refinement, AWrongRemovalIsSeen) {
  int seen = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Subject subject(seed);
    auto* branch = dyn_cast<BranchInst>(subject.changed->getEntryBlock().getTerminator());
    if (branch && branch->isConditional())
      branch->setCondition(ConstantInt::getTrue(branch->getContext()));
    seen += differing_input(subject.original, *subject.changed) ? 1 : 0;
  }
  EXPECT_GE(seen, 10);
}

}  // namespace
}  // namespace hone::test
