#include "expand/objects.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/TargetSelect.h>

#include "expand/generate.h"

namespace hone::expand {

using namespace llvm;

Compiler::Compiler(const backend::Settings& settings)
    : backend_(std::make_unique<Backend>(settings)) {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  });
}

Compiler::~Compiler() = default;

Result<Object> Compiler::compile(std::string_view bitcode, const backend::Order& order) {
  LLVMContext context;
  auto parsed = parseBitcodeFile(MemoryBufferRef(bitcode, ""), context);
  if (!parsed) return failure("{}", toString(parsed.takeError()));
  Module& module = **parsed;
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  if (target == nullptr) return failure("{}", error);
  TargetOptions options;
  options.UseInitArray = true;
  const std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      module.getTargetTriple(), "", "", options,
      module.getPICLevel() == PICLevel::NotPIC ? Reloc::Static : Reloc::PIC_));
  backend_->orders[""] = order;
  Codes codes = HONE_TRY(backend_->compile(module, *machine));
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  HONE_CHECK(backend_->write(module, codes, *machine, CodeGenFileType::ObjectFile, stream));
  Object object = {std::string(bytes), 0, std::vector<bool>(order.size())};
  const auto file =
      expectedToOptional(object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "")));
  for (const auto& [function, code] : codes) {
    for (size_t rule = 0; rule < code.used.size(); ++rule)
      object.used[rule] = object.used[rule] || code.used[rule];
    if (!file)
      object.size +=
          std::ranges::count(code.lines, backend::Line::Kind::Instruction, &backend::Line::kind);
  }
  if (!file) return object;
  for (const object::SectionRef& section : (*file)->sections())
    object.size += section.isBerkeleyText() || section.isBerkeleyData() ? section.getSize() : 0;
  return object;
}

}  // namespace hone::expand
