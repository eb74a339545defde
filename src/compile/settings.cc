#include "compile/settings.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>

#include "compile/bases.h"
#include "compile/machine/passes.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

constexpr unsigned kMostInstructionsWithRedZone = 80;

// The first passes that ask the gate are loop passes, which do not name their function.
class EnterFunction : public FunctionPass {
 public:
  explicit EnterFunction(const CodegenSettings& settings) : FunctionPass(id), settings_(settings) {}

  StringRef getPassName() const override { return "Hone: select settings"; }
  void getAnalysisUsage(AnalysisUsage& usage) const override { usage.setPreservesAll(); }
  bool runOnFunction(Function& function) override {
    settings_.enter(function.getName());
    return false;
  }

 private:
  static inline char id = 0;
  const CodegenSettings& settings_;
};

// A spill or a jump costs the same bytes in a loop as outside it.
void flatten_weights(Function& function) {
  for (BasicBlock& block : function) {
    Instruction& branch = *block.getTerminator();
    if (!isa<BranchInst, SwitchInst>(branch) || branch.getNumSuccessors() < 2) continue;
    setBranchWeights(branch, SmallVector<uint32_t>(branch.getNumSuccessors(), 1), false);
  }
}

void prepare(Function& function, const pool::Setting& setting) {
  if (setting.effect == pool::Effect::Attribute) {
    const auto [name, value] = StringRef(setting.argument).split('=');
    function.addFnAttr(name, value);
  } else if (setting.effect == pool::Effect::Feature) {
    const StringRef features = function.getFnAttribute("target-features").getValueAsString();
    function.addFnAttr("target-features",
                       (features + (features.empty() ? "" : ",") + setting.argument).str());
  } else if (setting.name == "align=64") {
    function.setAlignment(std::max(function.getAlign().valueOrOne(), Align(64)));
  } else if (setting.name == "bases") {
    move_bases(function);
  } else if (setting.name == "flat-weights") {
    flatten_weights(function);
  } else if (setting.name == "no-minsize" && function.hasMinSize()) {
    function.removeFnAttr(Attribute::MinSize);
    function.addFnAttr(Attribute::OptimizeForSize);
  }
}

// With IPRA a caller keeps values in the registers that the callee's code leaves alone. LLVM trusts
// that even where the dynamic linker, a tracer or a live patch may put other code in between.
bool is_what_runs(const Function& function) {
  if (function.isDeclaration()) return true;
  const auto hooks = {"patchable-function",  "patchable-function-entry",   "fentry-call",
                      "function-instrument", "xray-instruction-threshold", "split-stack"};
  return none_of(hooks, [&](StringRef hook) { return function.hasFnAttribute(hook); }) &&
         (function.isDSOLocal() || !function.isDefinitionExact() || function.use_empty());
}

}  // namespace

unsigned shape_of(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  unsigned shape = 0;
  if (function.size() > 1) shape |= pool::kBranch;
  if (!back_edges.empty()) shape |= pool::kLoop;
  for (const Instruction& instruction : instructions(function)) {
    if (isa<SwitchInst>(instruction)) shape |= pool::kSwitch;
    if (isa<SelectInst, MinMaxIntrinsic>(instruction)) shape |= pool::kSelect;
    if (isa<MemIntrinsic>(instruction)) shape |= pool::kBlockCopy;
  }
  return shape;
}

FunctionSettings::FunctionSettings(const Triple& triple)
    : target_(targets::kind_of(triple.str())) {}

void FunctionSettings::add(Function& function, const Choices& settings) {
  Choices& admitted = functions_[function.getName()];
  for (const uint16_t index : settings) {
    const pool::Setting& setting = pool::function_settings()[index];
    if ((setting.targets & target_) == 0) continue;
    admitted.push_back(index);
    prepare(function, setting);
  }
}

void FunctionSettings::clear() {
  enter("");
  functions_.clear();
}

void FunctionSettings::enter(StringRef function) {
  const auto found = functions_.find(function);
  const Choices* settings = found == functions_.end() ? nullptr : &found->second;
  if (std::exchange(current_, settings) == settings) return;
  options_.restore();
  skipped_.clear();
  if (settings == nullptr) return;
  for (const uint16_t index : *settings) {
    const pool::Setting& setting = pool::function_settings()[index];
    if (setting.effect == pool::Effect::Option) options_.set(setting.argument);
    if (setting.effect == pool::Effect::Skip) skipped_.push_back(setting.argument);
  }
}

bool FunctionSettings::skips(StringRef pass) const {
  return is_contained(skipped_, std::string_view(pass));
}

CodegenSettings::CodegenSettings(LLVMContext& context, TargetMachine& machine,
                                 const StartOptions& start)
    : machine_(machine),
      target_(targets::kind_of(machine.getTargetTriple().str())),
      start_(start),
      on_pipeline_([this](TargetMachine&, legacy::PassManagerBase&, TargetPassConfig* config) {
        add_passes(*config);
      }),
      functions_(machine.getTargetTriple()) {
  context.setOptPassGate(*this);
}

void CodegenSettings::add_passes(TargetPassConfig& config) {
  const PassInfo* first =
      PassRegistry::getPassRegistry()->getPassInfo(StringRef("expand-ir-insts"));
  config.insertPass(first->getTypeInfo(), new EnterFunction(*this));
  if (start_.recolor) config.insertPass(&RAGreedyLegacyID, recoloring());
  if (start_.pack_unwinding) config.insertPass(&LiveDebugValuesID, make_unwind_packer());
  const auto add_last = [&](Pass* pass) {
    config.insertPass(&MachineSanitizerBinaryMetadataID, pass);
  };
  if (outlines_) add_last(make_outliner());
  if (orders_arguments_) add_last(make_argument_orderer());
  if ((target_ & targets::kDescribed) != 0 &&
      (!rewrites_.rules.empty() || !rewrites_.harvest.empty()))
    add_last(make_rewriter(rewrites_));
  if (start_.stack_moves) add_last(make_stack_mover());
  if (start_.short_jumps) add_last(make_jump_shortener(start_.is_program));
}

void CodegenSettings::set_module(const Module& module, const Choices& settings) {
  for (const uint16_t index : settings) {
    const pool::Setting& setting = pool::module_settings()[index];
    if ((setting.targets & target_) == 0) continue;
    if (setting.effect == pool::Effect::Option) module_options_.set(setting.argument);
    if (setting.name == "ipra" && all_of(module, is_what_runs)) machine_.Options.EnableIPRA = true;
    if (setting.name == "outliner=bytes") outlines_ = true;
    if (setting.name == "outliner=always") orders_arguments_ = true;
  }
}

void CodegenSettings::set_function(Function& function, const Choices& settings) {
  functions_.add(function, settings);
  // Pushes and outlined calls would overwrite what it kept there.
  if (start_.stack_moves && function.getInstructionCount() > kMostInstructionsWithRedZone)
    function.addFnAttr(Attribute::NoRedZone);
  // Subtargets are shared, so none may be made while one function's options hold.
  machine_.getSubtargetImpl(function);
}

bool CodegenSettings::shouldRunPass(StringRef pass, StringRef unit) const {
  if (unit.consume_front("function (")) enter(unit.drop_back());
  if (unit.starts_with("module (")) enter("");
  return !functions_.skips(pass);
}

}  // namespace hone
