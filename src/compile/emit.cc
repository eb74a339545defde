#include "compile/emit.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Object/SymbolSize.h>

namespace hone {

using namespace llvm;

std::optional<ObjectFacts> measure_object(StringRef bytes) {
  const auto file =
      expectedToOptional(object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "")));
  if (!file) return {};
  ObjectFacts facts;
  for (const object::SectionRef& section : (*file)->sections()) {
    if (section.isBerkeleyText() || section.isBerkeleyData()) facts.size += section.getSize();
  }
  for (const auto& [symbol, size] : object::computeSymbolSizes(**file)) {
    const std::string name = expectedToOptional(symbol.getName()).value_or("").str();
    if (name.empty()) continue;
    if ((expectedToOptional(symbol.getFlags()).value_or(0) & object::SymbolRef::SF_Undefined) !=
        0) {
      facts.undefined.insert(name);
    } else if (expectedToOptional(symbol.getType()) == object::SymbolRef::ST_Function) {
      facts.functions[name] = size;
    }
  }
  return facts;
}

Emitter::Emitter(TargetMachine& machine) {
  const Triple& triple = machine.getTargetTriple();
  const TargetOptions& options = machine.Options;
  pipeline_.add(createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  pipeline_.add(new TargetLibraryInfoWrapperPass(TargetLibraryInfoImpl(triple, options.VecLib)));
  pipeline_.add(new RuntimeLibraryInfoWrapper(triple, options.ExceptionModel, options.FloatABIType,
                                              options.EABIVersion, options.MCOptions.ABIName,
                                              options.VecLib));
  if (machine.addPassesToEmitFile(pipeline_, stream_, nullptr, CodeGenFileType::ObjectFile)) {
    reportFatalUsageError("hone: this target cannot write object files");
  }
}

std::optional<ObjectFacts> Emitter::measure(Module& module) {
  if (verifyModule(module)) return {};
  bytes_.clear();
  pipeline_.run(module);
  return measure_object(StringRef(bytes_.data(), bytes_.size()));
}

}  // namespace hone
