#include "compile/parts.h"

#include <fcntl.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/IPO/FunctionImport.h>
#include <unistd.h>

#include "compile/nests.h"
#include "compile/settings.h"
#include "compile/speed.h"
#include "support/workers.h"

namespace hone {

using namespace llvm;

namespace {

// Assembly may name what is marked as used.
std::set<const GlobalValue*> used_in(const Module& module) {
  SmallVector<GlobalValue*> used;
  collectUsedGlobalVariables(module, used, /*CompilerUsed=*/false);
  collectUsedGlobalVariables(module, used, /*CompilerUsed=*/true);
  return {used.begin(), used.end()};
}

std::string symbol_for(const GlobalValue& global, const std::set<const GlobalValue*>& used,
                       const std::string& suffix) {
  return global.getName().str() +
         (global.hasLocalLinkage() && !used.contains(&global) ? suffix : "");
}

const Function* labels_in(const Constant& constant) {
  if (const auto* label = dyn_cast<BlockAddress>(&constant)) return label->getFunction();
  if (isa<GlobalValue>(constant)) return nullptr;
  for (const Use& part : constant.operands()) {
    if (const Function* function = labels_in(*cast<Constant>(part))) return function;
  }
  return nullptr;
}

// An alias goes with what it names, and a table of labels with their function.
const GlobalValue* owner_of(const GlobalValue& global) {
  const GlobalValue* owner = nullptr;
  if (isa<GlobalAlias>(global)) owner = global.getAliaseeObject();
  const auto* table = dyn_cast<GlobalVariable>(&global);
  if (table != nullptr && table->hasInitializer()) owner = labels_in(*table->getInitializer());
  return owner != nullptr ? owner : &global;
}

std::vector<HotFunction> survey_hot(Module& module, const std::string& suffix,
                                    const Pipelines& pipelines) {
  const auto used = used_in(module);
  std::vector<HotFunction> hot;
  for (Function& function : module) {
    if (!is_tunable_for_speed(function) || !function.hasProfileData()) continue;
    const SmallVector<BasicBlock*> blocks(make_pointer_range(function));
    hot.push_back({.name = function.getName().str(),
                   .symbol = symbol_for(function, used, suffix),
                   .work = work_in(blocks, pipelines),
                   .instructions = function.getInstructionCount(),
                   .shape = shape_of(function),
                   .loops = survey_loops(function, pipelines)});
  }
  return hot;
}

}  // namespace

Part Part::serve(const Channel& control, Module& module, const Pipelines& pipelines) {
  remove_fatal_error_handler();
  install_fatal_error_handler([](void*, const char*, bool) { _exit(1); });
  Part part;
  part.suffix_ = formatted(".hone{:x}", hash_text(module.getModuleIdentifier()));
  StripDebugInfo(module);
  for (GlobalValue& global : module.global_values()) {
    if (!global.hasName()) global.setName("unnamed");
    part.shared_.insert(global.getName());
  }
  control.send(survey_hot(module, part.suffix_, pipelines));
  part.request_ = fork_for_each_job(control);
  const Descriptor file(open(part.request_.path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  if (dup2(file.get(), STDOUT_FILENO) < 0) _exit(1);
  return part;
}

bool Part::holds(const GlobalValue& global) const {
  return request_.functions.contains(owner_of(global)->getName().str()) != request_.is_rest;
}

// What never ran need not be fast in a trial. The module's passes would drop shared globals.
bool Part::needs(StringRef pass, const Function* function) const {
  if (function == nullptr) {
    return !is_contained(
        {"GlobalDCEPass", "ConstantMergePass", "RelLookupTableConverterPass", "CGProfilePass"},
        pass);
  }
  return holds(*function) && (!request_.is_rest || function->hasProfileData());
}

void Part::cut(Module& module) const {
  const auto used = used_in(module);
  SmallVector<GlobalValue*> shared;
  SmallVector<GlobalValue*> elsewhere;
  for (GlobalValue& global : module.global_values()) {
    if (global.isDeclaration() || !shared_.contains(global.getName())) continue;
    shared.push_back(&global);
    if (!holds(global)) elsewhere.push_back(&global);
  }
  for (GlobalValue* global : shared) {
    if (auto* object = dyn_cast<GlobalObject>(global); object != nullptr && !request_.is_rest) {
      object->setComdat(nullptr);
    }
    if (auto* function = dyn_cast<Function>(global);
        function != nullptr && request_.is_rest && !function->hasProfileData()) {
      function->addFnAttr(Attribute::OptimizeNone);
    }
    if (!global->hasLocalLinkage()) continue;
    global->setName(symbol_for(*global, used, suffix_));
    global->setLinkage(GlobalValue::ExternalLinkage);
    global->setVisibility(GlobalValue::HiddenVisibility);
  }
  // Tables of labels go before their functions do.
  for (GlobalValue* global : reverse(elsewhere)) {
    const bool local = global->isDSOLocal();
    auto* variable = dyn_cast<GlobalVariable>(global);
    if (variable != nullptr && variable->hasAppendingLinkage()) {
      variable->eraseFromParent();
    } else if (variable != nullptr && variable->isConstant() && owner_of(*variable) == variable) {
      variable->setLinkage(GlobalValue::AvailableExternallyLinkage);
    } else if (convertToDeclaration(*global)) {
      global->setDSOLocal(local);
    } else {
      global->eraseFromParent();
    }
  }
  if (!request_.is_rest) module.setModuleInlineAsm("");
}

}  // namespace hone
