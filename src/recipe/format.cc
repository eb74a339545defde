// Writes the text of a lock file. The same entries give the same text, in whatever order they come.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "recipe/lock.h"
#include "recipe/pool.h"

namespace hone {
namespace {

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == 0x7f || byte == '"' || byte == '\\') {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result + '"';
}

template <class Item>
std::string choices_line(std::string_view key, std::span<const Item> items, const Choices& chosen) {
  return chosen.empty() ? "" : fmt::format("{} {}\n", key, pool::names(items, chosen));
}

std::string format_function(const Entry& entry, const std::string& name) {
  std::string text = fmt::format("  function {}\n", quote(name));
  if (const auto size = entry.function_sizes.find(name); size != entry.function_sizes.end()) {
    text += fmt::format("    size {} {}\n", size->second.before, size->second.after);
  }
  const auto found = entry.recipe.functions.find(name);
  if (found == entry.recipe.functions.end()) return text;
  for (const auto& [callee, calls] : found->second.inlined) {
    text += fmt::format("    inline {} {}\n", quote(callee), fmt::join(calls, " "));
  }
  return text + choices_line("    passes", pool::passes(), found->second.passes) +
         choices_line("    settings", pool::function_settings(), found->second.settings);
}

std::string format_entry(const Entry& entry) {
  std::string text = fmt::format(
      "\nfile {}\n  goal size\n  target {}\n  llvm {}\n  source {:016x}\n  flags {:016x}\n"
      "  input {:016x}\n  size {} {}\n  trials {}\n",
      quote(entry.file), quote(entry.target), quote(entry.llvm), entry.source, entry.flags,
      entry.input, entry.size.before, entry.size.after, entry.trials);
  text += choices_line("  start", pool::starts(), entry.recipe.start);
  text += choices_line("  module", pool::module_settings(), entry.recipe.settings);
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
