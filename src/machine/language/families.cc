#include "machine/language/families.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

namespace hone::machine {
namespace {

constexpr size_t kMaxPieces = 3'000'000;
constexpr size_t kMaxText = 1000;
constexpr size_t kMaxFileBytes = 4 << 20;

class Expander {
 public:
  explicit Expander(const Reader& read) : read_(read) {}

  void include(const fs::path& file, const Position* from, std::vector<Syntax>& into) {
    const auto refuse = [&](const std::string& why) {
      if (from) reject(*from, "{}", why);
      throw Mistake(why);
    };
    if (!included_.insert(file.lexically_normal()).second || included_.size() > kMaxNesting)
      refuse(formatted("{} is included twice, or after {} others", file.string(), kMaxNesting));
    const auto text = read_(file);
    if (!text) refuse(text.error().message);
    if (text->size() > kMaxFileBytes) refuse(file.string() + " is larger than 4 MiB");
    for (const Syntax& declaration : parse(*text, file).parts) add(declaration, into);
  }

 private:
  void add(const Syntax& syntax, std::vector<Syntax>& into) {
    if (syntax.kind == Kind::For) {
      for (const Syntax& row : rows(syntax[1])) member(syntax, row, into);
      return;
    }
    Syntax plain = copy(syntax, 0);
    if (syntax.kind == Kind::Declaration && syntax.text == "include") {
      include(fs::path(*syntax.at.file).parent_path() / plain[0].text, &syntax.at, into);
    } else if (syntax.kind == Kind::Declaration && syntax.text == "family") {
      if (!families_.emplace(plain[0].text, rows(syntax[1])).second)
        reject(plain[0].at, "there is already a family named '{}'", plain[0].text);
    } else {
      into.push_back(std::move(plain));
    }
  }

  std::vector<Syntax> rows(const Syntax& list) {
    std::vector<Syntax> result;
    for (Syntax& item : copy(list, 0).parts) {
      const auto family = item.kind == Kind::Name ? families_.find(item.text) : families_.end();
      if (family == families_.end()) {
        result.push_back(std::move(item));
      } else {
        for (const Syntax& row : family->second) result.push_back(copy(row, 0, false));
      }
    }
    return result;
  }

  void member(const Syntax& family, const Syntax& row, std::vector<Syntax>& into) {
    const std::vector<Syntax>& names = family[0].parts;
    const bool is_tuple = row.kind == Kind::List;
    if ((is_tuple ? row.parts.size() : 1) < names.size())
      reject(row.at, "this row has fewer than the {} values named at line {}", names.size(),
             family.at.line);
    for (size_t at = 0; at < names.size(); ++at) {
      if (!bound_.emplace(names[at].text, is_tuple ? &row[at] : &row).second)
        reject(names[at].at, "'{}' already names a value of a family", names[at].text);
    }
    count(row);
    for (const Syntax& part : family[2].parts) add(part, into);
    for (const Syntax& name : names) bound_.erase(name.text);
  }

  void count(const Syntax& syntax) {
    if (++pieces_ > kMaxPieces)
      reject(syntax.at, "the families expand to more than {} pieces", kMaxPieces);
  }

  std::string filled(const Syntax& syntax) const {
    std::string text = syntax.text;
    for (size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open)) {
      const size_t length = text.find('}', open) - open;
      const auto value = bound_.find(text.substr(open + 1, length - 1));
      if (value == bound_.end()) {
        ++open;
        continue;
      }
      if (value->second->kind > Kind::String)
        reject(syntax.at, "'{}' is a formula, which cannot be part of a name", value->first);
      text.replace(open, length + 1, value->second->text);
      open += value->second->text.size();
      if (text.size() > kMaxText) reject(syntax.at, "this grows longer than {} bytes", kMaxText);
    }
    return text;
  }

  // r{8..15} is eight names.
  bool add_series(const Syntax& name, std::vector<Syntax>& into) {
    const size_t open = name.text.find('{');
    const size_t dots = name.text.find("..");
    const size_t close = name.text.find('}');
    if (name.kind != Kind::Name || open > dots || dots >= close) return false;
    const auto bound = [&](size_t from, size_t to) {
      return number({Kind::Number, name.at, name.text.substr(from, to - from)});
    };
    for (auto index = bound(open + 1, dots); index <= bound(dots + 2, close); ++index) {
      count(name);
      into.push_back(name);
      into.back().text.replace(open, close + 1 - open,
                               std::to_string(static_cast<uint64_t>(index)));
    }
    return true;
  }

  Syntax copy(const Syntax& syntax, size_t depth, bool binds = true) {
    count(syntax);
    if (depth > 2 * kMaxNesting) reject(syntax.at, "this is nested more than {} deep", kMaxNesting);
    if (const auto value = bound_.find(syntax.text);
        binds && syntax.kind == Kind::Name && value != bound_.end())
      return copy(*value->second, depth, false);
    Syntax result = {syntax.kind, syntax.at, binds ? filled(syntax) : syntax.text};
    result.parts.reserve(syntax.parts.size());
    for (const Syntax& part : syntax.parts) {
      if (part.kind == Kind::For) {
        std::vector<Syntax> members;
        add(part, members);
        result.parts.push_back({Kind::List, part.at, "", std::move(members)});
      } else if (Syntax plain = copy(part, depth + 1, binds);
                 syntax.kind != Kind::List || !add_series(plain, result.parts)) {
        result.parts.push_back(std::move(plain));
      }
    }
    return result;
  }

  const Reader& read_;
  std::set<fs::path> included_;
  std::map<std::string, std::vector<Syntax>> families_;
  std::map<std::string, const Syntax*> bound_;
  size_t pieces_ = 0;
};

}  // namespace

std::vector<Syntax> expand(const fs::path& file, const Reader& read) {
  std::vector<Syntax> declarations;
  Expander(read).include(file, nullptr, declarations);
  return declarations;
}

}  // namespace hone::machine
