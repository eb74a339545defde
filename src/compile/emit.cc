#include "compile/emit.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Object/SymbolSize.h>
#include <llvm/Support/DataExtractor.h>

namespace hone {

using namespace llvm;

namespace {

// The common entry that starts the unwind table, and the pointer to the personality routine.
uint64_t shared_bytes(const object::SectionRef& section) {
  const StringRef name = expectedToOptional(section.getName()).value_or("");
  if (name.starts_with(".data.DW.ref.")) return section.getSize();
  if (name != ".eh_frame") return 0;
  const DataExtractor table(expectedToOptional(section.getContents()).value_or(""),
                            section.getObject()->isLittleEndian(), 0);
  uint64_t offset = 0;
  const uint64_t length = table.getU32(&offset);
  return offset + length;
}

}  // namespace

std::optional<ObjectFacts> measure_object(StringRef bytes) {
  const auto file =
      expectedToOptional(object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "")));
  if (!file) return {};
  ObjectFacts facts;
  for (const object::SectionRef& section : (*file)->sections()) {
    if (!section.isBerkeleyText() && !section.isBerkeleyData()) continue;
    facts.size += section.getSize();
    facts.shared += shared_bytes(section);
  }
  for (const auto& [symbol, size] : object::computeSymbolSizes(**file)) {
    const std::string name = expectedToOptional(symbol.getName()).value_or("").str();
    if (name.empty()) continue;
    if ((expectedToOptional(symbol.getFlags()).value_or(0) & object::SymbolRef::SF_Undefined) !=
        0) {
      facts.undefined.insert(name);
    } else if (expectedToOptional(symbol.getType()) == object::SymbolRef::ST_Function) {
      facts.functions[name.starts_with(kOutlinedName) ? std::string(kOutlinedName) : name] += size;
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
