#include "compile/isolate.h"

namespace hone {

using namespace llvm;

namespace {

// Copies function bodies between modules of one context. Globals are matched by name.
class Copier final : public ValueMaterializer {
 public:
  // The local variables of an isolated module are tables that passes made for its function, and
  // they count towards its size. Those of a unit do not.
  Copier(Module& into, bool from_isolated) : into_(into), from_isolated_(from_isolated) {}

  Function& copy(const Function& original) {
    auto& function = cast<Function>(*materialize(const_cast<Function*>(&original)));
    ValueToValueMapTy map;
    for (auto [from, to] : zip(original.args(), function.args())) map[&from] = &to;
    SmallVector<ReturnInst*, 8> returns;
    CloneFunctionBodyInto(function, original, map, RF_NoModuleLevelChanges, returns, "", nullptr,
                          nullptr, this);
    const auto mapped = [&](const Constant* value) {
      return MapValue(value, map, RF_NoModuleLevelChanges, nullptr, this);
    };
    function.setLinkage(original.getLinkage());
    function.setMetadata(LLVMContext::MD_prof, original.getMetadata(LLVMContext::MD_prof));
    if (original.hasPersonalityFn()) function.setPersonalityFn(mapped(original.getPersonalityFn()));
    while (!tables_.empty()) {
      const auto [table, contents] = tables_.pop_back_val();
      table->setInitializer(mapped(contents));
    }
    return function;
  }

  Value* materialize(Value* value) override {
    const auto* original = dyn_cast<GlobalValue>(value);
    if (original == nullptr) return nullptr;
    if (GlobalValue* known = into_.getNamedValue(original->getName())) return known;
    GlobalValue* declared = original->getValueType()->isFunctionTy() ? declare_function(*original)
                                                                     : declare_variable(*original);
    if (original->hasExternalWeakLinkage()) declared->setLinkage(original->getLinkage());
    declared->setVisibility(original->getVisibility());
    declared->setDSOLocal(original->isDSOLocal());
    declared->setUnnamedAddr(original->getUnnamedAddr());
    return declared;
  }

 private:
  GlobalValue* declare_function(const GlobalValue& original) {
    Function* function =
        Function::Create(cast<FunctionType>(original.getValueType()), GlobalValue::ExternalLinkage,
                         original.getAddressSpace(), original.getName(), &into_);
    if (const auto* model = dyn_cast_or_null<Function>(original.getAliaseeObject())) {
      function->setCallingConv(model->getCallingConv());
      if (model == &original) function->setAttributes(model->getAttributes());
    }
    return function;
  }

  GlobalValue* declare_variable(const GlobalValue& original) {
    auto* variable = new GlobalVariable(
        into_, original.getValueType(), false, GlobalValue::ExternalLinkage, nullptr,
        original.getName(), nullptr, original.getThreadLocalMode(), original.getAddressSpace());
    const auto* model = dyn_cast<GlobalVariable>(&original);
    if (model == nullptr) return variable;
    variable->setConstant(model->isConstant());
    variable->setAlignment(model->getAlign());
    if (from_isolated_ && model->hasLocalLinkage()) {
      variable->setLinkage(model->getLinkage());
      tables_.emplace_back(variable, model->getInitializer());
    } else if (model->isConstant() && model->hasDefinitiveInitializer() &&
               (from_isolated_ || !model->getInitializer()->needsRelocation())) {
      variable->setLinkage(GlobalValue::AvailableExternallyLinkage);
      variable->setInitializer(const_cast<Constant*>(model->getInitializer()));
    }
    return variable;
  }

  Module& into_;
  bool from_isolated_;
  SmallVector<std::pair<GlobalVariable*, const Constant*>> tables_;
};

Isolated isolate(const Function& original, bool from_isolated) {
  const Module& from = *original.getParent();
  auto module = std::make_unique<Module>("", from.getContext());
  module->setDataLayout(from.getDataLayout());
  module->setTargetTriple(from.getTargetTriple());
  if (const NamedMDNode* flags = from.getModuleFlagsMetadata()) {
    for (const MDNode* flag : flags->operands()) {
      // The others, such as the call graph's profile, refer to functions.
      if (!isa<MDNode>(flag->getOperand(2))) module->addModuleFlag(const_cast<MDNode*>(flag));
    }
  }
  Function& function = Copier(*module, from_isolated).copy(original);
  return {.module = std::move(module), .function = &function};
}

}  // namespace

Isolated Isolated::of(const Function& original) { return isolate(original, false); }

Isolated Isolated::copy() const { return isolate(*function, true); }

Function& Isolated::import(const Isolated& callee) const {
  return Copier(*module, true).copy(*callee.function);
}

void Isolated::drop_unused() const {
  for (Function& other : *module) {
    if (&other != function && !other.isDeclaration()) other.deleteBody();
  }
  for (GlobalVariable& variable : make_early_inc_range(module->globals())) {
    variable.removeDeadConstantUsers();
    if (variable.use_empty()) variable.eraseFromParent();
  }
}

}  // namespace hone
