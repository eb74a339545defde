// Reads the text of a lock file, which may come from anyone.
#include <set>

#include "recipe/line.h"
#include "recipe/lock.h"
#include "recipe/pool.h"

namespace hone {
namespace {

Result<Sizes> read_sizes(Line& line) {
  const auto before = HONE_TRY(line.number<uint32_t>());
  return Sizes{.before = before, .after = HONE_TRY(line.number<uint32_t>())};
}

Result<Timing> read_timing(Line& line) {
  Timing timing;
  for (uint64_t* time : {&timing.before, &timing.after, &timing.least, &timing.most}) {
    *time = HONE_TRY(line.number<uint64_t>());
    if (*time == 0) return bad_input("a time cannot be 0");
  }
  return timing;
}

Result<Goal> read_goal(Line& line) {
  const std::string name = line.word();
  for (const Goal goal : {Goal::Size, Goal::Speed}) {
    if (name == name_of(goal)) return goal;
  }
  return bad_input("unknown goal");
}

template <class Item>
Result<Choices> read_choices(Line& line, std::span<const Item> items, std::string_view kind) {
  Choices chosen;
  do {
    const std::string name = line.word();
    const auto index = pool::find(items, name);
    if (!index) return bad_input("'{}' is not a {} that this Hone knows", shown(name), kind);
    if (chosen.size() == kMaxPasses) return bad_input("more than {} names", kMaxPasses);
    chosen.push_back(*index);
  } while (!line.done());
  return chosen;
}

Result<Choices> read_settings(Line& line, std::span<const pool::Setting> items) {
  Choices chosen = HONE_TRY(read_choices(line, items, "setting"));
  std::set<std::string_view> groups;
  for (const uint16_t index : chosen) {
    if (!groups.insert(items[index].group()).second) {
      return bad_input("'{}' is set twice", items[index].group());
    }
  }
  std::ranges::sort(chosen);
  return chosen;
}

// Only a proof makes a rewrite safe, and the checksum stands for the one that was made.
Result<> read_rewrite(Line& line, Recipe& recipe) {
  const Hash checksum = HONE_TRY(line.number<Hash>(16));
  std::string rule = HONE_TRY(line.quoted());
  if (hash_text(rule) != checksum) return bad_input("this rewrite has changed since it was proved");
  recipe.rewrites.insert(std::move(rule));
  return {};
}

template <class Field, class Value>
Result<> store(Field& field, Result<Value> value) {
  field = HONE_TRY(std::move(value));
  return {};
}

class Parser {
 public:
  explicit Parser(const FileFilter& wanted) : wanted_(wanted) {}

  // Takes the indented lines of an unwanted entry off the text, and counts them. Every compile goes
  // through all the others' lines here.
  size_t skip(std::string_view& text) const {
    size_t count = 0;
    for (; skipping_ && text.starts_with("  "); ++count) {
      size_t at = 2;
      while (at < text.size() && (text[at] == ' ' || text[at] == '\t' || text[at] == '\r')) ++at;
      const size_t end = text.find('\n', at);
      if (end == std::string_view::npos || text[at] == 'e' || text[at] == 'E') break;
      text.remove_prefix(end + 1);
    }
    return count;
  }

  Result<> read(std::string_view text) {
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
      const bool repeats = key == "inline" || key == "loop" || key == "rewrite";
      if (!repeats && !keys_.insert(key).second) return bad_input("a second '{}'", key);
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
    if (key == "goal") return store(entry.recipe.goal, read_goal(line));
    if (key == "time") return store(entry.time, read_timing(line));
    if (key == "profile") return store(entry.recipe.profile, line.number<Hash>(16));
    if (key == "target") return store(entry.target, line.quoted());
    if (key == "llvm") return store(entry.llvm, line.quoted());
    if (key == "source") return store(entry.source, line.number<Hash>(16));
    if (key == "flags") return store(entry.flags, line.number<Hash>(16));
    if (key == "input") return store(entry.input, line.number<Hash>(16));
    if (key == "size") return store(entry.size, read_sizes(line));
    if (key == "program") return store(entry.program, read_sizes(line));
    if (key == "trials") return store(entry.trials, line.number<uint64_t>());
    if (key == "rewrite") return read_rewrite(line, entry.recipe);
    if (key == "start")
      return store(entry.recipe.start, read_choices(line, pool::starts(), "start"));
    if (key == "module")
      return store(entry.recipe.settings, read_settings(line, pool::module_settings()));
    return bad_input("'{}' does not belong in an entry", shown(key));
  }

  static Result<> read_function_field(const std::string& key, Line& line, Entry& entry,
                                      const std::string& name) {
    if (key == "size") return store(entry.function_sizes[name], read_sizes(line));
    FunctionRecipe& recipe = entry.recipe.functions[name];
    if (key == "passes") return store(recipe.passes, read_choices(line, pool::passes(), "pass"));
    if (key == "settings")
      return store(recipe.settings, read_settings(line, pool::function_settings()));
    if (key == "loop") {
      const auto [loop, fresh] = recipe.loops.try_emplace(HONE_TRY(line.number<unsigned>()));
      if (!fresh) return bad_input("a second loop {}", loop->first);
      return store(loop->second, read_settings(line, pool::loop_settings()));
    }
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
    number += parser.skip(text);
  }
  auto lock = parser.finish();
  if (!lock) return located(lock.error());
  return lock;
}

}  // namespace hone
