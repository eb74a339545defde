#include "compile/measure.h"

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

std::optional<ObjectFacts> measure_object(std::string_view bytes) {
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

}  // namespace hone
