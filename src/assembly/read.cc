// Makes a Listing of what LLVM's parser reported. Each instruction is printed again in LLVM's own
// spelling, which is the one that descriptions use.
#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <regex>

#include "assembly/recording.h"

namespace hone::assembly {
namespace {

using machine::kNoSymbol;
using machine::Symbol;

constexpr int kMaxAliases = 16;

// The linker may move the entries of a mergeable section apart. This is what is left of one.
uint64_t bytes_together(const Section& section, uint64_t start) {
  const uint64_t unit = section.elf->getEntrySize();
  if ((section.elf->getFlags() & llvm::ELF::SHF_MERGE) == 0 || unit == 0)
    return section.size - start;
  uint64_t end = start - (start % unit) + unit;
  const bool has_strings = (section.elf->getFlags() & llvm::ELF::SHF_STRINGS) != 0;
  while (has_strings && end < section.bytes.size() &&
         section.bytes.find_first_not_of('\0', end - unit) < end)
    end += unit;
  return std::min(end, section.size) - start;
}

class Reader {
 public:
  Reader(Session& session, const machine::Description& description, Recording recording)
      : session_(session), description_(description), recording_(std::move(recording)) {}

  machine::Listing listing(const std::string& file) {
    for (Section& section : recording_.sections) {
      if (section.is_code) add_code(section, file);
    }
    for (const llvm::MCSymbol* alias : recording_.aliases) {
      llvm::MCValue value;
      if (!resolve(*alias->getVariableValue(), value) || value.getConstant() != 0 ||
          declared(alias).is_indirect)
        continue;
      Symbol& symbol = declared(alias).symbol;
      symbol.line = declared(value.getAddSym()).symbol.line;
      if (symbol.line) number_of(alias);
    }
    // Describing one may number more.
    while (listing_.symbols.size() < numbered_.size())
      listing_.symbols.push_back(describe(numbered_[listing_.symbols.size()]));
    return std::move(listing_);
  }

 private:
  Declared& declared(const llvm::MCSymbol* symbol) { return recording_.symbols[symbol]; }

  // LLVM leaves a symbol that was set to a label as it is, and the distance between two labels.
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
    if (value.getSubSym() == nullptr) return true;
    const Declared& from = declared(value.getSubSym());
    const Declared& to = declared(value.getAddSym());
    if (from.section != nullptr && from.section == to.section && !from.section->is_code &&
        from.section->is_laid_out && value.getSpecifier() == 0) {
      value = llvm::MCValue::get(value.getConstant() +
                                 static_cast<int64_t>(to.position - from.position));
      return true;
    }
    return !value.getSubSym()->isVariable();
  }

  uint32_t number_of(const llvm::MCSymbol* symbol) {
    if (symbol == nullptr) return kNoSymbol;
    // Labels of the same data are one symbol.
    if (const Declared& known = declared(symbol);
        known.section != nullptr && !known.section->is_code) {
      const auto& labels = known.section->labels.at(known.position);
      const auto sized = std::ranges::find_if(
          labels, [&](const auto* each) { return declared(each).size != nullptr; });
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
      const auto* outer = llvm::dyn_cast<llvm::MCSpecifierExpr>(operand.getExpr());
      if (!resolve(outer != nullptr ? *outer->getSubExpr() : *operand.getExpr(), value) ||
          value.getSubSym() != nullptr || (outer != nullptr && value.isAbsolute()))
        return {};
      if (value.isAbsolute()) {
        operand = llvm::MCOperand::createImm(value.getConstant());
        continue;
      }
      llvm::MCContext& context = session_.context;
      const auto* name = context.getOrCreateSymbol("N" + llvm::Twine(number_of(value.getAddSym())));
      const llvm::MCExpr* plain =
          llvm::MCSymbolRefExpr::create(name, value.getSpecifier(), context);
      if (value.getConstant() != 0)
        plain = llvm::MCBinaryExpr::createAdd(
            plain, llvm::MCConstantExpr::create(value.getConstant(), context), context);
      operand.setExpr(outer == nullptr
                          ? plain
                          : llvm::MCSpecifierExpr::create(plain, outer->getSpecifier(), context));
    }
    return machine::match(description_, session_.print(instruction));
  }

  // Code does not run on into another function or section.
  void add_code(Section& section, const std::string& file) {
    const auto add_end = [&] {
      const std::string last = listing_.lines.empty() ? file : listing_.lines.back().where;
      listing_.lines.push_back({.text = "", .where = last, .is_end = true});
    };
    for (size_t at = 0; at <= section.statements.size(); ++at) {
      const auto& labels = section.labels[at];
      const auto start = std::ranges::find_if(
          labels, [&](const auto* each) { return declared(each).symbol.is_function; });
      for (auto label = labels.begin(); label != labels.end(); ++label) {
        if (label == start) add_end();
        if (declared(*label).is_indirect) continue;
        declared(*label).symbol.line = listing_.lines.size();
        if (!(*label)->isTemporary()) number_of(*label);
      }
      if (at == section.statements.size()) break;
      auto& [line, instruction] = section.statements[at];
      if (instruction) line.instruction = match(*instruction);
      listing_.lines.push_back(std::move(line));
    }
    add_end();
  }

  // False if the linker fills in something that Hone does not follow.
  bool add_patches(const Section& section, uint64_t start, Symbol& symbol) {
    for (auto patch = section.patches.lower_bound(start);
         patch != section.patches.end() && patch->first < start + symbol.size; ++patch) {
      const auto [expression, bytes] = patch->second;
      llvm::MCValue value;
      if (!resolve(*expression, value) || value.getSpecifier() != 0) return false;
      const machine::Operand sum = {static_cast<uint64_t>(value.getConstant()),
                                    number_of(value.getAddSym())};
      symbol.patches.push_back({patch->first - start, bytes, sum, number_of(value.getSubSym())});
    }
    return true;
  }

  Symbol describe(const llvm::MCSymbol* named) {
    const Declared& known = declared(named);
    Symbol symbol = known.symbol;
    symbol.name = named->getName();
    if (known.section == nullptr) return symbol;
    const Section& section = *known.section;
    const uint64_t start = known.position;
    symbol.is_defined = true;
    if (section.is_code || !section.is_laid_out) return symbol;
    const auto next = section.labels.upper_bound(start);
    llvm::MCValue given;
    symbol.is_size_given =
        known.size != nullptr && resolve(*known.size, given) && given.isAbsolute();
    symbol.size = (next == section.labels.end() ? section.size : next->first) - start;
    if (symbol.is_size_given) symbol.size = given.getConstant();
    if (const uint64_t most = bytes_together(section, start); symbol.size > most) {
      symbol.size = most;
      symbol.is_size_given = false;
    }
    symbol.alignment = uint64_t{1} << std::countr_zero(start | section.alignment);
    if (!section.keeps_bytes || !add_patches(section, start, symbol)) return symbol;
    const bool is_fixed = (section.elf->getFlags() & llvm::ELF::SHF_WRITE) == 0 ||
                          section.elf->getName().starts_with(".data.rel.ro");
    // Another file's definition replaces a weak one, and is the same only within a group.
    const bool is_final = !known.is_weak || section.elf->getGroup() != nullptr;
    (is_fixed && is_final ? symbol.constant : symbol.initial) =
        section.bytes.substr(start, symbol.size);
    return symbol;
  }

  Session& session_;
  const machine::Description& description_;
  Recording recording_;
  std::unordered_map<const llvm::MCSymbol*, uint32_t> numbers_;
  std::vector<const llvm::MCSymbol*> numbered_;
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
  std::string plain = respelt(description, text);
  Session session(*tools_, plain, file);
  machine::Listing listing =
      Reader(session, description, HONE_TRY(record(session, file, lines))).listing(file);
  listing.text = std::move(plain);
  return listing;
}

}  // namespace hone::assembly
