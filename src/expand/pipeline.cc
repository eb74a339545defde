// Puts Hone's code where LLVM's printer comes to the empty bodies.
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Target/TargetLoweringObjectFile.h>

#include "expand/encoding.h"

namespace hone::expand {

using namespace llvm;
using backend::Line;
using backend::Symbol;

namespace {

constexpr uint64_t kLoopAlignment = 16;

// Writes one function.
class Printer {
 public:
  Printer(AsmPrinter& printer, const backend::Code& code)
      : printer_(printer),
        out_(*printer.OutStreamer),
        context_(printer.OutContext),
        function_(printer.MF->getFunction()),
        code_(code),
        symbols_(code.symbols.size()),
        unwinds_(printer.getFunctionCFISectionType(function_) != AsmPrinter::CFISection::None) {}

  void run(const Encoding& encoding, std::span<const uint32_t> numbers) {
    for (const Line& line : code_.lines) {
      if (line.kind == Line::Kind::Instruction) {
        for (const MCInst& each : encoding.instructions(numbers[0])) put(each, line);
        numbers = numbers.subspan(1);
      } else if (line.kind == Line::Kind::Label) {
        out_.emitLabel(symbol(line.number));
      } else if (line.kind == Line::Kind::Align) {
        out_.emitCodeAlignment(Align(kLoopAlignment), &printer_.getSubtargetInfo());
      } else if (line.kind == Line::Kind::Place) {
        put(code_.places[line.number]);
      } else if (unwinds_) {
        describe_frame(line, encoding);
      }
    }
    for (size_t index = 0; index < symbols_.size(); ++index) {
      const Symbol::Kind kind = code_.symbols[index].kind;
      if (symbols_[index] != nullptr &&
          (kind == Symbol::Kind::Bytes || kind == Symbol::Kind::Table))
        put_data(index);
    }
    for (const auto& [target, slot] : slots_) put_slot(target, slot);
  }

 private:
  MCSymbol* symbol(size_t index) {
    const Symbol& own = code_.symbols[index];
    if (symbols_[index] == nullptr)
      symbols_[index] = own.name.empty() || own.kind == Symbol::Kind::Bytes
                            ? context_.createTempSymbol()
                            : context_.getOrCreateSymbol(own.name);
    return symbols_[index];
  }

  // In the printer's context, with the line's symbols for those that stood in for them.
  const MCExpr* filled(const MCExpr* expression, const Line& line) {
    if (const auto* own = dyn_cast<MCConstantExpr>(expression))
      return MCConstantExpr::create(own->getValue(), context_);
    if (const auto* own = dyn_cast<MCUnaryExpr>(expression))
      return MCUnaryExpr::create(own->getOpcode(), filled(own->getSubExpr(), line), context_);
    if (const auto* own = dyn_cast<MCSpecifierExpr>(expression))
      return MCSpecifierExpr::create(filled(own->getSubExpr(), line), own->getSpecifier(),
                                     context_);
    if (const auto* own = dyn_cast<MCBinaryExpr>(expression))
      return MCBinaryExpr::create(own->getOpcode(), filled(own->getLHS(), line),
                                  filled(own->getRHS(), line), context_);
    const auto& own = cast<MCSymbolRefExpr>(*expression);
    StringRef name = own.getSymbol().getName();
    const bool is_slot = name.consume_front("slot.");
    size_t operand = 0;
    const bool stands_in = name.starts_with("N") && !name.substr(1).getAsInteger(10, operand);
    MCSymbol* named = stands_in ? symbol(code_.operands_of(line)[operand].symbol)
                                : context_.getOrCreateSymbol(name);
    return MCSymbolRefExpr::create(is_slot ? slot_for(named) : named, own.getSpecifier(), context_);
  }

  // A constant that holds the symbol's address.
  MCSymbol* slot_for(MCSymbol* target) {
    MCSymbol*& slot = slots_[target];
    if (slot == nullptr) slot = context_.createTempSymbol();
    return slot;
  }

  void put_slot(const MCSymbol* target, MCSymbol* slot) {
    Align alignment(printer_.getPointerSize());
    out_.pushSection();
    out_.switchSection(printer_.getObjFileLowering().getSectionForConstant(
        function_.getDataLayout(), SectionKind::getReadOnlyWithRel(), nullptr, alignment));
    out_.emitValueToAlignment(alignment);
    out_.emitLabel(slot);
    out_.emitSymbolValue(target, printer_.getPointerSize());
    out_.popSection();
  }

  void put(const MCInst& instruction, const Line& line) {
    if (none_of(instruction, std::mem_fn(&MCOperand::isExpr))) {
      out_.emitInstruction(instruction, printer_.getSubtargetInfo());
      return;
    }
    MCInst own = instruction;
    for (MCOperand& operand : own) {
      if (operand.isExpr()) operand.setExpr(filled(operand.getExpr(), line));
    }
    out_.emitInstruction(own, printer_.getSubtargetInfo());
  }

  void put(const backend::Place& place) {
    const DISubprogram* scope = function_.getSubprogram();
    const auto* file = static_cast<const DIFile*>(place.file);
    if (file == nullptr || scope == nullptr ||
        scope->getUnit()->getEmissionKind() == DICompileUnit::NoDebug)
      return;
    const auto [known, is_new] = files_.try_emplace(file);
    if (is_new) {
      std::optional<MD5::MD5Result> digest;
      const auto sum = file->getChecksum();
      if (sum && sum->Kind == DIFile::CSK_MD5 && context_.getDwarfVersion() >= 5)
        copy(fromHex(sum->Value), digest.emplace().data());
      known->second =
          out_.emitDwarfFileDirective(0, file->getDirectory(), file->getFilename(), digest,
                                      file->getSource(), context_.getDwarfCompileUnitID());
    }
    out_.emitDwarfLocDirective(known->second, place.line, place.column, DWARF2_FLAG_IS_STMT, 0, 0,
                               file->getFilename());
  }

  void describe_frame(const Line& line, const Encoding& encoding) {
    if (line.kind == Line::Kind::Remember) out_.emitCFIRememberState({});
    if (line.kind == Line::Kind::Recall) out_.emitCFIRestoreState({});
    if (line.kind == Line::Kind::Restored) out_.emitCFIRestore(encoding.dwarf_number(line.cell));
    if (line.kind == Line::Kind::SavedAt)
      out_.emitCFIOffset(encoding.dwarf_number(line.cell), line.number);
    if (line.kind == Line::Kind::FrameAt)
      out_.emitCFIDefCfa(encoding.dwarf_number(line.cell), line.number);
  }

  void put_data(size_t index) {
    const Symbol& own = code_.symbols[index];
    const TargetLoweringObjectFile& sections = printer_.getObjFileLowering();
    const bool is_table = own.kind == Symbol::Kind::Table;
    Align alignment(is_table ? 4 : own.name.size());
    const SectionKind kind =
        std::array{SectionKind::getMergeableConst4(), SectionKind::getMergeableConst8(),
                   SectionKind::getMergeableConst16()}[Log2(alignment) - 2];
    out_.pushSection();
    out_.switchSection(is_table ? sections.getSectionForJumpTable(function_, printer_.TM)
                                : sections.getSectionForConstant(function_.getDataLayout(), kind,
                                                                 nullptr, alignment));
    out_.emitValueToAlignment(alignment);
    out_.emitLabel(symbols_[index]);
    out_.emitBytes(own.name);
    const MCExpr* start = MCSymbolRefExpr::create(symbols_[index], context_);
    for (const backend::Index label : own.labels)
      out_.emitValue(MCBinaryExpr::createSub(MCSymbolRefExpr::create(symbol(label), context_),
                                             start, context_),
                     4);
    out_.popSection();
  }

  AsmPrinter& printer_;
  MCStreamer& out_;
  MCContext& context_;
  const Function& function_;
  const backend::Code& code_;
  std::vector<MCSymbol*> symbols_;
  MapVector<MCSymbol*, MCSymbol*> slots_;
  bool unwinds_;
  DenseMap<const DIFile*, unsigned> files_;
};

}  // namespace

class Pipeline::Filler : public AsmPrinterHandler {
 public:
  explicit Filler(AsmPrinter& printer) : printer_(printer) {}

  void endModule() override { encoding.reset(); }

  // Even for an empty body LLVM may save variadic arguments, or fill a register that it names.
  void beginFunction(const MachineFunction* function) override {
    if (!codes->contains(&function->getFunction())) return;
    for (MachineBasicBlock& block : *printer_.MF) {
      for (MachineInstr& each : make_early_inc_range(block)) {
        if (each.isInlineAsm()) return;
        if (!each.isPosition()) each.eraseFromParent();
      }
    }
  }

  void endFunction(const MachineFunction* /*function*/) override {}
  void beginInstruction(const MachineInstr* instruction) override {
    is_place_ = instruction->isInlineAsm();
  }

  void endInstruction() override {
    auto* found = is_place_ ? codes->find(&printer_.MF->getFunction()) : codes->end();
    if (found == codes->end()) return;
    backend::Code& code = found->second;
    Printer(printer_, code).run(*encoding, encoding->numbers(found - codes->begin()));
    code = {.lines = {}, .operands = {}, .symbols = {}, .places = {}, .used = std::move(code.used)};
  }

  Codes* codes = nullptr;
  std::unique_ptr<Encoding> encoding;

 private:
  AsmPrinter& printer_;
  bool is_place_ = false;
};

Pipeline::Pipeline(TargetMachine& machine, raw_pwrite_stream& output, CodeGenFileType type)
    : machine_(machine) {
  const Triple& triple = machine.getTargetTriple();
  const TargetOptions& options = machine.Options;
  PassManager::add(createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  PassManager::add(new TargetLibraryInfoWrapperPass(TargetLibraryInfoImpl(triple, options.VecLib)));
  PassManager::add(new RuntimeLibraryInfoWrapper(triple, options.ExceptionModel,
                                                 options.FloatABIType, options.EABIVersion,
                                                 options.MCOptions.ABIName, options.VecLib));
  if (machine.addPassesToEmitFile(*this, output, nullptr, type))
    reportFatalUsageError("hone: this target cannot write such files");
}

void Pipeline::add(Pass* pass) {
  if (pass->getPassName().ends_with("Assembly Printer")) {
    // LLVM is built without the type information that a checked cast needs.
    auto* printer = static_cast<AsmPrinter*>(pass);
    auto filler = std::make_unique<Filler>(*printer);
    filler_ = filler.get();
    printer->addAsmPrinterHandler(std::move(filler));
  }
  PassManager::add(pass);
}

Result<> Pipeline::run(Module& module, Codes& codes) {
  auto encoding = std::make_unique<Encoding>(HONE_TRY(Encoding::create(codes, machine_)));
  if (filler_ == nullptr && !codes.empty()) return failure("LLVM has no printer for this target");
  if (filler_ != nullptr)
    std::tie(filler_->codes, filler_->encoding) = std::pair(&codes, std::move(encoding));
  PassManager::run(module);
  return {};
}

}  // namespace hone::expand
