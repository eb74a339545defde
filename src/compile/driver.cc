#include "compile/driver.h"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <span>

#include "compile/ccache.h"
#include "compile/flags.h"
#include "recipe/lookup.h"
#include "recipe/profile.h"
#include "support/format.h"
#include "support/process.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr int kMaxResponseDepth = 32;

// A file that cannot be read, or that includes itself, is left for clang to report.
void expand(const std::vector<std::string>& arguments, std::vector<std::string>& open,
            std::vector<std::string>& result) {
  for (const std::string& argument : arguments) {
    const bool nested = argument.starts_with('@') && is_file(argument.substr(1)) &&
                        open.size() < kMaxResponseDepth &&
                        std::ranges::find(open, argument) == open.end();
    const auto text = nested ? read_file(argument.substr(1)) : bad_input("");
    if (!text) {
      result.push_back(argument);
      continue;
    }
    open.push_back(argument);
    expand(split_arguments(*text), open, result);
    open.pop_back();
  }
}

// As much of a command line as Hone needs. Clang alone decides what it means.
struct Invocation {
  std::vector<fs::path> sources;
  std::vector<fs::path> archives;
  std::string output;
  bool links = true;
  bool generates_code = true;
  bool only_asks = false;  // Or it reads standard input, as probes do.
  bool link_time = false;
  bool lists_dependencies = false;
};

Invocation understand(const std::vector<std::string>& arguments) {
  static const std::set<std::string_view> no_code = {"-E", "-M", "-MM", "-fsyntax-only",
                                                     "-emit-llvm"};
  static const std::set<fs::path> not_source = {".o",  ".a", ".so", ".obj",
                                                ".lo", ".s", ".S",  ".ld"};
  Invocation invocation;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string& argument = arguments[at];
    if (argument == "-o" && at + 1 < arguments.size()) {
      invocation.output = arguments[++at];
    } else if (takes_value(argument)) {
      ++at;
    } else if (argument == "-c" || argument == "-S") {
      invocation.links = false;
    } else if (no_code.contains(argument)) {
      invocation.generates_code = false;
    } else if (argument == "-###" || argument == "-" || argument.starts_with("-print-") ||
               argument.starts_with("-dump") || argument.ends_with("-version")) {
      invocation.only_asks = true;
    } else if (argument == "-flto" || argument.starts_with("-flto=") || argument == "-fno-lto") {
      invocation.link_time = argument != "-fno-lto";
    } else if (argument == "-MD" || argument == "-MMD" || argument.starts_with("-Wp,-MD,") ||
               argument.starts_with("-Wp,-MMD,")) {
      invocation.lists_dependencies = true;
    } else if (argument.ends_with(".a")) {
      invocation.archives.emplace_back(argument);
    } else if (!argument.starts_with('-') && !not_source.contains(fs::path(argument).extension()) &&
               is_file(argument)) {
      invocation.sources.emplace_back(argument);
    }
  }
  if (invocation.output.empty() && invocation.links) invocation.output = "a.out";
  return invocation;
}

// Build tools learn from the dependency file that a changed lock file means a new compile.
// -MP keeps make working after the lock file has been deleted.
void depend_on(const std::set<fs::path>& locks, std::span<const fs::path> sources,
               std::vector<std::string>& flags) {
  // Clang lists added files first, where some tools look for the source. Spelt as on the command
  // line, the source would be dropped from its usual place, and -MP would skip a header instead.
  if (!locks.empty() && sources.size() == 1) {
    const fs::path respelt = sources[0].parent_path() / "." / sources[0].filename();
    flags.insert(flags.end(), {"-Xclang", "-fdepfile-entry=" + respelt.string()});
  }
  for (const fs::path& lock : locks) {
    flags.insert(flags.end(), {"-Xclang", "-fdepfile-entry=" + lock.string(), "-MP"});
  }
}

Result<> note_link(const Invocation& invocation, const fs::path& session) {
  if (session.empty() || !invocation.links) return {};
  std::string paths = resolved(invocation.output).string() + '\0';
  for (const fs::path& archive : invocation.archives) paths += resolved(archive).string() + '\0';
  const fs::path note = session / formatted("{:016x}{}", hash_text(paths), kLinked);
  return is_file(note) ? Result<>() : write_atomically(note, paths);
}

Result<std::vector<std::string>> added_flags(const Invocation& invocation, const OwnFlags& own) {
  std::vector<std::string> flags = own.for_clang;
  const fs::path session = environment(kSessionVariable);
  if (!invocation.generates_code) {
    flags.append_range(HONE_TRY(flags_for_ccache(invocation.sources, own.files)));
    return flags;
  }
  if (own.uses_backend && invocation.link_time)
    return failure("-fhone-backend cannot be used with -flto, where the linker generates the code");
  HONE_CHECK(note_link(invocation, session));
  bool replays = false;
  std::set<fs::path> locks;
  for (const fs::path& source : invocation.sources) {
    for (const fs::path& lock : locks_for(source)) {
      locks.insert(lock);
      if (!session.empty()) continue;
      const Lock entries = HONE_TRY(entries_for(lock, source));
      replays = replays || !entries.empty();
      if (!profiles_in(entries).empty()) locks.insert(profile_beside(lock));
    }
  }
  locks.insert_range(own.files);
  if (invocation.lists_dependencies) depend_on(locks, invocation.sources, flags);
  const bool records = !session.empty() && !invocation.sources.empty();
  if (!invocation.link_time && (replays || records || !own.for_plugin.empty())) {
    flags.push_back(HONE_TRY(plugin_flag()));
    flags.append_range(own.for_plugin);
  }
  if (records) {
    // Only a clang -cc1 process of its own shows the plugin its arguments.
    flags.emplace_back("-fno-integrated-cc1");
    setenv(kOutputVariable, invocation.output.c_str(), 1);
    if (invocation.link_time) HONE_CHECK(write_atomically(session / kLinkTime, ""));
  }
  return flags;
}

// The first arguments for hone-machine, if it is to do this link.
Result<std::vector<std::string>> for_tuned_link(const Invocation& invocation) {
  if (!invocation.links || !invocation.generates_code || invocation.only_asks) return {};
  const std::string output = resolved(invocation.output);
  if (const fs::path session = environment(kSessionVariable); !session.empty()) {
    if (!invocation.link_time && !is_file(session / kLinkTime)) return {};
    return std::vector<std::string>{"link-clang", output};
  }
  const std::vector<fs::path> locks = locks_for(output);
  if (locks.empty() && invocation.link_time)
    return std::vector<std::string>{"link-outside", output};
  const auto name = HONE_TRY(choose_program(locks, output));
  if (!name) return {};
  return std::vector<std::string>{"link-clang", resolved(*name)};
}

// Does for a trial what compiling each source would, and leaves the arguments for the link.
// False if the command must run as it is.
Result<bool> take_shortcuts(const Invocation& invocation, std::vector<std::string>& arguments) {
  const fs::path session = environment(kSessionVariable);
  if (session.empty()) return false;
  const std::string command = formatted(
      "{:x}", hash_text(formatted("{}\n{}", resolved(".").string(), join(arguments, "\n"))));
  setenv(kCommandVariable, command.c_str(), 1);
  std::vector<std::string> shortcuts;
  for (const fs::path& source : invocation.sources) {
    const auto shortcut = read_file(shortcut_for(session, command, resolved(source)));
    if (!shortcut) return false;
    shortcuts.push_back(*shortcut);
  }
  const auto names_language = [](const std::string& argument) {
    return argument.starts_with("-x");
  };
  if (shortcuts.empty() || (invocation.links && std::ranges::any_of(arguments, names_language)))
    return false;
  for (size_t index = 0; index < shortcuts.size(); ++index) {
    const auto files = words(shortcuts[index], '\0');
    if (invocation.links)
      std::ranges::replace(arguments, invocation.sources[index].string(), files[0]);
    for (size_t at = invocation.links ? 2 : 0; at + 1 < files.size(); at += 2) {
      std::error_code error;
      fs::remove(files[at + 1], error);
      fs::copy_file(files[at], files[at + 1], error);
      if (error) return failure("{}: cannot write: {}", files[at + 1], error.message());
    }
  }
  arguments.emplace_back("-Qunused-arguments");
  return true;
}

}  // namespace

fs::path shortcut_for(const fs::path& session, std::string_view command, const fs::path& source) {
  return session /
         formatted("{:016x}.shortcut", combine(hash_text(command), hash_text(source.string())));
}

std::string clang_path(Language language) {
  return language == Language::C ? HONE_LLVM_BIN "/clang" : HONE_LLVM_BIN "/clang++";
}

std::string llvm_tool(std::string_view name) { return formatted("{}/{}", HONE_LLVM_BIN, name); }

std::string llvm_version() { return HONE_LLVM_VERSION; }

Result<fs::path> companion(const char* name) {
  const fs::path folder = resolved("/proc/self/exe").parent_path();
  for (const fs::path& path : {folder / name, folder.parent_path() / "lib/hone" / name}) {
    if (is_file(path)) return path;
  }
  return failure("{} is missing; it belongs beside hone", (folder / name).string());
}

Result<std::string> plugin_flag(const char* plugin) {
  return "-fpass-plugin=" + HONE_TRY(companion(plugin)).string();
}

std::vector<std::string> split_arguments(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> result(1);
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '\\' && at + 1 < text.size()) {
      result.back() += text[++at];
    } else if (quote == 0 && (byte == '"' || byte == '\'')) {
      quote = byte;
    } else if (quote != 0 && byte == quote) {
      quote = 0;
    } else if (quote != 0 || !std::string_view(" \t\r\n").contains(byte)) {
      result.back() += byte;
    } else if (!result.back().empty()) {
      result.emplace_back();
    }
  }
  if (result.back().empty()) result.pop_back();
  return result;
}

std::vector<std::string> unchecked(std::vector<std::string> flags) {
  if (flags.empty()) return flags;
  flags.insert(flags.begin(), "--start-no-unused-arguments");
  flags.emplace_back("--end-no-unused-arguments");
  return flags;
}

Error hand_over(std::vector<std::string> first, const std::vector<std::string>& rest) {
  const auto program = companion("hone-machine");
  if (!program) return program.error();
  first.insert(first.begin(), *program);
  first.append_range(rest);
  return replace_process(first);
}

std::vector<std::string> expand_response_files(const std::vector<std::string>& arguments) {
  std::vector<std::string> open;
  std::vector<std::string> result;
  expand(arguments, open, result);
  return result;
}

Error run_compiler(Language language, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {clang_path(language)};
  const auto run = [&](const std::vector<std::string>& rest) {
    command.insert(command.end(), rest.begin(), rest.end());
    return replace_process(command);
  };
  if (!arguments.empty() && arguments[0].starts_with("-cc1")) return run(arguments);
  std::vector<std::string> expanded = expand_response_files(arguments);
  const std::vector<std::string> given = expanded;
  const auto own = take_own_flags(expanded);
  if (!own) return own.error();
  Invocation invocation = understand(expanded);
  if (own->writes_text && invocation.generates_code) {
    if (invocation.sources.size() > 1) return {"a program for ILOC is made from one source file"};
    expanded.emplace_back("-S");
    if (!std::ranges::contains(expanded, "-o") && !invocation.sources.empty())
      expanded.append_range(
          std::array<std::string, 2>{"-o", invocation.sources[0].stem().concat(".iloc")});
    invocation = understand(expanded);
  }
  const bool has_own_flags = expanded != given;
  const auto shortened = take_shortcuts(invocation, expanded);
  if (!shortened) return shortened.error();
  if (*shortened && !invocation.links) _exit(0);
  if (*shortened) return run(expanded);
  const auto flags = added_flags(invocation, *own);
  if (!flags) return flags.error();
  const auto program = for_tuned_link(invocation);
  if (!program) return program.error();
  if (!program->empty()) {
    std::vector<std::string> others(flags->begin() + std::ssize(own->for_clang), flags->end());
    command.append_range(unchecked(std::move(others)));
    command.append_range(has_own_flags ? given : arguments);
    return hand_over(*program, command);
  }
  command.append_range(unchecked(*flags));
  return run(has_own_flags ? expanded : arguments);
}

}  // namespace hone
