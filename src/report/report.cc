#include "report/report.h"

#include <llvm/Demangle/Demangle.h>

#include <regex>

#include "compile/tools.h"
#include "recipe/lookup.h"
#include "recipe/notes.h"
#include "recipe/pool.h"
#include "recipe/profile.h"
#include "support/text.h"

namespace hone {
namespace {

// Rust's older scheme is C++'s, with escapes and a hash at the end.
std::string demangled(const std::string& symbol) {
  std::string name = llvm::demangle(symbol);
  static const std::regex hash("::h[0-9a-f]{16}");
  const size_t at = name.rfind("::h");
  if (at == std::string::npos || !std::regex_match(name.substr(at, 19), hash)) return name;
  name = replaced(replaced(name.erase(at, 19), "..", "::"), "::_$", "::$");
  if (name.starts_with("_$")) name.erase(0, 1);
  constexpr std::pair<const char*, const char*> kEscapes[] = {
      {"$LT$", "<"}, {"$GT$", ">"}, {"$LP$", "("}, {"$RP$", ")"},
      {"$RF$", "&"}, {"$BP$", "*"}, {"$SP$", "@"}, {"$C$", ","}};
  for (const auto& [escape, text] : kEscapes) name = replaced(name, escape, text);
  for (char letter = ' '; letter <= '~' && name.contains("$u"); ++letter)
    name = replaced(name, formatted("$u{:x}$", +letter), std::string(1, letter));
  return name;
}

std::string staleness(const fs::path& lock, const Entry& entry, const Profiles& profiles) {
  if (entry.recipe.profile != 0 && !profiles.contains(entry.recipe.profile)) {
    return formatted("its profile is not in {}", profile_beside(lock).filename().string());
  }
  if (entry.llvm != llvm_version()) return "it was tuned with LLVM " + entry.llvm;
  if (entry.program)
    return last_build_missed(lock, entry) ? "the last build linked other code" : "";
  const auto source = read_file(source_of(lock, entry));
  if (!source) return "the source file is gone";
  const Hash text = hash_source(*source);
  if (text != entry.source && !is_harmless_edit(lock, entry, text))
    return "the source file has changed";
  if (last_build_missed(lock, entry)) return "the last build had other flags or headers";
  return "";
}

std::vector<FunctionRow> function_rows(const Entry& entry) {
  std::map<std::string, FunctionRow> named;
  for (const auto& [name, size] : entry.function_sizes) named[name].size = size;
  for (const auto& [name, recipe] : entry.recipe.functions) named[name].recipe = recipe;
  std::vector<FunctionRow> rows;
  for (auto& [name, row] : named) {
    row.symbol = name;
    row.name = demangled(name);
    if (row.size.before != row.size.after || row.recipe != FunctionRecipe{}) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [](const FunctionRow& row) {
    return static_cast<int64_t>(row.size.after) - static_cast<int64_t>(row.size.before);
  });
  return rows;
}

}  // namespace

Sizes Report::current_size() const {
  Sizes total;
  for (const FileRow& file : files) {
    if (file.stale.empty()) total += file.entry.final_size();
  }
  return total;
}

size_t Report::count_stale() const {
  return std::ranges::count_if(files, [](const FileRow& file) { return !file.stale.empty(); });
}

Result<Report> read_report(const fs::path& lock, bool is_strict) {
  const Lock entries = HONE_TRY(read_lock(lock));
  const Profiles profiles = read_profiles(lock, profiles_in(entries));
  Report report = {lock, {}, {}};
  for (const Entry& entry : entries) {
    FileRow& file =
        report.files.emplace_back(entry, staleness(lock, entry, profiles), function_rows(entry));
    if (is_strict && entry.program && file.stale.empty() && !was_linked(lock, entry))
      file.stale = "only its link can tell, and no build here has linked it";
    for (const FunctionRow& row : file.functions) {
      report.names[row.symbol] = row.name;
      for (const auto& [callee, calls] : row.recipe.inlined)
        report.names[callee] = demangled(callee);
    }
  }
  return report;
}

std::map<std::string, std::string> loop_names(const FunctionRecipe& recipe) {
  std::map<std::string, std::string> names;
  for (const auto& [loop, settings] : recipe.loops)
    names[std::to_string(loop)] = pool::names(pool::loop_settings(), settings);
  return names;
}

nlohmann::ordered_json as_json(const Report& report) {
  auto files = nlohmann::ordered_json::array();
  for (const auto& [entry, stale, rows] : report.files) {
    auto functions = nlohmann::ordered_json::array();
    for (const FunctionRow& row : rows) {
      functions.push_back(
          {{"name", row.name},
           {"symbol", row.symbol},
           {"before", row.size.before},
           {"after", row.size.after},
           {"inlines", row.recipe.inlined},
           {"passes", pool::names(pool::passes(), row.recipe.passes)},
           {"settings", pool::names(pool::function_settings(), row.recipe.settings)},
           {"loops", loop_names(row.recipe)}});
    }
    files.push_back({{"file", entry.file},
                     {"goal", name_of(entry.recipe.goal)},
                     {"target", entry.target},
                     {"before", entry.final_size().before},
                     {"after", entry.final_size().after},
                     {"trials", entry.trials},
                     {"stale", !stale.empty()},
                     {"stale_because", stale},
                     {"start", pool::names(pool::starts(), entry.recipe.start)},
                     {"module", pool::names(pool::module_settings(), entry.recipe.settings)},
                     {"rewrites", entry.recipe.rewrites},
                     {"functions", functions}});
    if (const auto& time = entry.time) {
      const auto seconds = [](uint64_t microseconds) {
        return static_cast<double>(microseconds) / 1e6;
      };
      files.back()["seconds"] = {{"before", seconds(time->before)},
                                 {"after", seconds(time->after)},
                                 {"interval", {seconds(time->least), seconds(time->most)}}};
    }
  }
  const Sizes total = report.current_size();
  return {{"before", total.before}, {"after", total.after}, {"files", files}};
}

}  // namespace hone
