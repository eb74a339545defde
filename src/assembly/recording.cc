#include "assembly/recording.h"

#include <llvm/ADT/StringExtras.h>

#include <regex>
#include <set>

namespace hone::assembly {
namespace {

// Of a larger section, only the layout is kept.
constexpr uint64_t kMaxKeptBytes = 64 << 20;
constexpr size_t kMaxInstructions = 5'000'000;
constexpr size_t kLongestStatement = 1 << 16;

class Recorder : public Listener {
 public:
  Recorder(Session& session, std::string file, Lines lines)
      : Listener(session), session_(session), file_(std::move(file)), lines_(lines) {}

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo& cpu) override {
    Section& section = current();
    if (!section.is_code) {
      section.is_laid_out = false;
      return;
    }
    if (++count_ == kMaxInstructions)
      getContext().reportError(getStartTokLoc(), "the file has over 5 million instructions");
    if (count_ >= kMaxInstructions) return;
    // A directive can change the mode in which the same text is encoded.
    const auto& usual = session_.tools.cpu->getFeatureBits();
    Statement statement = {{session_.print(instruction), where()}};
    if (lines_ != Lines::Compiled) statement.line.text = as_written(statement.line.text);
    locate(statement.line);
    if ((cpu.getFeatureBits() & usual) == usual) statement.instruction = instruction;
    section.statements.push_back(std::move(statement));
  }

  void emitLabel(llvm::MCSymbol* symbol, llvm::SMLoc at) override {
    MCStreamer::emitLabel(symbol, at);
    Section& section = current();
    const uint64_t position = section.is_code ? section.statements.size() : section.size;
    section.labels[position].push_back(symbol);
    made.symbols[symbol].section = &section;
    made.symbols[symbol].position = position;
  }

  void emitAssignment(llvm::MCSymbol* symbol, const llvm::MCExpr* value) override {
    MCStreamer::emitAssignment(symbol, value);
    made.aliases.push_back(symbol);
  }

  bool emitSymbolAttribute(llvm::MCSymbol* symbol, llvm::MCSymbolAttr attribute) override {
    Declared& known = made.symbols[symbol];
    known.is_weak |= attribute == llvm::MCSA_Weak;
    known.is_indirect |= attribute == llvm::MCSA_ELF_TypeIndFunction;
    known.symbol.is_global |= attribute == llvm::MCSA_Global || attribute == llvm::MCSA_Weak;
    known.symbol.is_function |= attribute == llvm::MCSA_ELF_TypeFunction;
    if (attribute == llvm::MCSA_Local) locals_.insert(symbol);
    return true;
  }

  void emitCommonSymbol(llvm::MCSymbol* symbol, uint64_t size, llvm::Align alignment) override {
    machine::Symbol& known = made.symbols[symbol].symbol;
    known.is_global = !locals_.contains(symbol);
    known.initial = "";
    known.is_defined = known.is_size_given = true;
    known.size = size;
    known.alignment = alignment.value();
  }

  void emitLocalCommonSymbol(llvm::MCSymbol* symbol, uint64_t size,
                             llvm::Align alignment) override {
    locals_.insert(symbol);
    emitCommonSymbol(symbol, size, alignment);
  }

  void emitELFSize(llvm::MCSymbol* symbol, const llvm::MCExpr* size) override {
    made.symbols[symbol].size = size;
  }

  void emitDwarfLocDirective(unsigned file, unsigned line, unsigned /*column*/, unsigned /*flags*/,
                             unsigned /*isa*/, unsigned /*discriminator*/, llvm::StringRef /*name*/,
                             llvm::StringRef /*comment*/) override {
    const auto& files = getContext().getMCDwarfFiles();
    if (line == 0) return;
    const bool is_main = file >= files.size() || files[file].Name.empty() ||
                         fs::path(files[file].Name).filename() == fs::path(file_).filename();
    source_line_ = formatted("{}:{}", is_main ? file_ : files[file].Name, line);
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

  Recording made;

 private:
  Section& current() {
    Section*& known = sections_[getCurrentSection()];
    if (known) return *known;
    const auto [section, part] = getCurrentSection();
    const auto* elf = static_cast<const llvm::MCSectionELF*>(section);
    const bool is_code = (elf->getFlags() & llvm::ELF::SHF_EXECINSTR) != 0;
    const bool is_loaded = (elf->getFlags() & llvm::ELF::SHF_ALLOC) != 0;
    return *(known = &made.sections.emplace_back(Section{elf, is_code, part == 0, is_loaded}));
  }

  std::string where() {
    if (lines_ == Lines::Compiled) return source_line_.empty() ? file_ : source_line_;
    const llvm::SMLoc at = getStartTokLoc();
    const unsigned buffer = session_.sources.FindBufferContainingLoc(at);
    // An instruction from a macro is named by the line that uses it.
    if (buffer == session_.sources.getMainFileID())
      line_ = session_.sources.FindLineNumber(at, buffer);
    if (lines_ == Lines::Own) return formatted("{}:{}", file_, line_);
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
    return formatted("{}:{}", source_line_, line_ + line_shift_);
  }

  void locate(machine::Line& line) {
    const llvm::SourceMgr& sources = session_.sources;
    const size_t last_end = std::exchange(last_end_, 0);
    if (sources.FindBufferContainingLoc(getStartTokLoc()) != sources.getMainFileID()) return;
    const llvm::StringRef text = sources.getMemoryBuffer(sources.getMainFileID())->getBuffer();
    const llvm::MCAsmInfo& syntax = *session_.tools.syntax;
    const auto statement = [&](llvm::StringRef rest) {
      return rest.split('\n').first.split(syntax.getCommentString()).first;
    };
    line.start = getStartTokLoc().getPointer() - text.data();
    const llvm::StringRef own = statement(text.substr(line.start, kLongestStatement))
                                    .split(syntax.getSeparatorString())
                                    .first;
    if (own.contains("/*") || own.contains('"') || own.size() == kLongestStatement) return;
    last_end_ = line.end = line.start + own.rtrim().size();
    line.is_in_other_syntax = session_.parsing->getAssemblerDialect() != 0;
    line.follows_directly =
        last_end != 0 &&
        llvm::all_of(llvm::split(text.slice(last_end, line.start), '\n'),
                     [&](llvm::StringRef between) {
                       const llvm::StringRef word = llvm::getToken(statement(between)).first;
                       return word.empty() || word == ".loc" ||
                              statement(between).trim() == syntax.getSeparatorString();
                     });
  }

  // Labels that are numbers get other names.
  std::string as_written(const std::string& printed) const {
    if (!printed.contains(".Ltmp")) return printed;
    const llvm::StringRef rest(getStartTokLoc().getPointer());
    return rest.take_until([](char byte) { return byte == '\n' || byte == ';'; })
        .split(session_.tools.syntax->getCommentString())
        .first.trim()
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
    section.keeps_bytes = section.keeps_bytes && section.size <= kMaxKeptBytes;
    for (uint64_t at = 0; section.keeps_bytes && at < count; ++at)
      section.bytes += pattern.empty() ? '\0' : pattern[at % pattern.size()];
  }

  Session& session_;
  std::string file_;
  Lines lines_;
  std::string source_line_;
  size_t line_ = 1;
  size_t markers_read_ = 0;
  size_t line_shift_ = 0;
  size_t count_ = 0;
  size_t last_end_ = 0;
  std::map<llvm::MCSectionSubPair, Section*> sections_;
  std::set<const llvm::MCSymbol*> locals_;
};

}  // namespace

Result<Recording> record(Session& session, const std::string& file, Lines lines) {
  Recorder recorder(session, file, lines);
  HONE_CHECK(session.parse(recorder, lines == Lines::Compiled));
  return std::move(recorder.made);
}

}  // namespace hone::assembly
