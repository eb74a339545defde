#include "prune/prune.h"

#include "prune/rewrite.h"
#include "prune/split.h"
#include "prune/version.h"

namespace hone::prune {

using namespace llvm;

namespace {

// What a loop can gain from once it has lost its checks, and LLVM would not run again.
constexpr StringLiteral kCleanUp =
    "simplifycfg,instcombine<no-verify-fixpoint>,early-cse<memssa>,"
    "loop-mssa(licm<allowspeculation>,loop-rotate,licm<allowspeculation>),"
    "simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-idiom,indvars,loop-deletion),"
    "simplifycfg,instcombine<no-verify-fixpoint>";

constexpr int kVersionRounds = 3;
// In instructions, beyond the function's own size.
constexpr size_t kVersionBudget = 200;

class Pruning {
 public:
  Pruning(Function& function, FunctionAnalysisManager& analyses, Stages stages,
          FunctionPassManager& clean_up)
      : function_(function),
        analyses_(analyses),
        stages_(stages),
        clean_up_(clean_up),
        report_(function, stages.trace) {}

  bool run() {
    if (stages_.trace) report_.show(known());
    if (stages_.ranges || stages_.abcd || stages_.solve) prove();
    if (stages_.split && split_paths(function_, known(), report_)) forget();
    if (stages_.version && !function_.hasOptSize()) version();
    report_.note_survivors();
    return changed_;
  }

 private:
  Knowledge& known() {
    if (known_) return *known_;
    return known_.emplace(function_, analyses_.getResult<DominatorTreeAnalysis>(function_),
                          analyses_.getResult<LoopAnalysis>(function_));
  }

  void forget() {
    changed_ = true;
    known_.reset();
    analyses_.invalidate(function_, PreservedAnalyses::none());
  }

  void prove() {
    const Form& form = known().form;
    Verdicts verdicts(form.tests.size());
    if (stages_.ranges) prove_by_ranges(known(), report_.wants_facts(), verdicts);
    if (stages_.abcd) prove_by_inequalities(known(), report_.wants_facts(), verdicts);
    if (stages_.solve) prove_by_solver(known(), report_.wants_facts(), verdicts);
    const auto& loops = analyses_.getResult<LoopAnalysis>(function_);
    for (const auto& [test, verdict] : zip(form.tests, verdicts)) report_.note(test, verdict);
    Rewriter rewriter(function_);
    bool frees_loop = false;
    for (const auto& [test, verdict] : zip(form.tests, verdicts)) {
      if (!verdict.outcome) continue;
      rewriter.settle(form, test, *verdict.outcome);
      frees_loop =
          frees_loop || (test.fails_if && (loops.getLoopFor(test.user->getParent()) != nullptr));
    }
    if (rewriter.finish()) forget();
    if (frees_loop && !function_.hasOptSize()) clean_up_.run(function_, analyses_);
  }

  void version() {
    size_t budget = function_.getInstructionCount() + kVersionBudget;
    for (int round = 0; round < kVersionRounds && prepare_loops(function_, analyses_); ++round) {
      forget();
      const bool copied = version_loops(function_, analyses_, known(), budget, report_);
      forget();
      if (!copied) break;
      clean_up_.run(function_, analyses_);
    }
  }

  Function& function_;
  FunctionAnalysisManager& analyses_;
  Stages stages_;
  FunctionPassManager& clean_up_;
  Report report_;
  std::optional<Knowledge> known_;
  bool changed_ = false;
};

struct PrunePass : PassInfoMixin<PrunePass> {
  Stages stages;
  FunctionPassManager clean_up;

  PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    if (function.hasOptNone() || !Pruning(function, analyses, stages, clean_up).run())
      return PreservedAnalyses::all();
    return PreservedAnalyses::none();
  }
};

// Each prover stands on those before it.
std::optional<Stages> stages_named(StringRef pass) {
  if (!pass.consume_front("hone-")) return {};
  if (pass == "prune") return parse_stages("", ';');
  if (pass.consume_front("prune<") && pass.consume_back(">")) return parse_stages(pass, ';');
  if (pass == "abcd") return parse_stages("ranges;abcd", ';');
  if (pass == "solve") return parse_stages("ranges;abcd;solve", ';');
  return is_contained({"ranges", "split", "version"}, pass) ? parse_stages(pass, ';')
                                                            : std::nullopt;
}

}  // namespace

void register_passes(PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [&builder](StringRef name, FunctionPassManager& pipeline, auto) {
        const auto stages = stages_named(name);
        if (!stages) return false;
        PrunePass pass = {{}, *stages, FunctionPassManager()};
        cantFail(builder.parsePassPipeline(pass.clean_up, kCleanUp));
        pipeline.addPass(std::move(pass));
        return true;
      });
}

}  // namespace hone::prune
