// Reads the text of a lock file, which may come from anyone.
#include <charconv>
#include <set>

#include "recipe/lock.h"
#include "recipe/pool.h"
#include "support/progress.h"

namespace hone {
namespace {

constexpr std::string_view kBlanks = " \t\r";

std::string shown(std::string_view text) { return printable(text.substr(0, 60)); }

std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char& letter : result)
    letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return result;
}

// The values on one line. Errors give the cause alone.
class Line {
 public:
  explicit Line(std::string_view text) : rest_(text) { skip_blanks(); }

  bool done() const { return rest_.empty() || rest_[0] == '#'; }

  std::string word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kBlanks));
    rest_.remove_prefix(word.size());
    skip_blanks();
    return lower_case(word);
  }

  template <class Number>
  Result<Number> number(int base = 10) {
    const std::string text = word();
    Number value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc() || end != text.data() + text.size()) {
      return bad_input("expected a number, found '{}'", shown(text));
    }
    return value;
  }

  Result<std::string> quoted() {
    const size_t close = rest_.find('"', 1);
    if (!rest_.starts_with('"') || close == std::string_view::npos) {
      return bad_input("expected text in double quotes");
    }
    std::string text;
    for (size_t at = 1; at < close; ++at) {
      if (rest_[at] != '\\') {
        text += rest_[at];
        continue;
      }
      const auto byte = at + 3 < close && rest_[at + 1] == 'x'
                            ? Line(rest_.substr(at + 2, 2)).number<uint8_t>(16)
                            : bad_input("");
      if (!byte) return bad_input("a backslash must start an escape such as \\x5c");
      text += static_cast<char>(*byte);
      at += 3;
    }
    rest_.remove_prefix(close + 1);
    skip_blanks();
    return text;
  }

  Result<Sizes> sizes() {
    const auto before = HONE_TRY(number<uint32_t>());
    return Sizes{.before = before, .after = HONE_TRY(number<uint32_t>())};
  }

  template <class Item>
  Result<Choices> choices(std::span<const Item> items, std::string_view kind) {
    Choices chosen;
    do {
      const std::string name = word();
      const auto index = pool::find(items, name);
      if (!index) return bad_input("'{}' is not a {} that this Hone knows", shown(name), kind);
      if (chosen.size() == kMaxPasses) return bad_input("more than {} names", kMaxPasses);
      chosen.push_back(*index);
    } while (!done());
    return chosen;
  }

  Result<Choices> settings(std::span<const pool::Setting> items) {
    Choices chosen = HONE_TRY(choices(items, "setting"));
    std::set<std::string_view> groups;
    for (const uint16_t index : chosen) {
      if (!groups.insert(items[index].group()).second) {
        return bad_input("'{}' is set twice", items[index].group());
      }
    }
    std::ranges::sort(chosen);
    return chosen;
  }

 private:
  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(kBlanks)));
  }

  std::string_view rest_;
};

template <class Field, class Value>
Result<> store(Field& field, Result<Value> value) {
  field = HONE_TRY(std::move(value));
  return {};
}

class Parser {
 public:
  explicit Parser(const FileFilter& wanted) : wanted_(wanted) {}

  Result<> read(std::string_view text) {
    if (skipping_ && text.starts_with("  ") &&
        text.find_first_of("eE") > text.find_first_not_of(kBlanks)) {
      return {};
    }
    Line line(text);
    if (line.done()) return {};
    const std::string key = line.word();
    if (key.starts_with("<<<<<<<") || key.starts_with("=======") || key.starts_with(">>>>>>>")) {
      return bad_input("unresolved merge conflict; take either side, as with git checkout --ours");
    }
    if (!versioned_) {
      HONE_CHECK(read_version(key, line));
    } else if (!entry_) {
      HONE_CHECK(open_entry(key, line));
    } else if (key == "end") {
      HONE_CHECK(close_entry());
    } else if (key == "file") {
      return bad_input("the entry above has no 'end'");
    } else if (skipping_) {
      return {};
    } else if (key == "function") {
      HONE_CHECK(open_function(line));
    } else {
      if (key != "inline" && !keys_.insert(key).second) return bad_input("a second '{}'", key);
      HONE_CHECK(function_ ? read_function_field(key, line, *entry_, *function_)
                           : read_entry_field(key, line, *entry_));
    }
    if (!line.done()) return bad_input("unexpected '{}'", shown(line.word()));
    return {};
  }

  Result<Lock> finish() {
    if (!versioned_) return bad_input("the file is empty; expected 'hone-lock 1'");
    if (entry_) return bad_input("the file stops in the middle of an entry");
    return std::move(lock_);
  }

 private:
  Result<> read_version(const std::string& key, Line& line) {
    if (key != "hone-lock") return bad_input("expected 'hone-lock 1', found '{}'", shown(key));
    const auto version = HONE_TRY(line.number<unsigned>());
    if (version != 1) return bad_input("format version {} needs another Hone", version);
    versioned_ = true;
    return {};
  }

  Result<> open_entry(const std::string& key, Line& line) {
    if (key != "file") return bad_input("expected 'file', found '{}'", shown(key));
    std::string file = HONE_TRY(line.quoted());
    if (file.empty() || file[0] == '/') return bad_input("the path must be relative");
    skipping_ = wanted_ && !wanted_(file);
    entry_.emplace().file = std::move(file);
    function_.reset();
    functions_.clear();
    keys_.clear();
    return {};
  }

  Result<> require_entry_fields() const {
    if (function_ || skipping_) return {};
    for (const char* key : {"goal", "target", "llvm", "source", "flags", "input", "size"}) {
      if (!keys_.contains(key)) return bad_input("the entry has no '{}'", key);
    }
    return {};
  }

  Result<> close_entry() {
    HONE_CHECK(require_entry_fields());
    if (entry_ && !skipping_) lock_.push_back(std::move(*entry_));
    entry_.reset();
    skipping_ = false;
    return {};
  }

  Result<> open_function(Line& line) {
    HONE_CHECK(require_entry_fields());
    const std::string name = HONE_TRY(line.quoted());
    if (!functions_.insert(name).second) return bad_input("a second function '{}'", shown(name));
    function_ = name;
    keys_.clear();
    return {};
  }

  static Result<> read_entry_field(const std::string& key, Line& line, Entry& entry) {
    if (key == "goal") return line.word() == "size" ? Result<>() : bad_input("unknown goal");
    if (key == "target") return store(entry.target, line.quoted());
    if (key == "llvm") return store(entry.llvm, line.quoted());
    if (key == "source") return store(entry.source, line.number<Hash>(16));
    if (key == "flags") return store(entry.flags, line.number<Hash>(16));
    if (key == "input") return store(entry.input, line.number<Hash>(16));
    if (key == "size") return store(entry.size, line.sizes());
    if (key == "trials") return store(entry.trials, line.number<uint64_t>());
    if (key == "start") return store(entry.recipe.start, line.choices(pool::starts(), "start"));
    if (key == "module")
      return store(entry.recipe.settings, line.settings(pool::module_settings()));
    return bad_input("'{}' does not belong in an entry", shown(key));
  }

  static Result<> read_function_field(const std::string& key, Line& line, Entry& entry,
                                      const std::string& name) {
    if (key == "size") return store(entry.function_sizes[name], line.sizes());
    FunctionRecipe& recipe = entry.recipe.functions[name];
    if (key == "passes") return store(recipe.passes, line.choices(pool::passes(), "pass"));
    if (key == "settings") return store(recipe.settings, line.settings(pool::function_settings()));
    if (key != "inline") return bad_input("'{}' does not belong in a function", shown(key));
    auto& calls = recipe.inlined[HONE_TRY(line.quoted())];
    do {
      const auto call = HONE_TRY(line.number<unsigned>());
      if (!calls.empty() && call <= calls.back()) return bad_input("call numbers must rise");
      calls.push_back(call);
    } while (!line.done());
    return {};
  }

  const FileFilter& wanted_;
  Lock lock_;
  bool versioned_ = false;
  bool skipping_ = false;
  std::optional<Entry> entry_;
  std::optional<std::string> function_;
  std::set<std::string> functions_;
  std::set<std::string> keys_;  // Those seen in the current entry or function.
};

}  // namespace

Result<Lock> parse_lock(std::string_view text, const std::string& name, const FileFilter& wanted) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Parser parser(wanted);
  size_t number = 0;
  const auto located = [&](const Error& error) {
    return bad_input(
        "{}:{}: {}\nRepair the file or restore it from version control; or delete it and tune "
        "again.",
        name, std::max<size_t>(number, 1), error.message);
  };
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    ++number;
    if (const auto read = parser.read(line); !read) return located(read.error());
  }
  auto lock = parser.finish();
  if (!lock) return located(lock.error());
  return lock;
}

}  // namespace hone
