// Writes the text of a lock file. The same entries give the same text, in whatever order they come.

#include <algorithm>
#include <set>

#include "recipe/line.h"
#include "recipe/lock.h"
#include "recipe/pool.h"
#include "support/format.h"

namespace hone {
namespace {

template <class Item>
std::string choices_line(std::string_view key, std::span<const Item> items, const Choices& chosen) {
  return chosen.empty() ? "" : formatted("{} {}\n", key, pool::names(items, chosen));
}

std::string format_function(const Entry& entry, const std::string& name) {
  std::string text = formatted("  function {}\n", quote(name));
  if (const auto size = entry.function_sizes.find(name); size != entry.function_sizes.end()) {
    text += formatted("    size {} {}\n", size->second.before, size->second.after);
  }
  const auto found = entry.recipe.functions.find(name);
  if (found == entry.recipe.functions.end()) return text;
  for (const auto& [callee, calls] : found->second.inlined) {
    text += formatted("    inline {} {}\n", quote(callee), join(calls, " "));
  }
  text += choices_line("    passes", pool::passes(), found->second.passes);
  text += choices_line("    settings", pool::function_settings(), found->second.settings);
  for (const auto& [loop, settings] : found->second.loops) {
    text += choices_line(formatted("    loop {}", loop), pool::loop_settings(), settings);
  }
  return text;
}

std::string format_entry(const Entry& entry) {
  std::string text = formatted(
      "\nfile {}\n  goal {}\n  target {}\n  llvm {}\n  source {:016x}\n  flags {:016x}\n"
      "  input {:016x}\n  size {} {}\n  trials {}\n",
      quote(entry.file), name_of(entry.recipe.goal), quote(entry.target), quote(entry.llvm),
      entry.source, entry.flags, entry.input, entry.size.before, entry.size.after, entry.trials);
  if (entry.program)
    text += formatted("  program {} {}\n", entry.program->before, entry.program->after);
  if (const auto& time = entry.time) {
    text += formatted("  time {} {} {} {}\n", time->before, time->after, time->least, time->most);
  }
  if (entry.recipe.profile != 0) text += formatted("  profile {:016x}\n", entry.recipe.profile);
  text += choices_line("  start", pool::starts(), entry.recipe.start);
  text += choices_line("  module", pool::module_settings(), entry.recipe.settings);
  for (const std::string& rule : entry.recipe.rewrites)
    text += formatted("  rewrite {:016x} {}\n", hash_text(rule), quote(rule));
  std::set<std::string> names;
  for (const auto& function : entry.recipe.functions) names.insert(function.first);
  for (const auto& function : entry.function_sizes) names.insert(function.first);
  for (const auto& name : names) text += format_function(entry, name);
  return text + "end\n";
}

}  // namespace

std::string format_lock(Lock lock) {
  std::ranges::sort(lock, {}, [](const Entry& entry) {
    return std::tie(entry.file, entry.target, entry.flags, entry.input);
  });
  std::string text = "hone-lock 1\n";
  for (const Entry& entry : lock) text += format_entry(entry);
  return text;
}

}  // namespace hone
