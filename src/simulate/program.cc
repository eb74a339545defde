#include "simulate/program.h"

#include <charconv>
#include <ranges>

#include "simulate/library.h"
#include "support/progress.h"

namespace hone::simulate {
namespace {

constexpr size_t kMaxInstructions = 1 << 22;
constexpr size_t kShown = 80;

using Words = std::span<const std::string_view>;

bool is_in_word(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte >= 0x80 ||
         std::string_view("_.$@").contains(static_cast<char>(byte));
}

std::string lowered(std::string_view text) {
  return text | std::views::transform([](unsigned char byte) {
           return static_cast<char>(std::tolower(byte));
         }) |
         std::ranges::to<std::string>();
}

std::vector<std::string_view> tokens(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> kArrows[] = {
      {"=>", "=>"}, {"->", "->"}, {"⇒", "=>"}, {"→", "->"}};
  const auto arrow_at = [&](std::string_view text) {
    return std::ranges::find_if(kArrows,
                                [&](const auto& each) { return text.starts_with(each.first); });
  };
  line = line.substr(0, std::min(line.find("//"), line.find('#')));
  std::vector<std::string_view> all;
  while (!line.empty()) {
    size_t length = 0;
    while (length < line.size() && is_in_word(line[length]) &&
           arrow_at(line.substr(length)) == std::end(kArrows))
      ++length;
    if (const auto* arrow = arrow_at(line); arrow != std::end(kArrows)) {
      all.push_back(arrow->second);
      length = arrow->first.size();
    } else if (std::isspace(static_cast<unsigned char>(line[0])) == 0) {
      all.push_back(line.substr(0, std::max<size_t>(length, 1)));
    }
    line.remove_prefix(std::max<size_t>(length, 1));
  }
  return all;
}

bool is_name(std::string_view word) {
  return is_in_word(word[0]) && std::isdigit(static_cast<unsigned char>(word[0])) == 0;
}
std::string bare(std::string_view name) {
  return std::string(name.substr(name.starts_with('@') ? 1 : 0));
}

// Numbers and names, each added or subtracted.
struct Sum {
  uint64_t constant = 0;
  std::vector<std::pair<std::string, bool>> names = {};
};

class Reader {
 public:
  Reader(const machine::Description& description, const std::string& file)
      : description_(description), made_{file} {
    for (const auto& [mnemonic, form] : description.by_mnemonic)
      mnemonics_[lowered(mnemonic)] = mnemonic;
  }

  Result<Program> read(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    for (const auto line : std::views::split(text, '\n')) {
      ++line_;
      HONE_CHECK(statement(tokens(std::string_view(line))));
    }
    if (made_.code.empty()) return bad_input("{}:1: this has no operations", made_.file);
    bind(kCodeStart + (kInstructionBytes * made_.code.size()));
    for (const Use& use : uses_) HONE_CHECK(resolve(use));
    if (const auto main = labels_.find("main"); main != labels_.end() && main->second >= kCodeStart)
      made_.main = (main->second - kCodeStart) / kInstructionBytes;
    return std::move(made_);
  }

 private:
  // An operand of an instruction, or some bytes of a piece of data.
  struct Use {
    Sum sum;
    uint32_t line;
    size_t item;
    size_t place;
    unsigned bytes = 0;
  };

  template <class... Args>
  std::unexpected<Error> wrong(std::format_string<Args...> format, Args&&... args) const {
    return bad_input("{}:{}: {}", made_.file, line_,
                     printable(formatted(format, std::forward<Args>(args)...)));
  }

  void bind(uint64_t address) {
    for (const std::string& name : std::exchange(pending_, {})) labels_[name] = address;
  }

  Result<> statement(Words words) {
    for (; words.size() >= 2 && words[1] == ":" && is_name(words[0]); words = words.subspan(2)) {
      if (!labels_.emplace(pending_.emplace_back(bare(words[0])), 0).second ||
          constants_.contains(pending_.back()))
        return wrong("'{}' is defined twice", words[0].substr(0, kShown));
    }
    if (words.empty()) return {};
    if (words.size() < 2 || words[1] != "=" || !is_name(words[0]))
      return words[0].starts_with('.') ? directive(words) : instruction(words);
    if (labels_.contains(bare(words[0])))
      return wrong("'{}' is a label", words[0].substr(0, kShown));
    constants_[bare(words[0])] = HONE_TRY(constant(words.subspan(2)));
    return {};
  }

  Result<uint64_t> number(const std::string& word) const {
    const bool is_hex = word.starts_with("0x");
    uint64_t value = 0;
    const char* last = word.data() + word.size();
    const auto [end, error] =
        std::from_chars(word.data() + (is_hex ? 2 : 0), last, value, is_hex ? 16 : 10);
    if (error != std::errc() || end != last)
      return wrong("expected a number of at most 64 bits, not '{}'", word.substr(0, kShown));
    return value;
  }

  // Takes it from the front.
  Result<Sum> sum(Words& words) const {
    Sum made;
    do {
      const bool subtracts = !words.empty() && words[0] == "-";
      if (subtracts || (!words.empty() && words[0] == "+")) words = words.subspan(1);
      if (words.empty()) return wrong("expected a number or a name");
      const std::string word = is_name(words[0]) ? bare(words[0]) : lowered(words[0]);
      uint64_t value = 0;
      if (!is_name(words[0])) {
        value = HONE_TRY(number(word));
      } else if (const auto known = constants_.find(word); known != constants_.end()) {
        value = known->second;
      } else {
        made.names.emplace_back(word, subtracts);
      }
      made.constant += subtracts ? -value : value;
      words = words.subspan(1);
    } while (!words.empty() && (words[0] == "+" || words[0] == "-"));
    return made;
  }

  Result<uint64_t> constant(Words words) const {
    const Sum value = HONE_TRY(sum(words));
    if (!words.empty() || !value.names.empty()) return wrong("expected one number");
    return value.constant;
  }

  Result<> directive(Words words) {
    constexpr auto kSizes = std::to_array<std::string_view>({".byte", ".half", ".word", ".long"});
    const std::string name = lowered(words[0]);
    uint64_t& end = made_.data_end;
    if (name == ".space" || name == ".align") {
      const uint64_t count = HONE_TRY(constant(words.subspan(1)));
      if (count > kMemoryBytes / 2 || end + count > kMemoryBytes / 2)
        return wrong("the data would take more than 255 MiB");
      if (name == ".align" && !std::has_single_bit(count)) return wrong("expected a power of two");
      if (name == ".space") bind(end);
      end = name == ".space" ? end + count : (end + count - 1) & -count;
      return {};
    }
    if (!std::ranges::contains(kSizes, name))
      return wrong("there is no directive '{}'", name.substr(0, kShown));
    const unsigned bytes = 1U << (std::ranges::find(kSizes, name) - kSizes.begin());
    bind(end);
    std::string& piece = made_.data.emplace_back(end, "").second;
    do {
      words = words.subspan(1);
      uses_.push_back({HONE_TRY(sum(words)), line_, made_.data.size() - 1, piece.size(), bytes});
      piece.resize(piece.size() + bytes);
    } while (!words.empty() && words[0] == ",");
    end += piece.size();
    if (end > kMemoryBytes / 2) return wrong("the data would take more than 255 MiB");
    return words.empty() ? Result<>() : wrong("expected ',', not '{}'", words[0].substr(0, kShown));
  }

  Result<> instruction(Words words) {
    const std::string given = join(words, " ").substr(0, kShown);
    const auto mnemonic = mnemonics_.find(lowered(words[0]));
    if (mnemonic == mnemonics_.end())
      return wrong("there is no operation '{}'", words[0].substr(0, kShown));
    std::string text = mnemonic->second;
    std::vector<Sum> sums;
    for (words = words.subspan(1); !words.empty();) {
      const std::string word = lowered(words[0]) == "rarp" ? "r0" : lowered(words[0]);
      if (description_.find_register(word) ||
          (!is_in_word(word[0]) && word != "-" && word != "+")) {
        text += (word == "," ? "" : " ") + word;
        words = words.subspan(1);
        continue;
      }
      const Sum& value = sums.emplace_back(HONE_TRY(sum(words)));
      text += value.names.empty() ? formatted(" {}", static_cast<int64_t>(value.constant))
                                  : formatted(" N{}", sums.size() - 1);
    }
    auto found = match(description_, text);
    if (!found)
      return wrong(
          "'{}' should be like '{}'", given,
          description_.shapes(description_.by_mnemonic.find(mnemonic->second)->second)[0].name());
    if (made_.code.size() == kMaxInstructions)
      return wrong("there are more than {} operations", grouped(kMaxInstructions));
    bind(kCodeStart + (kInstructionBytes * made_.code.size()));
    for (size_t at = 0; at < found->operands.size(); ++at) {
      if (found->operands[at].symbol != machine::kNoSymbol)
        uses_.push_back({sums[found->operands[at].symbol], line_, made_.code.size(), at});
    }
    made_.code.push_back(std::move(*found));
    made_.lines.push_back(line_);
    return {};
  }

  Result<> resolve(const Use& use) {
    line_ = use.line;
    uint64_t value = use.sum.constant;
    for (const auto& [name, subtracts] : use.sum.names) {
      if (!labels_.contains(name) && is_in_library(name)) {
        made_.library.push_back(name);
        labels_[name] =
            kCodeStart + (kInstructionBytes * (made_.code.size() + made_.library.size()));
      }
      const auto& table = labels_.contains(name) ? labels_ : constants_;
      if (!table.contains(name)) return wrong("'{}' is not defined", name.substr(0, kShown));
      value += subtracts ? -table.at(name) : table.at(name);
    }
    if (use.bytes == 0) {
      made_.code[use.item].operands[use.place] = {value};
      return {};
    }
    const unsigned width = 8 * use.bytes;
    if (value > term::ones(width) && -value > term::sign_bit(width))
      return wrong("{} does not fit in {} bits", static_cast<int64_t>(value), width);
    std::memcpy(&made_.data[use.item].second[use.place], &value, use.bytes);
    return {};
  }

  const machine::Description& description_;
  Program made_;
  uint32_t line_ = 0;
  std::map<std::string, std::string> mnemonics_;  // By their lower case.
  std::unordered_map<std::string, uint64_t> labels_;
  std::unordered_map<std::string, uint64_t> constants_;
  std::vector<std::string> pending_;  // Labels of what comes next.
  std::vector<Use> uses_;
};

}  // namespace

Result<Program> parse_program(const machine::Description& description, std::string_view text,
                              const std::string& file) {
  return Reader(description, file).read(text);
}

}  // namespace hone::simulate
