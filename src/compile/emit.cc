#include "compile/emit.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Object/SymbolSize.h>
#include <llvm/Support/DataExtractor.h>

namespace hone {

using namespace llvm;

namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how LLVM learns of an option.
cl::list<std::string> backend_option(backend::kOption, cl::desc("Set by hone cc"));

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

expand::Backend& own_backend() {
  static expand::Backend only([] {
    backend::Settings settings;
    for (const StringRef word : backend_option) {
      const auto [name, value] = word.split('=');
      settings.is_on |= name == "on";
      for (const auto& [own, member] : backend::kSwitches)
        settings.*member |= name == StringRef(own);
      for (const auto& [own, member] : backend::kValues) {
        if (name == StringRef(own)) settings.*member = value;
      }
    }
    return settings;
  }());
  return only;
}

Emitter::Emitter(TargetMachine& machine)
    : machine_(machine), pipeline_(machine, stream_, CodeGenFileType::ObjectFile) {
  own_backend().settings.is_quiet = true;
}

std::optional<ObjectFacts> Emitter::measure(Module& module) {
  if (verifyModule(module)) return {};
  bytes_.clear();
  auto codes = own_backend().compile(module, machine_);
  if (!codes || !pipeline_.run(module, *codes)) return {};
  return measure_object(StringRef(bytes_.data(), bytes_.size()));
}

}  // namespace hone
