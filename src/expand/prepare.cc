// What must be settled before a function is expanded.
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/CodeGen/StackProtector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/LowerConstantIntrinsics.h>

#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

constexpr std::string_view kObstacles = "+reserve- +strict-align +tagged-globals";

// Any other may ask for code that Hone would leave out.
bool is_harmless(StringRef attribute) {
  return attribute.starts_with("no-builtin") || attribute.ends_with("-fp-math") ||
         attribute.starts_with("hone-") || attribute.starts_with("denormal-") ||
         is_contained(
             {"target-cpu", "target-features", "tune-cpu", "frame-pointer",
              "min-legal-vector-width", "no-trapping-math", "stack-protector-buffer-size",
              "prefer-vector-width", "no-jump-tables", "disable-tail-calls", "alloc-family",
              "alloc-variant-zeroed", "less-precise-fpmad", "no-inline-line-tables",
              "modular-format", "implicit-section-name", "nooutline"},
             attribute);
}

std::string obstacle_in_module(const Module& module, const TargetMachine& machine) {
  const TargetOptions& options = machine.Options;
  if (!machine.getTargetTriple().isOSBinFormatELF() || module.getDataLayout().getPointerSize() != 8)
    return "the target is not ELF with pointers of 64 bits";
  if (!is_contained({CodeModel::Small, CodeModel::Medium}, machine.getCodeModel()))
    return "the code model is neither small nor medium";
  if (!options.MCOptions.SplitDwarfFile.empty()) return "debug information is split";
  if (options.BBSections != BasicBlockSection::None || options.BBAddrMap ||
      options.EmitStackSizeSection || !options.StackUsageOutput.empty() ||
      options.EmitCallGraphSection)
    return "the build asks for tables that only LLVM makes";
  for (const char* flag : {"cf-protection-branch", "override-stack-alignment", "kcfi"}) {
    if (module.getModuleFlag(flag) != nullptr) return formatted("the module has '{}'", flag);
  }
  return {};
}

void exchange_in_loop(IRBuilderBase& builder, Value* address, Value* old, Value* wanted,
                      Align alignment, AtomicOrdering ordering, SyncScope::ID scope,
                      Value*& succeeded, Value*& found, Instruction* /*origin*/) {
  Type* type = old->getType();
  Type* bits = type->isIntOrPtrTy() ? type : builder.getIntNTy(type->getPrimitiveSizeInBits());
  Value* pair = builder.CreateAtomicCmpXchg(
      address, builder.CreateBitCast(old, bits), builder.CreateBitCast(wanted, bits), alignment,
      ordering, AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope);
  succeeded = builder.CreateExtractValue(pair, 1);
  found = builder.CreateBitCast(builder.CreateExtractValue(pair, 0), type);
}

}  // namespace

// Where every argument has its place on the stack, LLVM's fast convention does without.
bool knows_convention(const backend::Target& target, unsigned convention) {
  return convention == CallingConv::C ||
         (convention == CallingConv::Fast && target.abi->convention.argument_area == 0);
}

void prepare(Module& module, const backend::Target& target) {
  const auto must_stay = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call != nullptr && call->isMustTailCall();
  };
  if (knows_convention(target, CallingConv::Fast) ||
      any_of(module, [&](Function& function) { return any_of(instructions(function), must_stay); }))
    return;
  for (Function& function : module) {
    if (function.getCallingConv() != CallingConv::Fast || !function.hasLocalLinkage() ||
        function.hasAddressTaken())
      continue;
    function.setCallingConv(CallingConv::C);
    for (User* user : function.users()) {
      if (auto* call = dyn_cast<CallBase>(user)) call->setCallingConv(CallingConv::C);
    }
  }
}

std::string obstacle(Function& function, const TargetMachine& machine,
                     const backend::Target& target) {
  if (std::string why = obstacle_in_module(*function.getParent(), machine); !why.empty())
    return why;
  if (!knows_convention(target, function.getCallingConv()))
    return "it has another calling convention";
  if (function.hasPersonalityFn() && any_of(function, std::mem_fn(&BasicBlock::isEHPad)))
    return "it handles exceptions";
  if (function.hasGC() || function.hasPrologueData() ||
      function.hasMetadata(LLVMContext::MD_pcsections))
    return "it has data that only LLVM places";
  for (const Attribute attribute : function.getAttributes().getFnAttrs()) {
    const bool is_beyond =
        attribute.isStringAttribute()
            ? !is_harmless(attribute.getKindAsString())
            : is_contained({Attribute::Naked, Attribute::SafeStack, Attribute::ShadowCallStack,
                            Attribute::SpeculativeLoadHardening, Attribute::StackAlignment,
                            Attribute::FnRetThunkExtern, Attribute::StrictFP,
                            Attribute::NoImplicitFloat, Attribute::SanitizeMemTag},
                           attribute.getKindAsEnum());
    if (is_beyond) return formatted("it has the attribute {}", attribute.getAsString());
  }
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  for (const std::string_view starts : {target.hardening, target.obstacles, kObstacles}) {
    if (const std::string_view found = targets::first_among(starts, features); !found.empty())
      return formatted("it is built {} {}", found[0] == '+' ? "with" : "without", found.substr(1));
  }
  return function.hasStackProtectorFnAttr() && StackProtector::requiresStackProtector(&function)
             ? "it needs a stack protector"
             : "";
}

void prepare(Function& function) {
  SmallVector<AtomicRMWInst*> loops;
  bool has_queries = false;
  for (Instruction& instruction : instructions(function)) {
    if (auto* own = dyn_cast<AtomicRMWInst>(&instruction);
        own != nullptr && own->getOperation() > AtomicRMWInst::Sub)
      loops.push_back(own);
    if (const auto* own = dyn_cast<IntrinsicInst>(&instruction))
      has_queries |= own->getIntrinsicID() == Intrinsic::is_constant ||
                     own->getIntrinsicID() == Intrinsic::objectsize;
  }
  for (AtomicRMWInst* each : loops) expandAtomicRMWToCmpXchg(each, exchange_in_loop);
  if (!has_queries) return;
  const TargetLibraryInfoImpl library(function.getParent()->getTargetTriple());
  lowerConstantIntrinsics(function, TargetLibraryInfo(library, &function), nullptr);
}

}  // namespace hone::expand
