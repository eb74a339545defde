// Listens to LLVM's parser, and makes a Listing. Each instruction is printed again in LLVM's own
// spelling, which is the one that descriptions use.
#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <regex>

#include "assembly/session.h"

namespace hone::assembly {
namespace {

using machine::kNoSymbol;
using machine::Symbol;

// Of a larger section, only the layout is kept.
constexpr uint64_t kMaxConstantBytes = 64 << 20;
constexpr int kMaxAliases = 16;

struct Statement {
  machine::Line line;
  std::optional<llvm::MCInst> instruction = {};
};

struct Section {
  bool is_code = false;
  bool is_constant = false;
  bool is_laid_out = true;
  std::vector<Statement> statements = {};
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::string bytes = {};
  std::map<uint64_t, std::pair<const llvm::MCExpr*, unsigned>> patches = {};
  std::map<uint64_t, std::vector<const llvm::MCSymbol*>> labels = {};  // By statement or byte.
};

// LLVM leaves a symbol that was set to a label as it is.
bool resolve(const llvm::MCExpr& expression, llvm::MCValue& value) {
  if (!expression.evaluateAsRelocatable(value, nullptr)) return false;
  for (int steps = 0; value.getAddSym() != nullptr && value.getAddSym()->isVariable(); ++steps) {
    llvm::MCValue meant;
    if (steps == kMaxAliases ||
        !value.getAddSym()->getVariableValue()->evaluateAsRelocatable(meant, nullptr) ||
        meant.getSubSym() != nullptr || meant.getSpecifier() != 0)
      return false;
    value.setAddSym(meant.getAddSym());
    value.setConstant(value.getConstant() + meant.getConstant());
  }
  return value.getSubSym() == nullptr || !value.getSubSym()->isVariable();
}

class Reader : public Listener {
 public:
  Reader(Session& session, const machine::Description& description, std::string file, Lines lines)
      : Listener(session),
        session_(session),
        description_(description),
        file_(std::move(file)),
        lines_(lines) {}

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo& cpu) override {
    Section& section = current();
    if (!section.is_code) {
      section.is_laid_out = false;
      return;
    }
    // A directive can change the mode in which the same text is encoded.
    const auto& usual = session_.tools.cpu->getFeatureBits();
    Statement statement = {{session_.print(instruction), where()}};
    if (lines_ != Lines::Compiled) statement.line.text = as_written(statement.line.text);
    if ((cpu.getFeatureBits() & usual) == usual) statement.instruction = instruction;
    section.statements.push_back(std::move(statement));
  }

  void emitLabel(llvm::MCSymbol* symbol, llvm::SMLoc at) override {
    MCStreamer::emitLabel(symbol, at);
    Section& section = current();
    const uint64_t position = section.is_code ? section.statements.size() : section.size;
    section.labels[position].push_back(symbol);
    positions_[symbol] = {&section, position};
  }

  void emitAssignment(llvm::MCSymbol* symbol, const llvm::MCExpr* value) override {
    MCStreamer::emitAssignment(symbol, value);
    aliases_.push_back(symbol);
  }

  bool emitSymbolAttribute(llvm::MCSymbol* symbol, llvm::MCSymbolAttr attribute) override {
    Symbol& known = declared_[symbol];
    known.is_global |= attribute == llvm::MCSA_Global || attribute == llvm::MCSA_Weak;
    known.is_function |= attribute == llvm::MCSA_ELF_TypeFunction;
    return true;
  }

  void emitCommonSymbol(llvm::MCSymbol* symbol, uint64_t size, llvm::Align alignment) override {
    Symbol& known = declared_[symbol];
    known.is_defined = known.is_size_given = true;
    known.size = size;
    known.alignment = alignment.value();
  }

  void emitLocalCommonSymbol(llvm::MCSymbol* symbol, uint64_t size,
                             llvm::Align alignment) override {
    emitCommonSymbol(symbol, size, alignment);
  }

  void emitELFSize(llvm::MCSymbol* symbol, const llvm::MCExpr* size) override {
    sizes_[symbol] = size;
  }

  void emitDwarfLocDirective(unsigned file, unsigned line, unsigned /*column*/, unsigned /*flags*/,
                             unsigned /*isa*/, unsigned /*discriminator*/, llvm::StringRef /*name*/,
                             llvm::StringRef /*comment*/) override {
    const auto& files = getContext().getMCDwarfFiles();
    if (line == 0) return;
    const bool is_main = file >= files.size() || files[file].Name.empty() ||
                         fs::path(files[file].Name).filename() == fs::path(file_).filename();
    source_line_ = fmt::format("{}:{}", is_main ? file_ : files[file].Name, line);
  }

  void emitBytes(llvm::StringRef bytes) override { add(bytes.size(), bytes); }

  void emitValueImpl(const llvm::MCExpr* value, unsigned size, llvm::SMLoc /*at*/) override {
    current().patches[current().size] = {value, size};
    add(size, "");
  }

  void emitFill(const llvm::MCExpr& count, uint64_t byte, llvm::SMLoc at) override {
    emitFill(count, 1, static_cast<int64_t>(byte), at);
  }

  // As GNU as does, this takes at most four bytes of the value.
  void emitFill(const llvm::MCExpr& count, int64_t size, int64_t value,
                llvm::SMLoc /*at*/) override {
    int64_t times = 0;
    if (!count.evaluateAsAbsolute(times) || times < 0 || times > INT64_MAX / 8) {
      lose_layout();
      return;
    }
    std::string pattern(size, '\0');
    for (int64_t at = 0; at < std::min<int64_t>(size, 4); ++at)
      pattern[at] = static_cast<char>(value >> (8 * at));
    add(times * size, pattern);
  }

  void emitValueToAlignment(llvm::Align alignment, int64_t fill, uint8_t length,
                            unsigned most) override {
    Section& section = current();
    const std::string pattern(1, static_cast<char>(fill));
    if (section.is_code) {
      Session nop(session_.tools, "nop", "");
      const auto assembled = assemble(nop);
      if (!assembled || assembled->second != pattern || length != 1) lose_layout();
      return;
    }
    section.alignment = std::max(section.alignment, alignment.value());
    const uint64_t gap = -section.size % alignment.value();
    if (length != 1 && fill != 0) lose_layout();
    if (most == 0 || gap <= most) add(gap, pattern);
  }

  void emitValueToOffset(const llvm::MCExpr* /*offset*/, unsigned char /*fill*/,
                         llvm::SMLoc /*at*/) override {
    lose_layout();
  }
  void emitULEB128Value(const llvm::MCExpr* /*value*/) override { lose_layout(); }
  void emitSLEB128Value(const llvm::MCExpr* /*value*/) override { lose_layout(); }

  void emitRelocDirective(const llvm::MCExpr& /*offset*/, llvm::StringRef /*name*/,
                          const llvm::MCExpr* /*value*/, llvm::SMLoc at) override {
    getContext().reportError(at, "Hone cannot follow .reloc");
  }

  machine::Listing listing() {
    for (auto& [key, section] : sections_) {
      if (section.is_code) add_code(section);
    }
    for (const llvm::MCSymbol* alias : aliases_) {
      llvm::MCValue value;
      if (!resolve(*alias->getVariableValue(), value) || value.getConstant() != 0) continue;
      declared_[alias].line = declared_[value.getAddSym()].line;
      if (declared_[alias].line) number_of(alias);
    }
    for (size_t index = 0; index < numbered_.size(); ++index)
      listing_.symbols.push_back(describe(numbered_[index]));
    return std::move(listing_);
  }

 private:
  Section& current() {
    const auto [section, part] = getCurrentSection();
    const auto& elf = static_cast<const llvm::MCSectionELF&>(*section);
    const auto order = orders_.try_emplace({section, part}, orders_.size()).first->second;
    const unsigned flags = elf.getFlags();
    const bool is_fixed =
        (flags & llvm::ELF::SHF_WRITE) == 0 || elf.getName().starts_with(".data.rel.ro");
    return sections_
        .try_emplace(order, Section{(flags & llvm::ELF::SHF_EXECINSTR) != 0,
                                    is_fixed && (flags & llvm::ELF::SHF_ALLOC) != 0, part == 0})
        .first->second;
  }

  std::string where() {
    if (lines_ == Lines::Compiled) return source_line_.empty() ? file_ : source_line_;
    const llvm::SMLoc at = getStartTokLoc();
    const unsigned buffer = session_.sources.FindBufferContainingLoc(at);
    // An instruction from a macro is named by the line that uses it.
    if (buffer == session_.sources.getMainFileID())
      line_ = session_.sources.FindLineNumber(at, buffer);
    if (lines_ == Lines::Own) return fmt::format("{}:{}", file_, line_);
    static const std::regex marker(R"re(^# (\d{1,9}) "(.*)")re");
    for (; markers_read_ + 1 < line_; ++markers_read_) {
      const char* start =
          session_.sources.FindLocForLineAndColumn(1, markers_read_ + 1, 1).getPointer();
      if (std::cmatch found;
          *start == '#' && std::regex_search(start, std::strchr(start, '\n'), found, marker)) {
        source_line_ = found.str(2);
        line_shift_ = std::stoul(found.str(1)) - markers_read_ - 2;
      }
    }
    return fmt::format("{}:{}", source_line_, line_ + line_shift_);
  }

  // Labels that are numbers get other names.
  std::string as_written(const std::string& printed) const {
    if (printed.find(".Ltmp") == std::string::npos) return printed;
    const llvm::StringRef rest(getStartTokLoc().getPointer());
    return rest.take_until([](char byte) { return std::strchr("\n;#", byte) != nullptr; })
        .trim()
        .str();
  }

  void lose_layout() {
    current().is_laid_out = false;
    add(1, "");
  }

  // Repeats the pattern, or zeros if it is empty.
  void add(uint64_t count, std::string_view pattern) {
    Section& section = current();
    if (section.is_code && count != 0) section.statements.push_back({{"(data)", where()}});
    section.size += count;
    section.is_constant = section.is_constant && section.size <= kMaxConstantBytes;
    for (uint64_t at = 0; section.is_constant && at < count; ++at)
      section.bytes += pattern.empty() ? '\0' : pattern[at % pattern.size()];
  }

  uint32_t number_of(const llvm::MCSymbol* symbol) {
    if (symbol == nullptr) return kNoSymbol;
    // Labels of the same data are one symbol.
    if (const auto at = positions_.find(symbol);
        at != positions_.end() && !at->second.first->is_code) {
      const auto& labels = at->second.first->labels.at(at->second.second);
      const auto sized =
          std::ranges::find_if(labels, [&](const auto* each) { return sizes_.contains(each); });
      symbol = sized == labels.end() ? labels[0] : *sized;
    }
    const auto [place, is_new] = numbers_.try_emplace(symbol, numbered_.size());
    if (is_new) numbered_.push_back(symbol);
    return place->second;
  }

  std::optional<machine::Instruction> match(llvm::MCInst instruction) {
    for (llvm::MCOperand& operand : instruction) {
      if (!operand.isExpr()) continue;
      llvm::MCValue value;
      if (!resolve(*operand.getExpr(), value) || value.getSubSym() != nullptr) return {};
      if (value.isAbsolute()) {
        operand = llvm::MCOperand::createImm(value.getConstant());
        continue;
      }
      llvm::MCContext& context = getContext();
      const auto* name = context.getOrCreateSymbol("S" + llvm::Twine(number_of(value.getAddSym())));
      const llvm::MCExpr* plain =
          llvm::MCSymbolRefExpr::create(name, value.getSpecifier(), context);
      if (value.getConstant() != 0)
        plain = llvm::MCBinaryExpr::createAdd(
            plain, llvm::MCConstantExpr::create(value.getConstant(), context), context);
      operand.setExpr(plain);
    }
    return machine::match(description_, session_.print(instruction));
  }

  // Code does not run on into another function or section.
  void add_code(Section& section) {
    const auto add_end = [&] {
      const std::string last = listing_.lines.empty() ? file_ : listing_.lines.back().where;
      listing_.lines.push_back({.text = "", .where = last, .is_end = true});
    };
    for (size_t at = 0; at <= section.statements.size(); ++at) {
      const auto& labels = section.labels[at];
      auto start = std::ranges::find_if(
          labels, [&](const auto* each) { return declared_[each].is_function; });
      for (auto label = labels.begin(); label != labels.end(); ++label) {
        if (label == start) add_end();
        declared_[*label].line = listing_.lines.size();
        if (!(*label)->isTemporary()) number_of(*label);
      }
      if (at == section.statements.size()) break;
      auto& [line, instruction] = section.statements[at];
      if (instruction) line.instruction = match(*instruction);
      listing_.lines.push_back(std::move(line));
    }
    add_end();
  }

  std::optional<uint64_t> given_size(const llvm::MCSymbol* symbol) const {
    llvm::MCValue value;
    if (!sizes_.contains(symbol) || !sizes_.at(symbol)->evaluateAsRelocatable(value, nullptr))
      return {};
    if (value.isAbsolute()) return value.getConstant();
    const auto end = positions_.find(value.getAddSym());
    if (end == positions_.end() || value.getSubSym() != symbol) return {};
    return end->second.second - positions_.at(symbol).second + value.getConstant();
  }

  void add_contents(const Section& section, uint64_t start, Symbol& symbol) {
    for (auto patch = section.patches.lower_bound(start);
         patch != section.patches.end() && patch->first < start + symbol.size; ++patch) {
      const auto [expression, bytes] = patch->second;
      llvm::MCValue value;
      if (!resolve(*expression, value) || value.getSpecifier() != 0) return;
      const machine::Operand sum = {static_cast<uint64_t>(value.getConstant()),
                                    number_of(value.getAddSym())};
      symbol.patches.push_back({patch->first - start, bytes, sum, number_of(value.getSubSym())});
    }
    symbol.constant = section.bytes.substr(start, symbol.size);
  }

  Symbol describe(const llvm::MCSymbol* named) {
    Symbol symbol = declared_[named];
    symbol.name = named->getName();
    const auto found = positions_.find(named);
    if (found == positions_.end()) return symbol;
    const auto& [section, start] = found->second;
    symbol.is_defined = true;
    if (section->is_code || !section->is_laid_out) return symbol;
    const auto next = section->labels.upper_bound(start);
    const auto given = given_size(named);
    symbol.is_size_given = given.has_value();
    symbol.size = std::min(
        section->size - start,
        given.value_or(next == section->labels.end() ? section->size : next->first - start));
    symbol.alignment = uint64_t{1} << std::countr_zero(start | section->alignment);
    if (section->is_constant) add_contents(*section, start, symbol);
    return symbol;
  }

  Session& session_;
  const machine::Description& description_;
  std::string file_;
  Lines lines_;
  std::string source_line_;
  size_t line_ = 1;
  size_t markers_read_ = 0;
  size_t line_shift_ = 0;
  std::map<llvm::MCSectionSubPair, size_t> orders_;
  std::map<size_t, Section> sections_;
  std::unordered_map<const llvm::MCSymbol*, std::pair<const Section*, uint64_t>> positions_;
  std::unordered_map<const llvm::MCSymbol*, Symbol> declared_;
  std::unordered_map<const llvm::MCSymbol*, const llvm::MCExpr*> sizes_;
  std::unordered_map<const llvm::MCSymbol*, uint32_t> numbers_;
  std::vector<const llvm::MCSymbol*> numbered_;
  std::vector<const llvm::MCSymbol*> aliases_;
  machine::Listing listing_;
};

std::string respelt(const machine::Description& description, llvm::StringRef text) {
  constexpr size_t kLongest = 1000;
  std::string result;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const auto [word, rest] = llvm::getToken(line);
    const llvm::StringRef operands = rest.trim();
    std::cmatch found;
    const auto rule =
        std::ranges::find_if(description.respellings, [&](const machine::Respelling& each) {
          return word == each.mnemonic && operands.size() < kLongest &&
                 std::regex_match(operands.begin(), operands.end(), found, each.operands);
        });
    (result += rule == description.respellings.end() ? line.str() : found.format(rule->line)) +=
        '\n';
  }
  return result;
}

}  // namespace

Result<machine::Listing> Assembler::read(const machine::Description& description,
                                         std::string_view text, const std::string& file,
                                         Lines lines) const {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Session session(*tools_, respelt(description, text), file);
  Reader reader(session, description, file, lines);
  HONE_CHECK(session.parse(reader, lines == Lines::Compiled));
  return reader.listing();
}

}  // namespace hone::assembly
