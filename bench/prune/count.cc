// The pass `hone-count`, for a module that the optimizer has finished with. It gives each check a
// counter, which save_counts.c writes out, and prints a line of JSON for each function in the same
// order: {"name": ..., "sites": [{"checks": ..., "guard": ..., "places": [...]}, ...]}.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include "prune/checks.h"
#include "prune/version.h"

namespace {

using namespace llvm;
using namespace hone::prune;

// Drivers in C have no line tables, and Rust's precompiled runtime comes from folders of its own.
bool is_measured(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  if (function.isDeclaration() || !source) return false;
  const StringRef unit = source->getUnit()->getFilename();
  return !unit.starts_with("library/") && !unit.starts_with("/rust");
}

// Whether this is the test before a versioned loop. When LLVM merges two branches, it multiplies
// their totals, and the weights of the way through both.
bool is_guard(const BranchInst& branch) {
  uint64_t taken = 0;
  uint64_t other = 0;
  if (!extractBranchWeights(branch, taken, other) || taken == 0 || other == 0) return false;
  return (taken + other) % (kVersionWeights[0] + kVersionWeights[1]) == 0 &&
         any_of(kVersionWeights,
                [&](uint32_t weight) { return taken % weight == 0 || other % weight == 0; });
}

constexpr unsigned kMaxChecksInBranch = 64;

// How many conditions can each make the branch fail.
unsigned count_checks(const BranchInst& branch) {
  const auto fails_if = failing_outcome(branch);
  if (!fails_if) return 0;
  unsigned count = 1;
  for (SmallVector<Value*> waiting = {branch.getCondition()};
       !waiting.empty() && count < kMaxChecksInBranch;) {
    const auto junction = as_junction(*waiting.pop_back_val());
    if (!junction || junction->is_or != *fails_if) continue;
    waiting.append({junction->parts[0]->get(), junction->parts[1]->get()});
    ++count;
  }
  return count;
}

// A guard costs one check for each of its comparisons, as a branch to a failure does.
unsigned count_conditions(Value& whole) {
  unsigned count = 0;
  SmallSetVector<Value*, 8> seen;
  seen.insert(&whole);
  for (size_t next = 0; next < seen.size(); ++next) {
    if (const auto* freeze = dyn_cast<FreezeInst>(seen[next])) {
      seen.insert(freeze->getOperand(0));
    } else if (const auto junction = as_junction(*seen[next])) {
      for (const Use* part : junction->parts) seen.insert(part->get());
    } else {
      ++count;
    }
  }
  return count;
}

// The innermost first. A merged branch has line 0, while its condition may still have a line.
json::Array places(const BranchInst& branch) {
  const DILocation* place = branch.getDebugLoc();
  const auto* condition = dyn_cast<Instruction>(branch.getCondition());
  if ((!place || place->getLine() == 0) && condition && condition->getDebugLoc())
    place = condition->getDebugLoc();
  json::Array chain;
  for (; place; place = place->getInlinedAt()) {
    SmallString<128> file = place->getFilename();
    sys::path::make_absolute(place->getDirectory(), file);
    chain.push_back(formatv("{0}:{1} {2}", file, place->getLine(),
                            place->getScope()->getSubprogram()->getName()));
  }
  return chain;
}

// One instruction for each count, so that threads that share a core lose none.
void add_counters(Module& module, ArrayRef<BranchInst*> branches) {
  IRBuilder<> builder(module.getContext());
  Type* word = builder.getInt64Ty();
  auto* type = ArrayType::get(word, branches.size());
  GlobalVariable* counts = module.getOrInsertGlobal("hone_counts", type);
  counts->setInitializer(Constant::getNullValue(type));
  counts->setDSOLocal(true);
  module.getOrInsertGlobal("hone_sites", word)->setInitializer(builder.getInt64(branches.size()));
  auto* signature = FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false);
  InlineAsm* increment = InlineAsm::get(signature, "incq ($0)", "r,~{flags}", true);
  for (const auto [index, branch] : enumerate(branches)) {
    builder.SetInsertPoint(branch);
    builder.CreateCall(increment, {builder.CreateConstGEP1_64(word, counts, index)});
  }
}

struct CountPass : PassInfoMixin<CountPass> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    std::vector<BranchInst*> branches;
    for (Function& function : make_filter_range(module, is_measured)) {
      json::Array sites;
      for (BasicBlock& block : function) {
        auto* branch = dyn_cast<BranchInst>(block.getTerminator());
        if (!branch || !branch->isConditional()) continue;
        const bool guard = is_guard(*branch);
        const unsigned checks =
            guard ? count_conditions(*branch->getCondition()) : count_checks(*branch);
        if (checks == 0) continue;
        branches.push_back(branch);
        sites.push_back(
            json::Object{{"checks", checks}, {"guard", guard}, {"places", places(*branch)}});
      }
      outs() << json::Object{{"name", function.getName()}, {"sites", std::move(sites)}} << '\n';
    }
    add_counters(module, branches);
    return PreservedAnalyses::none();
  }
};

void register_pass(PassBuilder& builder) {
  builder.registerPipelineParsingCallback([](StringRef name, ModulePassManager& pipeline, auto) {
    if (name != "hone-count") return false;
    pipeline.addPass(CountPass());
    return true;
  });
}

}  // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "hone-count",
          .PluginVersion = "",
          .RegisterPassBuilderCallbacks = register_pass};
}
