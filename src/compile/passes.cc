#include "compile/passes.h"

#include "compile/options.h"
#include "prune/prune.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

template <class Manager>
void parse(PassBuilder& builder, Manager& manager, StringRef pipeline) {
  if (auto error = builder.parsePassPipeline(manager, pipeline)) {
    reportFatalUsageError(std::move(error));
  }
}

}  // namespace

PassRunner::PassRunner(TargetMachine& machine)
    : builder_(&machine), pipelines_(pool::passes().size()) {
  prune::register_passes(builder_);
  builder_.registerModuleAnalyses(modules_);
  builder_.registerCGSCCAnalyses(components_);
  builder_.registerFunctionAnalyses(functions_);
  builder_.registerLoopAnalyses(loops_);
  builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
}

void PassRunner::run(Function& function, uint16_t pass) {
  const pool::Pass& chosen = pool::passes()[pass];
  const ScopedOptions options(chosen.options);
  if (pipelines_[pass].isEmpty()) {
    parse(builder_, pipelines_[pass], chosen.pipeline.empty() ? chosen.name : chosen.pipeline);
  }
  pipelines_[pass].run(function, functions_);
  forget();
  order_use_lists(function);
}

void PassRunner::run(Function& function, const Choices& passes) {
  for (const uint16_t pass : passes) run(function, pass);
}

void PassRunner::run(Module& module, StringRef pipeline) {
  ModulePassManager manager;
  parse(builder_, manager, pipeline);
  manager.run(module, modules_);
  forget();
  modules_.clear();
}

void PassRunner::forget() {
  loops_.clear();
  functions_.clear();
}

// Setting a use again moves it to the head of its value's list.
void order_use_lists(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    for (Use& use : instruction.operands()) use.set(use.get());
  }
}

// A function whose labels are values cannot be priced apart from the tables that hold them.
bool is_tunable(const Function& function) {
  return !function.isDeclarationForLinker() && !function.hasOptNone() &&
         !function.hasFnAttribute(Attribute::Naked) &&
         none_of(function, [](const BasicBlock& block) { return block.hasAddressTaken(); });
}

}  // namespace hone
