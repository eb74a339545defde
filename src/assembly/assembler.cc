#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "assembly/session.h"
#include "support/text.h"

namespace hone::assembly {
namespace {

class Collector : public Listener {
 public:
  explicit Collector(Session& session) : Listener(session), session_(session) {}

  void emitInstruction(const llvm::MCInst& instruction,
                       const llvm::MCSubtargetInfo& /*cpu*/) override {
    last = instruction;
    bytes += session_.encode(instruction);
  }

  llvm::MCInst last;
  std::string bytes;

 private:
  Session& session_;
};

// LLVM's older kind of model. Units that can do the same stage are one port.
void add_itinerary(const llvm::MCSubtargetInfo& cpu, unsigned kind, Cost& cost) {
  const llvm::MCSchedModel& model = cpu.getSchedModel();
  if (model.InstrItineraries == nullptr) return;
  const llvm::InstrItineraryData paths = cpu.getInstrItineraryForCPU(cpu.getCPU());
  cost.latency = paths.getOperandCycle(kind, 0).value_or(paths.getStageLatency(kind));
  cost.cycles_apart = llvm::MCSchedModel::getReciprocalThroughput(kind, paths);
  cost.ports.emplace_back(0, 1.0F / static_cast<float>(model.IssueWidth));
  for (const llvm::InstrStage& stage : std::span(paths.beginStage(kind), paths.endStage(kind))) {
    if (const uint64_t units = stage.getUnits(); units != 0)
      cost.ports.emplace_back(
          1 + (units % (kMaxPorts - 3)),
          static_cast<float>(stage.getCycles()) / static_cast<float>(std::popcount(units)));
  }
}

}  // namespace

Session::Session(const Tools& tools, std::string_view text, const std::string& file)
    : tools(tools),
      context(tools.triple, tools.syntax.get(), tools.registers.get(), tools.cpu.get(), &sources,
              &tools.options),
      sections_(tools.target->createMCObjectFileInfo(context, true)),
      encoder_(tools.target->createMCCodeEmitter(*tools.instructions, context)) {
  context.setObjectFileInfo(sections_.get());
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, file), {});
  sources.setDiagHandler([](const llvm::SMDiagnostic& diagnostic,
                            void* self) { static_cast<Session*>(self)->report(diagnostic); },
                         this);
  context.setDiagnosticHandler(
      [this](const llvm::SMDiagnostic& diagnostic, auto&&...) { report(diagnostic); });
}

void Session::report(const llvm::SMDiagnostic& diagnostic) {
  if (diagnostic.getKind() != llvm::SourceMgr::DK_Error || !error_.empty()) return;
  error_ = formatted("{}:{}:{}: {}", diagnostic.getFilename().str(), diagnostic.getLineNo(),
                     diagnostic.getColumnNo() + 1, diagnostic.getMessage().str());
}

Result<> Session::parse(llvm::MCStreamer& streamer, bool follows_lines) {
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, streamer, *tools.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> target(
      tools.target->createMCAsmParser(*tools.cpu, *parser, *tools.instructions, tools.options));
  parser->setTargetParser(*target);
  // Within clang, -masm would choose another.
  parser->setAssemblerDialect(0);
  parsing = parser.get();
  // GNU as knows more about these than LLVM does, and they change no code.
  const auto skip = [](llvm::MCAsmParserExtension* self, llvm::StringRef /*name*/,
                       llvm::SMLoc /*at*/) {
    self->getParser().eatToEndOfStatement();
    return false;
  };
  for (const char* directive : {".file", ".loc"}) {
    if (!follows_lines) parser->addDirectiveHandler(directive, {target.get(), skip});
  }
  if (parser->Run(false) || !error_.empty()) return bad_input("{}", error_);
  return {};
}

std::string Session::print(const llvm::MCInst& instruction) const {
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  tools.printer->printInst(&instruction, 0, "", *tools.cpu, stream);
  std::ranges::replace(printed, '\t', ' ');
  std::string text;
  for (const std::string_view word : words(printed)) (text += text.empty() ? "" : " ") += word;
  return text;
}

std::string Session::encode(const llvm::MCInst& instruction) {
  llvm::SmallString<16> bytes;
  llvm::SmallVector<llvm::MCFixup, 2> fixups;
  encoder_->encodeInstruction(instruction, bytes, fixups, *tools.cpu);
  return bytes.str().str();
}

Result<std::pair<llvm::MCInst, std::string>> assemble(Session& session) {
  Collector collector(session);
  HONE_CHECK(session.parse(collector));
  return std::pair(collector.last, collector.bytes);
}

Cpu host_cpu() {
  Cpu cpu = {llvm::sys::getProcessTriple(), llvm::sys::getHostCPUName().str()};
  for (const auto& feature : llvm::sys::getHostCPUFeatures())
    cpu.features += (feature.getValue() ? "+" : "-") + feature.getKey().str() + ",";
  return cpu;
}

Result<Assembler> Assembler::create(const Cpu& cpu) {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmParsers();
  });
  const auto tools = std::make_shared<Tools>();
  tools->triple = llvm::Triple(cpu.triple);
  std::string error;
  const llvm::Target* target = tools->target =
      llvm::TargetRegistry::lookupTarget(tools->triple, error);
  if (target == nullptr || !target->hasMCAsmParser() || !tools->triple.isOSBinFormatELF())
    return bad_input("Hone reads assembly for ELF targets, and not for {}", cpu.triple);
  tools->registers.reset(target->createMCRegInfo(tools->triple));
  tools->syntax.reset(target->createMCAsmInfo(*tools->registers, tools->triple, tools->options));
  tools->instructions.reset(target->createMCInstrInfo());
  tools->cpu.reset(target->createMCSubtargetInfo(tools->triple, "", ""));
  if (!cpu.name.empty() && !tools->cpu->isCPUStringValid(cpu.name))
    return bad_input("LLVM knows no CPU named '{}'", cpu.name);
  tools->cpu.reset(target->createMCSubtargetInfo(tools->triple, cpu.name, cpu.features));
  tools->features = features_of(*tools->cpu);
  tools->printer.reset(target->createMCInstPrinter(tools->triple, 0, *tools->syntax,
                                                   *tools->instructions, *tools->registers));
  return Assembler(tools);
}

std::optional<machine::Register> Tools::register_of(const machine::Description& description,
                                                    llvm::MCRegister number) const {
  return description.find_register(name_of(number));
}

std::string Tools::name_of(llvm::MCRegister number) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (number.isValid()) printer->printRegName(stream, number);
  return llvm::StringRef(text).drop_while(llvm::isPunct).str();
}

std::set<std::string, std::less<>> features_of(const llvm::MCSubtargetInfo& cpu) {
  std::set<std::string, std::less<>> names;
  for (const llvm::SubtargetFeatureKV& feature : cpu.getEnabledProcessorFeatures()) {
    std::string name = feature.Key;
    std::ranges::replace_if(name, llvm::isPunct, '_');
    names.insert(std::move(name));
  }
  return names;
}

bool Assembler::has(std::string_view feature) const { return tools_->features.contains(feature); }

Result<Cost> Assembler::cost(const machine::Instruction& instruction) const {
  std::string text = print(instruction);
  if (clashes(instruction)) return bad_input("{} writes a register twice", text);
  std::ranges::replace(text, '|', '\n');
  Session session(*tools_, text, text);
  const auto [assembled, bytes] = HONE_TRY(assemble(session));
  Cost cost = tools_->timing(assembled);
  cost.bytes = bytes.size();
  return cost;
}

Cost Tools::timing(const llvm::MCInst& instruction) const {
  const llvm::MCSchedModel& model = cpu->getSchedModel();
  Cost cost = {0, 1, 1};
  unsigned kind = instructions->get(instruction.getOpcode()).getSchedClass();
  if (!model.hasInstrSchedModel()) {
    add_itinerary(*cpu, kind, cost);
    return cost;
  }
  while (kind != 0 && model.getSchedClassDesc(kind)->isVariant())
    kind = cpu->resolveVariantSchedClass(kind, &instruction, instructions.get(),
                                         model.getProcessorID());
  if (const llvm::MCSchedClassDesc& own = *model.getSchedClassDesc(kind); own.isValid()) {
    cost.latency = std::max(0, llvm::MCSchedModel::computeInstrLatency(*cpu, own));
    cost.cycles_apart = llvm::MCSchedModel::getReciprocalThroughput(*cpu, own);
    const auto add = [&](size_t port, double uses, double units) {
      if (port < kMaxPorts && uses > 0 && units > 0) cost.ports.emplace_back(port, uses / units);
    };
    add(0, own.NumMicroOps, model.IssueWidth);
    for (const auto& use :
         std::span(cpu->getWriteProcResBegin(&own), cpu->getWriteProcResEnd(&own)))
      add(use.ProcResourceIdx, use.ReleaseAtCycle - use.AcquireAtCycle,
          model.getProcResource(use.ProcResourceIdx)->NumUnits);
  }
  return cost;
}

std::optional<machine::Instruction> Assembler::reread(
    const machine::Instruction& instruction) const {
  Session session(*tools_, print(instruction), "");
  const auto assembled = assemble(session);
  if (!assembled) return {};
  return match(*instruction.shape->description, session.print(assembled->first));
}

}  // namespace hone::assembly
