#include "expand/encoding.h"

#include <llvm/Support/Threading.h>

#include "support/parallel.h"

namespace hone::expand {

using namespace llvm;

namespace {

constexpr size_t kInstructionsForThread = 2000;

// The offsets are where each text starts.
class Collector : public assembly::Listener {
 public:
  Collector(assembly::Session& session, std::vector<MCInst>& instructions,
            std::vector<uint32_t>& starts, std::span<const size_t> offsets)
      : Listener(session),
        text_(session.sources.getMemoryBuffer(1)->getBufferStart()),
        instructions_(instructions),
        starts_(starts),
        offsets_(offsets) {}

  void emitInstruction(const MCInst& instruction, const MCSubtargetInfo& /*cpu*/) override {
    while (starts_.size() < offsets_.size() &&
           text_ + offsets_[starts_.size()] <= getStartTokLoc().getPointer())
      starts_.push_back(instructions_.size());
    instructions_.emplace_back(instruction).setLoc({});
  }

 private:
  const char* text_;
  std::vector<MCInst>& instructions_;
  std::vector<uint32_t>& starts_;
  std::span<const size_t> offsets_;
};

std::vector<int> dwarf_numbers(const machine::Description& description,
                               const assembly::Tools& tools) {
  const MCRegisterInfo& registers = *tools.registers;
  std::vector<int> numbers(description.cell_widths.size());
  for (unsigned reg = 1; reg < registers.getNumRegs(); ++reg) {
    const auto named = tools.register_of(description, reg);
    if (named && named->view->width >= 64 && registers.getDwarfRegNum(reg, true) >= 0)
      numbers[named->cell] = static_cast<int>(registers.getDwarfRegNum(reg, true));
  }
  return numbers;
}

}  // namespace

// In a description's text, a bar is the end of a line.
void Encoding::read(std::span<const Use> all, size_t first, const assembly::Tools& tools) {
  std::string text;
  std::vector<size_t> offsets;
  for (size_t at = first; at < all.size(); at += batches_.size()) {
    offsets.push_back(text.size());
    machine::Instruction instruction = all[at].first->instruction(*all[at].second);
    for (const auto [place, operand] : enumerate(instruction.operands)) {
      if (operand.symbol != machine::kNoSymbol) operand.symbol = place;
    }
    (text += print(instruction)) += '\n';
  }
  std::ranges::replace(text, '|', '\n');
  Batch& batch = batches_[first];
  batch.session = std::make_unique<assembly::Session>(tools, text, "the code from Hone's rules");
  batch.instructions.reserve(std::ranges::count(text, '\n'));
  Collector collector(*batch.session, batch.instructions, batch.starts, offsets);
  batch.outcome = batch.session->parse(collector);
  batch.starts.resize(offsets.size() + 1, batch.instructions.size());
}

Result<Encoding> Encoding::create(const Codes& codes, const TargetMachine& machine) {
  Encoding made;
  StringMap<uint32_t> known;
  std::vector<Use> distinct;
  SmallVector<uint64_t, 16> key;
  for (const auto& [function, code] : codes) {
    std::vector<uint32_t>& numbers = made.numbers_.emplace_back();
    numbers.reserve(code.lines.size());
    for (const backend::Line& line : code.lines) {
      if (line.kind != backend::Line::Kind::Instruction) continue;
      key = {reinterpret_cast<uintptr_t>(line.shape), 0};
      for (const machine::Operand& operand : code.operands_of(line)) {
        key[1] = (2 * key[1]) + (operand.symbol == machine::kNoSymbol ? 0 : 1);
        key.push_back(operand.value);
      }
      const auto [entry, is_new] = known.try_emplace(
          StringRef(reinterpret_cast<const char*>(key.data()), key.size_in_bytes()),
          distinct.size());
      numbers.push_back(entry->second);
      if (is_new) distinct.emplace_back(&code, &line);
    }
  }
  if (distinct.empty()) return made;
  known = {};
  const assembly::Tools& tools =
      made.assembler_
          .emplace(HONE_TRY(assembly::Assembler::create({machine.getTargetTriple().str(),
                                                         machine.getTargetCPU().str(),
                                                         machine.getTargetFeatureString().str()})))
          .tools();
  made.dwarf_numbers_ = dwarf_numbers(*distinct[0].second->shape->description, tools);
  made.batches_.resize(std::clamp<size_t>(distinct.size() / kInstructionsForThread, 1,
                                          hardware_concurrency().compute_thread_count()));
  in_parallel(made.batches_.size(), made.batches_.size(),
              [&](size_t first) { made.read(distinct, first, tools); });
  for (const Batch& batch : made.batches_) HONE_CHECK(batch.outcome);
  return made;
}

}  // namespace hone::expand
