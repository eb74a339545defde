#include <cxxabi.h>

#include "cli/commands.h"
#include "cli/table.h"
#include "compile/driver.h"
#include "recipe/lookup.h"
#include "recipe/pool.h"
#include "recipe/profile.h"
#include "support/format.h"
#include "support/process.h"
#include "support/progress.h"

namespace hone {
namespace {

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

// Why an entry may no longer apply; empty if nothing says so.
std::string staleness(const fs::path& lock, const Entry& entry, const Profiles& profiles) {
  if (entry.recipe.profile != 0 && !profiles.contains(entry.recipe.profile)) {
    return formatted("its profile is not in {}", profile_beside(lock).filename().string());
  }
  if (entry.llvm != llvm_version()) return "it was tuned with LLVM " + entry.llvm;
  const auto source = read_file(source_of(lock, entry));
  if (!source) return "the source file is gone";
  const Hash text = hash_source(*source);
  if (text != entry.source && !is_harmless_edit(lock, entry, text))
    return "the source file has changed";
  if (last_build_missed(lock, entry)) return "the last build had other flags or headers";
  return "";
}

struct FunctionRow {
  std::string name;
  Sizes size;
  FunctionRecipe recipe;
};

// The functions that changed, those that gained most first.
std::vector<FunctionRow> function_rows(const Entry& entry) {
  std::map<std::string, FunctionRow> named;
  for (const auto& [name, size] : entry.function_sizes) named[name].size = size;
  for (const auto& [name, recipe] : entry.recipe.functions) named[name].recipe = recipe;
  std::vector<FunctionRow> rows;
  for (auto& [name, row] : named) {
    row.name = demangled(name);
    if (row.size.before != row.size.after || row.recipe != FunctionRecipe{}) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [](const FunctionRow& row) {
    return static_cast<int64_t>(row.size.after) - static_cast<int64_t>(row.size.before);
  });
  return rows;
}

std::string inlined_names(const InlinedCalls& inlined) {
  std::vector<std::string> names;
  for (const auto& [callee, calls] : inlined) {
    names.push_back(demangled(callee) + (calls.size() > 1 ? formatted(" x{}", calls.size()) : ""));
  }
  return join(names, ", ");
}

std::map<std::string, std::string> loop_names(const FunctionRecipe& recipe) {
  std::map<std::string, std::string> names;
  for (const auto& [loop, settings] : recipe.loops)
    names[std::to_string(loop)] = pool::names(pool::loop_settings(), settings);
  return names;
}

void print_detail(size_t indent, std::string_view label, const std::string& text) {
  if (!text.empty()) print_line("{:{}}{}: {}", "", 32 + indent, label, printable(text));
}

void print_as_text(const fs::path& lock, const Lock& entries, bool brief) {
  print_heading(brief ? "file" : "file, function");
  const Profiles profiles = read_profiles(lock, profiles_in(entries));
  Lock current;
  for (const Entry& entry : entries) {
    const std::string stale = staleness(lock, entry, profiles);
    if (stale.empty()) current.push_back(entry);
    print_row(entry.size,
              formatted("{} ({}, {})", entry.file, entry.target, counted(entry.trials, "trial")));
    print_detail(2, "stale", stale);
    if (const auto& time = entry.time) {
      const auto speedup = [&](uint64_t after) {
        return static_cast<double>(time->before) / static_cast<double>(after);
      };
      print_detail(
          2, "workload",
          describe_speedup(speedup(time->after), speedup(time->most), speedup(time->least)));
    }
    if (brief) continue;
    print_detail(2, "start", pool::names(pool::starts(), entry.recipe.start));
    print_detail(2, "module", pool::names(pool::module_settings(), entry.recipe.settings));
    for (const FunctionRow& row : function_rows(entry)) {
      if (entry.recipe.goal == Goal::Speed) {
        print_line("{:34}{}", "", printable(row.name));
      } else {
        print_row(row.size, "  " + row.name + (row.size.after == 0 ? " (inlined or merged)" : ""));
      }
      print_detail(4, "inlines", inlined_names(row.recipe.inlined));
      print_detail(4, "passes", pool::names(pool::passes(), row.recipe.passes));
      print_detail(4, "settings", pool::names(pool::function_settings(), row.recipe.settings));
      for (const auto& [loop, settings] : loop_names(row.recipe))
        print_detail(4, "loop " + loop, settings);
    }
  }
  const size_t stale = entries.size() - current.size();
  print_row(
      total_size(current),
      stale == 0 ? "total" : formatted("total, without {} stale; tune again to renew", stale));
}

void print_as_json(const fs::path& lock, const Lock& entries) {
  auto files = nlohmann::ordered_json::array();
  const Profiles profiles = read_profiles(lock, profiles_in(entries));
  Lock current;
  for (const Entry& entry : entries) {
    auto functions = nlohmann::ordered_json::array();
    for (const FunctionRow& row : function_rows(entry)) {
      functions.push_back(
          {{"name", row.name},
           {"before", row.size.before},
           {"after", row.size.after},
           {"inlines", row.recipe.inlined},
           {"passes", pool::names(pool::passes(), row.recipe.passes)},
           {"settings", pool::names(pool::function_settings(), row.recipe.settings)},
           {"loops", loop_names(row.recipe)}});
    }
    const std::string stale = staleness(lock, entry, profiles);
    if (stale.empty()) current.push_back(entry);
    files.push_back({{"file", entry.file},
                     {"goal", name_of(entry.recipe.goal)},
                     {"target", entry.target},
                     {"before", entry.size.before},
                     {"after", entry.size.after},
                     {"trials", entry.trials},
                     {"stale", !stale.empty()},
                     {"stale_because", stale},
                     {"start", pool::names(pool::starts(), entry.recipe.start)},
                     {"module", pool::names(pool::module_settings(), entry.recipe.settings)},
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
  const Sizes total = total_size(current);
  print_json({{"before", total.before}, {"after", total.after}, {"files", files}});
}

Result<Exit> run(bool json, bool brief) {
  const std::string named = environment("HONE_LOCK");
  const auto lock = named.empty() ? nearest_lock(".") : resolved(named);
  if (!lock) {
    return bad_input(
        "there is no hone.lock in this folder or above it\n"
        "Make one with: hone tune --goal size -- make");
  }
  const Lock entries = HONE_TRY(read_lock(*lock));
  if (json) {
    print_as_json(*lock, entries);
  } else {
    print_as_text(*lock, entries, brief);
  }
  return Exit::Done;
}

}  // namespace

void add_report(CLI::App& app, Action& action) {
  CLI::App& command = *app.add_subcommand("report", "Show what hone.lock gains, where and how");
  const CLI::Option* json = command.add_flag("--json")->description("Print one JSON object");
  const CLI::Option* brief =
      command.add_flag("--brief")->description("Leave out the functions and recipes");
  command.callback(
      [=, &action] { action = [=] { return run(json->count() > 0, brief->count() > 0); }; });
}

}  // namespace hone
